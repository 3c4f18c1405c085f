//! Writes a worktree's feed, which only one process at a time may do.

use std::sync::atomic::AtomicBool;

use anyhow::{Result, bail};

use super::control::Control;
use super::file::Feed;
use super::results::Results;
use crate::git::Repo;
use crate::store::document;
use crate::sys::lock::Lock;

pub struct Writer<'a> {
    pub(super) repo: &'a Repo,
    /// What the file holds.
    feed: Option<Feed>,
    _lock: Lock,
}

impl<'a> Writer<'a> {
    /// `None` if another process is writing the feed.
    pub fn try_lock(repo: &'a Repo) -> Result<Option<Self>> {
        let Some(lock) = Control::of(repo).try_lock()? else {
            return Ok(None);
        };
        Feed::hide_from_git(repo)?;
        Ok(Some(Self {
            repo,
            feed: document::load_to_replace(&Feed::path(repo))?,
            _lock: lock,
        }))
    }

    /// Runs every check once, and publishes the result.
    pub fn run_once(mut self) -> Result<()> {
        let mut results = Results::default();
        let start = results.start(self.repo);
        let Some(run) = results.run(self.repo, start, &AtomicBool::new(false)) else {
            bail!("the checks were interrupted")
        };
        let is_stale = run.disturbed && !results.content.is_current(self.repo);
        self.publish(run.feed.with_stale(is_stale))
    }

    /// The published result, unless it is stale.
    pub(super) fn current(&self) -> Option<&Feed> {
        self.feed.as_ref().filter(|feed| !feed.stale)
    }

    pub(super) fn publish(&mut self, feed: Feed) -> Result<()> {
        if is_removed(self.repo) {
            bail!("the repository was removed");
        }
        feed.save(self.repo)?;
        self.feed = Some(feed);
        Ok(())
    }

    pub(super) fn mark_stale(&mut self) -> Result<()> {
        match self.current().cloned() {
            Some(feed) => self.publish(feed.with_stale(true)),
            None => Ok(()),
        }
    }
}

pub(super) fn is_removed(repo: &Repo) -> bool {
    !repo.root.join(".git").exists() || !repo.git_dir.join("HEAD").exists()
}
