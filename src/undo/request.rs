//! What restoring a snapshot and undoing a call are both asked with.

use std::path::PathBuf;

/// Gives, of these absolute paths, those that the caller may not change, each with the reason.
pub type EditJudge<'a> = &'a dyn Fn(&[PathBuf]) -> Vec<(PathBuf, String)>;

#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    /// From the project's top. With none, everything comes back, stashes and branches too.
    pub paths: &'a [PathBuf],
    /// Overwrite newer changes, after saving them.
    pub force: bool,
    /// Set when an agent asks.
    pub judge: Option<EditJudge<'a>>,
}

impl Request<'_> {
    pub(super) fn refusals(&self, files: &[PathBuf]) -> Vec<(PathBuf, String)> {
        match self.judge {
            Some(judge) if !files.is_empty() => judge(files),
            _ => Vec::new(),
        }
    }
}
