//! Gives a worker gate's hooks for one run, where the user has not installed them.

use anyhow::Result;

use super::display::Display;
use crate::git::Repo;
use crate::hosts::worker::Agent;
use crate::install::{self, Program, Survey};
use crate::sys::files;

/// Prints a note if the agent's host has hooks, but they cannot be turned on from here.
pub fn provide(agent: &mut Agent, repo: &Repo, display: &Display) -> Result<()> {
    let Some(host) = agent.host else {
        return Ok(());
    };
    let survey = Survey::of(host, &repo.root);
    if survey.switched_off_by.is_none() {
        if survey.is_trusted() {
            return Ok(());
        }
        if agent.takes_settings_file() {
            let file = repo.state_dir().join("run-hooks.json");
            let settings = install::settings_for_one_run(host, &Program::lasting()?);
            files::write_state(&file, settings.to_string().as_bytes())?;
            agent.add_settings_file(&file);
            return Ok(());
        }
    }
    display.line(format_args!(
        "Note: workers run without gate's hooks, and are checked afterwards; {}",
        survey.how_to_turn_on()
    ));
    Ok(())
}
