//! The loop's file in the git folder, and the announcement of what each change to it means.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::checks::{Check, Run, Stage};
use crate::config::Config;
use crate::domain::exit::Exit;
use crate::git::Repo;
use crate::loops::state::{LogEvent, Loop, Outcome, Owner, Record, Refusal, Status, Step};
use crate::store::activity::Busy;
use crate::store::document::{self, Document, Unusable};
use crate::store::journal::{self, Entry, Kind};
use crate::sys::desktop::Urgency;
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

/// The acceptance command, as a check.
pub(super) fn acceptance_check(state: &Loop) -> Option<Check> {
    let command = state.terms.until.clone()?;
    Some(Check::new("--until", Stage::Full, Run::Shell(command)))
}

pub(super) fn load(repo: &Repo) -> Result<Option<Saved>> {
    document::load(&file(repo)).map_err(|unusable| {
        let remedy = if let Unusable::Damaged(..) = unusable {
            "; `gate loop stop` sets it aside"
        } else {
            ""
        };
        Refusal::new(format!("{unusable}{remedy}"), Step::TellUser)
            .with(Exit::NeedsRecovery)
            .into()
    })
}

/// The loop, if a hook could have anything to do for it. Otherwise this costs one failed look-up.
pub fn live(repo: &Repo) -> Result<Option<Loop>> {
    if !flag(repo).exists() {
        return Ok(None);
    }
    Ok(load(repo)?.map(|saved| saved.state))
}

/// Changes the loop under its lock. A refused change leaves it as it was.
pub fn update<T>(repo: &Repo, change: impl FnOnce(&mut Loop) -> Result<T, Refusal>) -> Result<T> {
    let _lock = Lock::guarding(&file(repo))?;
    let mut saved = load(repo)?.context("the loop's state has been removed")?;
    let before = saved.state.clone();
    let result = change(&mut saved.state)?;
    if saved.state != before {
        write(repo, &saved, before.log.len())?;
    }
    Ok(result)
}

pub(super) fn replace(repo: &Repo, saved: &Saved) -> Result<()> {
    let _lock = Lock::guarding(&file(repo))?;
    write(repo, saved, 0)
}

/// Moves a damaged file out of the way, and says where to.
pub(super) fn set_aside_damaged(repo: &Repo) -> Result<Option<PathBuf>> {
    let Err(Unusable::Damaged(path, _)) = document::load::<Saved>(&file(repo)) else {
        return Ok(None);
    };
    let aside = path.with_extension("damaged");
    fs::rename(&path, &aside).with_context(|| format!("cannot move {}", path.display()))?;
    let _ = fs::remove_file(flag(repo));
    Ok(Some(aside))
}

/// The flag is raised before the state and lowered after it, so a kill never hides a running loop from the hooks.
fn write(repo: &Repo, saved: &Saved, announced: usize) -> Result<()> {
    let state = &saved.state;
    if state.concerns_hooks() && !flag(repo).exists() {
        files::write_state(&flag(repo), b"")?;
    }
    // A kill may then repeat a commit's line in the journal, which its readers allow for, and cannot lose it.
    let news = state.log.iter().skip(announced);
    let (commits, others): (Vec<_>, Vec<_>) =
        news.partition(|record| matches!(record.event, LogEvent::Verified { .. }));
    commits
        .into_iter()
        .for_each(|record| announce(repo, state, record));
    document::save(&file(repo), saved)?;
    if !state.concerns_hooks() {
        let _ = fs::remove_file(flag(repo));
    }
    let busy = Busy::Loop.mark(&repo.root.to_string_lossy(), "loop");
    if state.status == Status::Running {
        busy.set();
    } else {
        busy.clear();
    }
    others
        .into_iter()
        .for_each(|record| announce(repo, state, record));
    Ok(())
}

fn announce(repo: &Repo, state: &Loop, record: &Record) {
    let notify =
        |urgency, title: String, body: &str| Config::load(&repo.root).notify(urgency, &title, body);
    let (outcome, detail) = match &record.event {
        LogEvent::Started | LogEvent::Resumed => (journal::Outcome::Started, None),
        LogEvent::Verified {
            commit: Some(id), ..
        } => (journal::Outcome::Committed, Some(id.clone())),
        LogEvent::Parked { target, why } => {
            return notify(Urgency::Normal, format!("gate loop parked {target}"), why);
        }
        LogEvent::Ended { outcome, why } => {
            let is_wanted = matches!(outcome, Outcome::GoalReached | Outcome::Stopped);
            let title = format!("gate loop: {}", outcome.name().replace('_', " "));
            let body = format!(
                "{}: {why}",
                repo.root.file_name().unwrap_or_default().display()
            );
            notify(
                if is_wanted {
                    Urgency::Normal
                } else {
                    Urgency::Critical
                },
                title,
                &body,
            );
            (journal::Outcome::Finished, Some(outcome.name().to_owned()))
        }
        _ => return,
    };
    let session = if let Owner::Session(session) = &state.owner {
        Some(session.clone())
    } else {
        None
    };
    let project = Some(
        repo.main_root()
            .unwrap_or(&repo.root)
            .to_string_lossy()
            .into_owned(),
    );
    Entry {
        detail,
        session,
        project,
        host: state.host.clone(),
        ..Entry::new(Kind::Loop, outcome, &state.id)
    }
    .record();
}

fn file(repo: &Repo) -> PathBuf {
    repo.state_dir().join("loop.json")
}

fn flag(repo: &Repo) -> PathBuf {
    repo.state_dir().join("loop.live")
}
