//! The little that the analyser needs to know about the machine. It asks only when an answer changes an effect.

use std::path::Path;

pub trait World {
    /// A variable of the environment that the command would start in.
    fn variable(&self, name: &str) -> Option<String>;
    /// What is at `path`, following links.
    fn kind(&self, path: &Path) -> Option<Kind>;
    /// Up to `limit` entries of a folder. A link is a [`Kind::File`] here, so that no walk can circle.
    fn entries(&self, folder: &Path, limit: usize) -> Vec<(String, Kind)>;
    /// The text of a regular file, if it is within the size limit.
    fn text(&self, path: &Path) -> Option<String>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
}
