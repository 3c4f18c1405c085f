//! A turn's record. It exists from the turn's first call that may write, until the turn is let go.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::baseline::Baseline;
use crate::domain::time::Time;
use crate::domain::verdict::Reply;
use crate::git::Repo;
use crate::hook::context::Context;
use crate::rules::policy::Policy;
use crate::rules::turn::TurnAction;
use crate::store::document::{self, Document};
use crate::sys::clock;

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub started: Time,
    /// The checks that the agent has been sent back for.
    pub asked_for: Vec<String>,
    /// Only where there are no checkpoints to say what changed.
    pub baseline: Option<Baseline>,
}

impl Document for Record {
    const VERSION: u32 = 1;
}

/// The repository whose checks the session is under, also after a `cd` out of it.
pub fn repo(cx: &Context<'_>) -> Option<Repo> {
    Repo::around(cx.policy.root())
}

/// The usual case, a session with no open turn, costs one `stat` and reads no config.
pub fn is_open(cx: &Context<'_>) -> bool {
    if !cx.session().turns_folder().exists() {
        return false;
    }
    repo(cx).is_some_and(|repo| file(cx, &repo).exists())
}

pub fn load(cx: &Context<'_>, repo: &Repo) -> Option<Record> {
    document::load(&file(cx, repo)).unwrap_or(None)
}

pub fn perform(cx: &Context<'_>, action: &TurnAction, reply: &mut Reply) {
    let result = match action {
        TurnAction::Open => open(cx),
        TurnAction::SendBack { checks, words } => send_back(cx, checks, words, reply),
        TurnAction::Close => {
            let _ = std::fs::remove_dir_all(cx.session().turns_folder());
            Ok(())
        }
    };
    if let Err(error) = result {
        warn(cx, &error);
    }
}

pub fn warn(cx: &Context<'_>, error: &anyhow::Error) {
    cx.warn(format!(
        "gate cannot tell whether a turn's changes are checked: {}",
        error.root_cause()
    ));
}

fn open(cx: &Context<'_>) -> Result<()> {
    let Some(repo) = repo(cx) else {
        return Ok(());
    };
    let file = file(cx, &repo);
    if file.exists() {
        return Ok(());
    }
    let mut record = Record {
        started: clock::now(),
        asked_for: Vec::new(),
        baseline: None,
    };
    if !cx.policy.config().takes_checkpoints() {
        record.baseline = Some(Baseline::take(&repo)?);
    }
    document::save(&file, &record)
}

/// An agent is sent back only once that is on record. Otherwise it would be at every stop.
fn send_back(cx: &Context<'_>, checks: &[String], words: &str, reply: &mut Reply) -> Result<()> {
    if let Some(repo) = repo(cx)
        && let Some(mut record) = load(cx, &repo)
    {
        record.asked_for = checks.to_vec();
        document::save(&file(cx, &repo), &record)?;
        reply.deny(words);
    }
    Ok(())
}

/// A session's agents may work in other worktrees, so each has a record.
fn file(cx: &Context<'_>, repo: &Repo) -> PathBuf {
    cx.session().turn_file(&repo.root)
}
