//! The errors that an agent has not heard of yet. Nothing here runs a check, or git.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::file::{self, Feed};
use super::link::Link;
use crate::checks::{Diagnostic, MAX_ERRORS};
use crate::domain::text;
use crate::domain::time::Time;
use crate::git::Repo;
use crate::store::document::{self, Document};
use crate::sys::{files, paths};

/// An edit waits for its own result if the last run was this quick. What slower checks find is told after the next edit.
const QUICK: Duration = Duration::from_secs(1);

/// How long it waits for a run to begin, which none does for an ignored file, and for that run to end.
const START_PATIENCE: Duration = Duration::from_millis(500);
const END_PATIENCE: Duration = Duration::from_secs(2);

const POLL: Duration = Duration::from_millis(5);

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
    let (link, edited_at) = (Link::of(repo), time_of_edit(repo, edited)?);
    let has_daemon = link.is_claimed();
    let covers_edit = |feed: &Feed| feed.started_at >= edited_at && !feed.stale;
    let feed = if has_daemon {
        awaited(repo, covers_edit)?
    } else {
        Feed::load(repo).ok()?.filter(covers_edit)?
    };

    // The feed's own list is cut short, and old errors could fill it.
    let of_checks: Vec<Diagnostic> = feed
        .checks
        .iter()
        .flat_map(|check| check.errors.clone())
        .collect();
    let errors = if of_checks.is_empty() {
        &feed.errors
    } else {
        &of_checks
    };
    let keys = keys(errors);
    let known = document::update(&link.folder.join("told.json"), |told: &mut Told| {
        if told.session != session {
            *told = Told {
                session: session.to_owned(),
                ..Told::default()
            };
        }
        told.agents
            .insert(agent.to_owned(), keys.clone())
            .unwrap_or_default()
    });
    let known = known.ok()?;
    let new = errors
        .iter()
        .zip(&keys)
        .filter(|(_, key)| !known.contains(key));
    let lines: Vec<String> = new.map(|(error, _)| file::described(error)).collect();
    let when = if covers_edit(&feed) {
        "after"
    } else {
        "before"
    };
    let count = text::counted(lines.len() as u64, "new error");
    let heading = format!(
        "gate: the checks found {count} {when} this edit. `gate livefeed --wait` has their latest."
    );
    (!lines.is_empty()).then(|| {
        format!(
            "{heading}\n{}",
            lines[..lines.len().min(MAX_ERRORS)].join("\n")
        )
    })
}

/// `None` if none of the files is in the worktree. A deleted one has the time of its folder.
fn time_of_edit(repo: &Repo, edited: &[PathBuf]) -> Option<Time> {
    let inside = edited
        .iter()
        .map(|file| paths::real(file))
        .filter(|file| file.starts_with(&repo.root));
    inside
        .filter_map(|file| file.ancestors().find_map(files::modified))
        .max()
}

/// The feed once it `is_wanted`, or as it is when patience ends.
fn awaited(repo: &Repo, is_wanted: impl Fn(&Feed) -> bool) -> Option<Feed> {
    let start = Instant::now();
    loop {
        let feed = Feed::load(repo).ok()??;
        let patience = if feed.stale {
            END_PATIENCE
        } else {
            START_PATIENCE
        };
        if is_wanted(&feed)
            || feed.updated_at.since(feed.started_at) > QUICK
            || start.elapsed() > patience
        {
            return Some(feed);
        }
        std::thread::sleep(POLL);
    }
}

/// An error stays the same one when lines above it come and go, so its place among its likes stands in for its line.
fn keys(errors: &[Diagnostic]) -> Vec<String> {
    let mut likes = HashMap::<String, u32>::new();
    let key = |error: &Diagnostic| {
        let unplaced = file::described(&Diagnostic {
            line: None,
            col: None,
            ..error.clone()
        });
        let number = likes
            .entry(unplaced.clone())
            .and_modify(|count| *count += 1)
            .or_default();
        text::digest([unplaced, number.to_string()])
    };
    errors.iter().map(key).collect()
}
