//! Cleans up after a supervisor that died. What its worker left is rolled back, and what a person
//! has done since stays.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::thread;
use std::time::Duration;

use anyhow::Result;

use super::engine::Engine;
use super::live::LiveRun;
use super::state::{FileOwner, Loop};
use super::store;
use super::worktree::Uncommitted;
use crate::domain::marker;
use crate::domain::time::Time;
use crate::git::{objects, refs};
use crate::sys::stragglers;
use crate::undo::changed_at;

/// A dead supervisor's process group is killed after a second.
const GROUP_KILL_DELAY: Duration = Duration::from_millis(1200);

impl Engine {
    /// Returns the dead run's record, if it left anything to clean up. Whoever takes over or ends
    /// its loop calls this first, or the worker's edits would pass for the user's. If the loop
    /// `continues`, a change that the worker had finished is kept.
    pub fn recover(&self, continues: bool) -> Result<Option<LiveRun>> {
        let Some(dead) = LiveRun::recorded(&self.repo) else {
            return Ok(None);
        };
        if self.require_unsupervised().is_err() {
            return Ok(None);
        }
        stragglers::end(marker::RUN, &dead.id);
        thread::sleep(GROUP_KILL_DELAY);

        let Some(state) = self.loop_left_by(&dead)? else {
            LiveRun::remove(&self.repo);
            return Ok(None);
        };
        self.record_later_changes(dead.clone())?;
        self.inspect_worker_changes()?;
        if dead.phase.is_mid_change() || !state.is_open() || !continues {
            self.start_over()?;
        }
        LiveRun::remove(&self.repo);
        Ok(Some(dead))
    }

    /// The run's loop, if the run did not get to close it.
    fn loop_left_by(&self, run: &LiveRun) -> Result<Option<Loop>> {
        let Some(saved) = store::load(&self.repo)? else {
            return Ok(None);
        };
        let state = saved.state;
        let is_unfinished = state.is_open() || state.current.is_some();
        if state.id == run.loop_id && state.is_supervised() && is_unfinished {
            return Ok(Some(state));
        }
        Ok(None)
    }

    /// Whatever changed after the run died is a person's, and not its worker's.
    fn record_later_changes(&self, mut run: LiveRun) -> Result<()> {
        let died = run.ended(&self.repo);
        let _turn = self.take_turn()?;
        self.reconcile()?;
        let state = self.load()?.state;
        let uncommitted = Uncommitted::read(&self.repo)?;
        let has_head_moved = refs::has_head_moved_since(&self.repo, died)?;

        let mut later = uncommitted.changed(&state);
        let committed = match &state.head {
            Some(head) => objects::files_in(&self.repo, head)?,
            None => BTreeMap::new(),
        };
        let old_folders = committed.keys().flat_map(|file| file.ancestors()).collect();
        later.retain(|name| {
            has_changed_since(&self.repo.root, Path::new(name), died, &old_folders)
                || (has_head_moved && state.is_users(name))
        });
        let records = uncommitted.record(&self.repo, &later, FileOwner::User);
        let mut head = state.head;
        if has_head_moved {
            self.require_no_git_operation()?;
            head = refs::head(&self.repo)?;
            run.branch = refs::current_branch(&self.repo)?;
            run.save(&self.repo)?;
        }
        self.apply(|state, _| {
            records.apply_to(state);
            state.head = head;
        })
    }
}

/// Whether the file was written, renamed or deleted after `time`, or a folder above it renamed.
fn has_changed_since(root: &Path, file: &Path, time: Time, old_folders: &BTreeSet<&Path>) -> bool {
    let mut is_nearest = true;
    for path in file.ancestors() {
        let Ok(metadata) = root.join(path).symlink_metadata() else {
            continue;
        };
        let changed = changed_at(&metadata);
        // A committed folder also changes with each file that is added, but then both its times do.
        let may_be_renamed = !path.as_os_str().is_empty()
            && (!old_folders.contains(path) || metadata.modified().ok() != Some(changed));
        // A deleted file shows in the nearest folder that is left.
        if Time::from(changed) > time && (is_nearest || may_be_renamed) {
            return true;
        }
        is_nearest = false;
    }
    false
}
