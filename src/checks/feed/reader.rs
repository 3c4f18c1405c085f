//! Reads the feed, and says whether it is still true by looking at the working tree itself.

use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;

use super::file::Feed;
use super::link::{self, Link};
use crate::checks::Diagnostic;
use crate::checks::content::Content;
use crate::git::Repo;
use crate::store::document::Document;

const POLL: Duration = Duration::from_millis(10);

/// How long a daemon gets to start, or to notice a change by itself.
const BENEFIT_OF_DOUBT: Duration = Duration::from_secs(1);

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

/// Waits up to `patience` for a result about the content as it is now, as long as there is a daemon to give one.
pub fn read(repo: &Repo, patience: Duration) -> Result<Reading> {
    let (link, start) = (Link::of(repo), Instant::now());
    let (mut compared, mut woken) = (None, start);
    loop {
        let daemon_running = link.is_claimed();
        let feed = Feed::load(repo)?;
        // Reading the tree is too costly for every poll, so it is done once for each result.
        let unseen = feed.as_ref().filter(|feed| {
            !feed.stale && compared.replace(feed.updated_at) != Some(feed.updated_at)
        });
        let is_current = unseen
            .is_some_and(|feed| Content::of(repo).is_ok_and(|now| now.digest() == feed.content));
        if is_current
            || start.elapsed()
                >= if daemon_running {
                    patience
                } else {
                    patience.min(BENEFIT_OF_DOUBT)
                }
        {
            let exists = feed.is_some();
            let feed = feed.unwrap_or_else(|| {
                Feed::trouble(Diagnostic::plain("gate", "no check has finished yet"))
            });
            return Ok(Reading {
                version: Feed::VERSION,
                feed: feed.with_stale(!is_current),
                daemon_running,
                exists,
            });
        }
        if woken.elapsed() > BENEFIT_OF_DOUBT {
            link.signal(link::WAKE);
            woken = Instant::now();
        }
        std::thread::sleep(POLL);
    }
}
