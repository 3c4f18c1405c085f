//! Sets a repository up for the commit and push gates, and undoes it. Nothing that a person wrote is lost either way.

mod block;
mod config_file;
mod draft;
mod hooks;
mod instructions;
mod lefthook;
mod loopgate;
mod loopgoal;
mod script;
mod step;

use anyhow::Result;

pub use self::hooks::missing_hooks;
pub use self::step::{Action, Step};
use crate::checks::vouched;
use crate::git::Repo;

/// `force` rewrites the configuration, and a block in `AGENTS.md` that someone edited.
pub fn install(repo: &Repo, force: bool) -> Result<Vec<Step>> {
    // Only the first time: later, the branches may hold what an agent slipped past the hooks.
    if !hooks::were_installed_before(repo) {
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
