//! Clears up after a supervisor that died: what its worker left is taken back, and what a person has done since stays.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::Engine;
use super::live::LiveRun;
use super::worktree::{self, Uncommitted};
use crate::domain::marker;
use crate::domain::time::Time;
use crate::loops::state::{FileOwner, Owner};
use crate::sys::{files, stragglers};

/// A dead supervisor's process group is killed after a second.
const GROUP_GRACE: Duration = Duration::from_millis(1200);

impl Engine {
    /// Gives the dead run's record, if it left anything to clear up. Whoever takes over or ends its loop calls this
    /// first, or the worker's leavings would pass for the user's. If the loop `goes_on`, a finished change stays.
    pub fn recover(&self, goes_on: bool) -> Result<Option<LiveRun>> {
        let Some(dead) =
            LiveRun::recorded(&self.repo).filter(|_| self.require_unsupervised().is_ok())
        else {
            return Ok(None);
        };
        stragglers::end(marker::RUN, &dead.id);
        std::thread::sleep(GROUP_GRACE);
        let left = self.last_loop()?.map(|(last, _)| last).filter(|last| {
            last.id == dead.loop_id
                && last.owner == Owner::Supervisor
                && (last.is_open() || last.current.is_some())
        });
        if let Some(left) = &left {
            self.credit_person(dead.clone(), dead.ended(&self.repo))?;
            self.inspect_worker_changes()?;
            if dead.phase.is_mid_change() || !left.is_open() || !goes_on {
                self.start_over()?;
            }
        }
        LiveRun::remove(&self.repo);
        Ok(left.map(|_| dead))
    }

    /// Whatever changed later than `died` is a person's, and not its worker's.
    fn credit_person(&self, mut run: LiveRun, died: Time) -> Result<()> {
        let _turn = self.take_turn()?;
        self.reconcile()?;
        let (state, uncommitted) = (self.state()?, Uncommitted::read(&self.repo)?);
        // A deleted file shows in its folder's time.
        let is_later = |path: &Path| {
            path.ancestors()
                .find_map(files::modified)
                .is_some_and(|time| time > died)
        };
        let has_moved = ["HEAD", "logs/HEAD"]
            .iter()
            .any(|name| files::modified(&self.repo.git_dir.join(name)) > Some(died));
        let mut theirs = uncommitted.changed(&state);
        theirs.retain(|name| {
            is_later(&self.repo.root.join(name)) || (has_moved && state.is_users(name))
        });
        let (holding, head) = (
            uncommitted.hold(&self.repo, &theirs, FileOwner::User),
            worktree::head(&self.repo)?,
        );
        if has_moved {
            self.require_no_git_operation()?;
            run.branch = crate::git::refs::current_branch(&self.repo)?;
            run.save(&self.repo)?;
        }
        self.apply(|state, _| {
            holding.enter(state);
            state.head = if has_moved { head } else { state.head.take() };
        })
    }
}
