//! Sets a repository up for the commit and push gates, and undoes it. Nothing that a person wrote is lost either way.

mod block;
mod config_file;
mod draft;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod hooks;
mod instructions;
mod lefthook;
mod loopgate;
mod loopgoal;
mod script;
mod step;
mod trial;

use anyhow::Result;

pub use self::hooks::missing_hooks;
pub use self::step::{Action, Step};
pub use self::trial::Trial;
use crate::checks::{Options, vouched};
use crate::git::Repo;

/// `force` rewrites the configuration, and a block in `AGENTS.md` that someone edited.
pub fn install(repo: &Repo, force: bool, options: Options<'_>) -> Result<(Vec<Step>, Trial)> {
    // Only the first time: later, the branches may hold what an agent slipped past the hooks.
    if !hooks::were_installed_before(repo) {
        vouched::add_history(repo)?;
    }
    let draft = config_file::plan(repo, force)?;
    // Before the checks are tried, since a formatter reads this file too.
    let instructions = instructions::install(repo, force)?;
    let (config, trial) = match draft {
        Some(draft) => config_file::write(repo, draft, options)?,
        None => config_file::keep(repo, options)?,
    };
    let mut steps = vec![config];
    steps.extend(hooks::install(repo)?);
    steps.push(instructions);
    Ok((steps, trial))
}

pub fn remove(repo: &Repo, force: bool) -> Result<Vec<Step>> {
    let mut steps = hooks::remove(repo)?;
    steps.extend(instructions::remove(repo, force)?);
    steps.extend(config_file::remove(repo, force)?);
    Ok(steps)
}
