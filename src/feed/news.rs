//! The errors that an agent has not heard of yet. Nothing here runs a check, or git.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::file::{self, Feed};
use super::link::Link;
use crate::checks::Diagnostic;
use crate::domain::text;
use crate::domain::time::Time;
use crate::store::document::{self, Document};
use crate::sys::repo::Repo;

/// How long an edit waits for its own result. What slower checks find is told after the next edit.
const MOMENT: Duration = Duration::from_millis(500);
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

/// What to tell an agent whose edit was written at `edited`. `agent` is empty for the session's own.
pub fn after_edit(repo: &Repo, session: &str, agent: &str, edited: Time) -> Option<String> {
    let (link, start) = (Link::of(repo), Instant::now());
    let covers_edit = |feed: &Feed| feed.started_at >= edited && !feed.stale;
    let has_daemon = link.is_claimed();
    let mut feed = Feed::load(repo).ok()??;
    let is_quick = feed.updated_at.since(feed.started_at) < MOMENT;
    while has_daemon && is_quick && !covers_edit(&feed) && start.elapsed() < MOMENT {
        std::thread::sleep(POLL);
        feed = Feed::load(repo).ok()??;
    }
    if !has_daemon && !covers_edit(&feed) {
        return None;
    }
    let keys = keys(&feed.errors);
    let known = document::update(&link.folder.join("told.json"), |told: &mut Told| {
        if told.session != session {
            *told = Told { session: session.to_owned(), ..Told::default() };
        }
        told.agents.insert(agent.to_owned(), keys.clone()).unwrap_or_default()
    });
    let known = known.ok()?;
    let new = feed.errors.iter().zip(&keys).filter(|(_, key)| !known.contains(key));
    let lines: Vec<String> = new.map(|(error, _)| file::described(error)).collect();
    let when = if covers_edit(&feed) { "after" } else { "before" };
    let count = text::counted(lines.len() as u64, "new error");
    let heading = format!("gate: the checks found {count} {when} this edit. `gate livefeed --wait` shows them all.");
    (!lines.is_empty()).then(|| format!("{heading}\n{}", lines.join("\n")))
}

/// An error stays the same one when lines above it come and go, so its place among its likes stands in for its line.
fn keys(errors: &[Diagnostic]) -> Vec<String> {
    let mut likes = HashMap::<String, u32>::new();
    let key = |error: &Diagnostic| {
        let unplaced = file::described(&Diagnostic { line: None, col: None, ..error.clone() });
        let number = likes.entry(unplaced.clone()).and_modify(|count| *count += 1).or_default();
        text::digest([unplaced, number.to_string()])
    };
    errors.iter().map(key).collect()
}
