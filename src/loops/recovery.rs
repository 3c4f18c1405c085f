//! Cleans up after a supervisor that died. What its worker left is rolled back, and what a person
//! has done since stays.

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
use crate::git::refs;
use crate::sys::{files, stragglers};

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
        later.retain(|name| {
            last_changed(&self.repo.root.join(name)) > Some(died)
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

/// A deleted file shows in its folder's time.
fn last_changed(path: &Path) -> Option<Time> {
    path.ancestors().find_map(files::modified)
}
