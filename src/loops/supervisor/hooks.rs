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
        if survey.runs_unattended() {
            return Ok(());
        }
        if let Some(one_run) = &host.worker.one_run {
            let folder = repo.state_dir().join("run-hooks");
            let mut contents = install::files_for_one_run(host, &Program::lasting()?);
            for (name, text) in one_run.files {
                contents.push((name, (*text).to_owned()));
            }
            for (name, text) in contents {
                files::write_state(&folder.join(name), text.as_bytes())?;
            }
            agent.add((one_run.load)(&folder));
            return Ok(());
        }
    }
    display.line(format_args!(
        "Note: workers run without gate's hooks, and are checked afterwards; {}",
        survey.how_to_turn_on()
    ));
    Ok(())
}
