//! The errors that an agent has not been told of yet. Nothing here runs a check, or git.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::control::Control;
use super::file::{self, Feed};
use crate::checks::diagnostic::{Diagnostic, MAX_ERRORS};
use crate::domain::text;
use crate::domain::time::Time;
use crate::git::Repo;
use crate::store::document::{self, Document};
use crate::sys::{files, paths};

/// An edit waits for its own result if the last run was this quick. What slower checks find is told after the next edit.
const QUICK_RUN: Duration = Duration::from_secs(1);

/// How long it waits for a run to begin, which none does for an ignored file, and for that run to end.
const START_TIMEOUT: Duration = Duration::from_millis(500);
const END_TIMEOUT: Duration = Duration::from_secs(2);

const POLL_INTERVAL: Duration = Duration::from_millis(5);

/// For each agent of a session, the errors that were in the feed when it last edited.
#[derive(Default, Serialize, Deserialize)]
struct Told {
    session: String,
    agents: BTreeMap<String, Vec<String>>,
}

impl Document for Told {
    const VERSION: u32 = 1;
}

/// What to tell an agent that has just edited these files. `agent` is empty for the session's own.
pub fn after_edit(repo: &Repo, session: &str, agent: &str, edited: &[PathBuf]) -> Option<String> {
    let edited_at = time_of_edit(repo, edited)?;
    let control = Control::of(repo);
    let has_daemon = control.is_daemon_running();
    let feed = if has_daemon {
        wait_for_result(repo, edited_at)?
    } else {
        load_feed(repo)?
    };
    let is_about_edit = covers_edit(&feed, edited_at);
    if !has_daemon && !is_about_edit {
        return None;
    }

    let errors = feed.all_errors();
    let keys = keys(&errors);
    let known = replace_told(&control.folder.join("told.json"), session, agent, &keys).ok()?;
    let mut lines = Vec::new();
    for (error, key) in errors.iter().zip(&keys) {
        if !known.contains(key) {
            lines.push(file::describe(error));
        }
    }
    if lines.is_empty() {
        return None;
    }
    let count = text::counted(lines.len() as u64, "new error");
    let when = if is_about_edit { "after" } else { "before" };
    lines.truncate(MAX_ERRORS);
    Some(format!(
        "gate: the checks found {count} {when} this edit. `gate livefeed --wait` has their latest.\n{}",
        lines.join("\n")
    ))
}

/// Records the errors that this agent now knows of, and gives those that it knew before.
fn replace_told(file: &Path, session: &str, agent: &str, keys: &[String]) -> Result<Vec<String>> {
    let earlier = document::update(file, |told: &mut Told| {
        if told.session != session {
            told.session = session.to_owned();
            told.agents.clear();
        }
        told.agents.insert(agent.to_owned(), keys.to_vec())
    })?;
    Ok(earlier.unwrap_or_default())
}

/// `None` if none of the files is in the worktree. A deleted one has the time of its folder.
fn time_of_edit(repo: &Repo, edited: &[PathBuf]) -> Option<Time> {
    let mut latest = None;
    for file in edited {
        let file = paths::real(file);
        if file.starts_with(&repo.root) {
            latest = latest.max(file.ancestors().find_map(files::modified));
        }
    }
    latest
}

fn covers_edit(feed: &Feed, edited_at: Time) -> bool {
    feed.started_at >= edited_at && !feed.stale
}

fn load_feed(repo: &Repo) -> Option<Feed> {
    Feed::load(repo).unwrap_or(None)
}

/// The feed once it covers the edit, or as it is when the wait times out.
fn wait_for_result(repo: &Repo, edited_at: Time) -> Option<Feed> {
    let start = Instant::now();
    loop {
        let feed = load_feed(repo)?;
        let timeout = if feed.stale {
            END_TIMEOUT
        } else {
            START_TIMEOUT
        };
        let is_slow = feed.updated_at.since(feed.started_at) > QUICK_RUN;
        if covers_edit(&feed, edited_at) || is_slow || start.elapsed() > timeout {
            return Some(feed);
        }
        std::thread::sleep(POLL_INTERVAL);
    }
}

/// An error stays the same one when lines above it come and go. So its key leaves the line out, and numbers the errors
/// that are otherwise equal.
fn keys(errors: &[Diagnostic]) -> Vec<String> {
    let mut counts = HashMap::<String, u32>::new();
    let mut keys = Vec::new();
    for error in errors {
        let without_line = file::describe(&Diagnostic {
            line: None,
            col: None,
            ..error.clone()
        });
        let count = counts.entry(without_line.clone()).or_default();
        keys.push(text::digest([without_line, count.to_string()]));
        *count += 1;
    }
    keys
}
