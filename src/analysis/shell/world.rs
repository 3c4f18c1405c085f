//! The little that the analyser needs to know about the machine. It asks only when an answer changes an effect.

use std::path::{Path, PathBuf};

use crate::domain::agent_cli::AgentCli;

pub trait World {
    /// A variable of the environment that the command would start in.
    fn variable(&self, name: &str) -> Option<String>;
    /// The names in that environment.
    fn variable_names(&self) -> Vec<String> {
        Vec::new()
    }
    /// The files that `pathspecs` cover and that differ between `HEAD` and `revision`. Those that
    /// `revision` lacks count only `with_deleted`. `None` if git cannot say.
    fn changed_files(
        &self,
        _folder: &Path,
        _revision: &str,
        _pathspecs: &[String],
        _with_deleted: bool,
    ) -> Option<Vec<PathBuf>> {
        None
    }
    /// The topmost files and folders that git ignores below `folder`, relative to it. Empty if git cannot say.
    fn ignored(&self, _folder: &Path) -> Vec<PathBuf> {
        Vec::new()
    }
    /// What is at `path`, following links.
    fn kind(&self, path: &Path) -> Option<Kind>;
    /// Up to `limit` entries of a folder. A link is a [`Kind::File`] here, so that no walk can circle.
    fn entries(&self, folder: &Path, limit: usize) -> Vec<(String, Kind)>;
    /// Up to `limit` bytes of a regular file, as text.
    fn text(&self, path: &Path, limit: usize) -> Option<String>;
    /// The files in git's index that `pathspecs` cover, relative to `folder`. `None` if git cannot say.
    fn tracked_files(&self, folder: &Path, pathspecs: &[String]) -> Option<Vec<PathBuf>>;
    /// The agents' command-line clients.
    fn agent_clis(&self) -> Vec<&'static AgentCli>;
    /// Whether gate tells an agent's shell, or its session, by this variable.
    fn is_marker(&self, variable: &str) -> bool;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
}
