//! The loop's file in the git folder.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::announce::announce;
use super::state::{LogEvent, Loop, Refusal, Status, Step};
use crate::checks::{Check, Run, Stage};
use crate::domain::exit::Exit;
use crate::git::Repo;
use crate::store::activity::Busy;
use crate::store::document::{self, Document, Unusable};
use crate::sys::files;
use crate::sys::lock::Lock;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Saved {
    #[serde(flatten)]
    pub state: Loop,
    /// As they were at the start.
    pub checks: Vec<Check>,
}

impl Document for Saved {
    const VERSION: u32 = 1;
}

impl Saved {
    /// The acceptance command is among the checks already if no other check blocks.
    pub fn checks_and_acceptance(&self) -> Vec<Check> {
        let mut checks = self.checks.clone();
        if let Some(acceptance) = acceptance_check(&self.state)
            && !checks.contains(&acceptance)
        {
            checks.push(acceptance);
        }
        checks
    }
}

/// The acceptance command, as a check.
pub(super) fn acceptance_check(state: &Loop) -> Option<Check> {
    let command = state.terms.until.clone()?;
    Some(Check::new("--until", Stage::Full, Run::Shell(command)))
}

pub(super) fn load(repo: &Repo) -> Result<Option<Saved>> {
    let why = match document::load(&state_file(repo)) {
        Ok(saved) => return Ok(saved),
        Err(error @ Unusable::Damaged(..)) => format!("{error}; `gate loop stop` sets it aside"),
        Err(error) => error.to_string(),
    };
    let refusal = Refusal::new(why, Step::TellUser).with(Exit::NeedsRecovery);
    Err(refusal.into())
}

/// The loop, if a hook could have anything to do for it. The usual case costs one failed look-up.
pub fn live(repo: &Repo) -> Result<Option<Loop>> {
    if !live_flag(repo).exists() {
        return Ok(None);
    }
    Ok(load(repo)?.map(|saved| saved.state))
}

/// Changes the loop under its lock. A refused change leaves it as it was.
pub fn update<T>(repo: &Repo, change: impl FnOnce(&mut Loop) -> Result<T, Refusal>) -> Result<T> {
    let _lock = Lock::guarding(&state_file(repo))?;
    let mut saved = load(repo)?.context("the loop's state has been removed")?;
    let before = saved.state.clone();
    let result = change(&mut saved.state)?;
    if saved.state != before {
        write(repo, &saved, before.log.len())?;
    }
    Ok(result)
}

pub(super) fn replace(repo: &Repo, saved: &Saved) -> Result<()> {
    let _lock = Lock::guarding(&state_file(repo))?;
    write(repo, saved, 0)
}

/// Moves a damaged file out of the way, and returns its new path.
pub(super) fn set_aside_damaged(repo: &Repo) -> Result<Option<PathBuf>> {
    let Err(Unusable::Damaged(path, _)) = document::load::<Saved>(&state_file(repo)) else {
        return Ok(None);
    };
    let new_path = path.with_extension("damaged");
    fs::rename(&path, &new_path).with_context(|| format!("cannot move {}", path.display()))?;
    let _ = fs::remove_file(live_flag(repo));
    Ok(Some(new_path))
}

/// Saves the loop, and announces its log from `first_new_record` on.
fn write(repo: &Repo, saved: &Saved, first_new_record: usize) -> Result<()> {
    let state = &saved.state;
    // The flag is set before the state and cleared after it, so a kill never hides a running loop
    // from the hooks.
    if state.concerns_hooks() && !live_flag(repo).exists() {
        files::write_state(&live_flag(repo), b"")?;
    }

    // Commits are announced first. A kill may then repeat one in the journal, which its readers
    // allow for, but cannot lose it.
    let mut later = Vec::new();
    for record in state.log.iter().skip(first_new_record) {
        match record.event {
            LogEvent::Verified { .. } => announce(repo, state, &record.event),
            _ => later.push(&record.event),
        }
    }
    document::save(&state_file(repo), saved)?;

    if !state.concerns_hooks() {
        let _ = fs::remove_file(live_flag(repo));
    }
    let busy = Busy::Loop.mark(&repo.root.to_string_lossy(), "loop");
    if state.status == Status::Running {
        busy.set();
    } else {
        busy.clear();
    }
    for event in later {
        announce(repo, state, event);
    }
    Ok(())
}

fn state_file(repo: &Repo) -> PathBuf {
    repo.state_dir().join("loop.json")
}

fn live_flag(repo: &Repo) -> PathBuf {
    repo.state_dir().join("loop.live")
}
