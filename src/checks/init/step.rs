//! What `gate init` did to one file.

use std::path::Path;

use serde::Serialize;

use crate::git::Repo;

#[derive(Debug, Clone, Serialize)]
pub struct Step {
    pub action: Action,
    /// From the repository's top, if it is inside.
    pub file: String,
    pub note: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Created,
    Updated,
    Kept,
    Removed,
    /// It was left alone, and a person has to decide.
    Conflict,
}

impl Step {
    pub(super) fn new(repo: &Repo, action: Action, file: &Path) -> Self {
        let file = file.strip_prefix(&repo.root).unwrap_or(file);
        Self {
            action,
            file: file.to_string_lossy().into_owned(),
            note: None,
        }
    }

    pub(super) fn with_note(mut self, note: impl Into<String>) -> Self {
        self.note = Some(note.into());
        self
    }
}
