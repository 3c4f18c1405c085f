//! Reads the feed, and says whether it is still true by looking at the working tree itself.

use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;

use super::control::{self, Control};
use super::file::Feed;
use super::installs;
use crate::checks::content::Content;
use crate::git::Repo;
use crate::store::document::Document;

const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// How long a daemon gets to start, or to notice a change by itself.
const GRACE_PERIOD: Duration = Duration::from_secs(1);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reading {
    version: u32,
    #[serde(flatten)]
    pub feed: Feed,
    pub daemon_running: bool,
    /// False if no check has ended yet, in which case `feed` only says so.
    #[serde(skip)]
    pub exists: bool,
}

/// Waits up to `timeout` for a result about the content as it is now, as long as there is a daemon to give one.
pub fn read(repo: &Repo, timeout: Duration) -> Result<Reading> {
    let control = Control::of(repo);
    let start = Instant::now();
    let mut last_wake = start;
    let mut last_compared = None;
    loop {
        let daemon_running = control.is_daemon_running();
        let feed = Feed::load(repo)?;
        // Reading the tree is too costly for every poll, so it is done once for each result.
        let mut is_current = false;
        if let Some(feed) = &feed
            && !feed.stale
            && last_compared != Some(feed.updated_at)
        {
            last_compared = Some(feed.updated_at);
            is_current = is_about_present_state(repo, feed);
        }

        let limit = if daemon_running {
            timeout
        } else {
            timeout.min(GRACE_PERIOD)
        };
        if is_current || start.elapsed() >= limit {
            let exists = feed.is_some();
            let feed = feed.unwrap_or_else(|| Feed::of_error("no check has finished yet"));
            return Ok(Reading {
                version: Feed::VERSION,
                feed: feed.with_stale(!is_current),
                daemon_running,
                exists,
            });
        }
        if last_wake.elapsed() > GRACE_PERIOD {
            control.send(control::WAKE);
            last_wake = Instant::now();
        }
        std::thread::sleep(POLL_INTERVAL);
    }
}

fn is_about_present_state(repo: &Repo, feed: &Feed) -> bool {
    match Content::of(repo) {
        Ok(content) => content.digest() == feed.content && !installs::have_changed(repo),
        Err(_) => false,
    }
}
