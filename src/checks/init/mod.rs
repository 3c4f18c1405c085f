//! Sets a repository up for the commit and push gates, and undoes it. Nothing that a person wrote is lost either way.

mod block;
mod config_file;
mod draft;
mod hooks;
mod import;
mod instructions;
mod lefthook;
mod script;

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

pub use self::hooks::missing_hooks;
use crate::checks::vouched;
use crate::git::Repo;

/// What happened to one file.
#[derive(Debug, Clone, Serialize)]
pub struct Step {
    pub action: Action,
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

/// `force` rewrites the configuration, and a block in `AGENTS.md` that someone edited.
pub fn install(repo: &Repo, force: bool) -> Result<Vec<Step>> {
    // Only the first time: later, the branches may hold what an agent slipped past the hooks.
    if hooks::recorded_program(repo).is_none() {
        vouched::add_history(repo)?;
    }
    let mut steps = vec![config_file::install(repo, force)?];
    steps.extend(hooks::install(repo)?);
    steps.push(instructions::install(repo, force)?);
    Ok(steps)
}

pub fn remove(repo: &Repo, force: bool) -> Result<Vec<Step>> {
    let mut steps = hooks::remove(repo)?;
    steps.extend(instructions::remove(repo, force)?);
    steps.extend(config_file::remove(repo, force)?);
    Ok(steps)
}

impl Step {
    fn new(repo: &Repo, action: Action, file: &Path) -> Self {
        let file: PathBuf = file.strip_prefix(&repo.root).unwrap_or(file).into();
        Self {
            action,
            file: file.to_string_lossy().into_owned(),
            note: None,
        }
    }

    fn noting(self, note: impl Into<String>) -> Self {
        Self {
            note: Some(note.into()),
            ..self
        }
    }
}
