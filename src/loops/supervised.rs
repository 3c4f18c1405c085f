//! What a supervisor needs beyond the ordinary verbs, since its workers may do anything to the worktree.

use anyhow::Result;

use super::ignored::Ignored;
use super::live::{self, LiveRun};
use super::reply::{Reply, ReplyKind};
use super::store::Saved;
use super::worktree::{self, Uncommitted};
use super::{Engine, diff_digest};
use crate::checks::Check;
use crate::domain::exit::Exit;
use crate::git::Repo;
use crate::loops::state::{
    Caller, LogEvent, Loop, Outcome, Refusal, Status, Step, TargetState, listed,
};
use crate::sys::lock::Lock;
use crate::undo;

/// What a worker left behind.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Stock {
    /// The message of its last own commit, with the subjects of the earlier ones. They are all uncommitted again.
    pub own_commit: Option<String>,
    /// The user's files that it touched, which are back as they were.
    pub restored: Vec<String>,
    /// What it did to the branch, for which its whole iteration has been rolled back.
    pub breach: Option<String>,
    /// What is left to verify.
    pub changed: Vec<String>,
}

impl Engine {
    /// An engine that owns the loop that it starts or resumes. There is one at a time in a worktree.
    pub fn supervise(repo: Repo) -> Result<Self> {
        // Whoever asks whether a supervisor lives holds the lock for a moment, so this waits a little.
        let file = live::lock_file(&repo.state_dir());
        let lock = Lock::try_at(&file)?
            .or_else(|| Lock::guarding(&file).ok())
            .ok_or_else(occupied)?;
        let engine = Self::new(repo.clone(), Caller::Supervisor, repo.root);
        engine.release_claims(false)?;
        Ok(Self {
            _supervision: Some(lock),
            ..engine
        })
    }

    pub fn require_unsupervised(&self) -> Result<()> {
        let is_taken =
            self.caller != Caller::Supervisor && live::is_supervised(&self.repo.state_dir());
        if is_taken {
            Err(occupied().into())
        } else {
            Ok(())
        }
    }

    pub fn state(&self) -> Result<Loop> {
        Ok(self.load()?.state)
    }

    /// The open or last loop, and its checks.
    pub fn last_loop(&self) -> Result<Option<(Loop, Vec<Check>)>> {
        Ok(super::store::load(&self.repo)?.map(|saved| (saved.state, saved.checks)))
    }

    pub fn uncommitted_files(&self) -> Result<Vec<String>> {
        Ok(Uncommitted::read(&self.repo)?.names().cloned().collect())
    }

    /// The ref that `HEAD` names, unless it is detached.
    pub fn branch(&self) -> Option<String> {
        self.repo.git(["symbolic-ref", "-q", "HEAD"]).text().ok()
    }

    /// Call it after each worker, and before `commit`, `abandon` or `finish`.
    pub fn take_stock(&self) -> Result<Stock> {
        let _turn = self.take_turn()?;
        self.reconcile()?;
        self.put_right()
    }

    /// A worker's own `commit` or `rollback` must not build on an unverified commit, another branch or the user's files.
    pub(super) fn rein_in_worker(&self) -> Result<()> {
        let breach = if self.caller == Caller::Worker {
            self.put_right()?.breach
        } else {
            None
        };
        breach.map_or(Ok(()), |why| {
            Err(Refusal::new(format!("rolled back, because you {why}"), Step::TellUser).into())
        })
    }

    fn put_right(&self) -> Result<Stock> {
        let state = self.state()?;
        let mut stock = Stock {
            breach: self.return_to_branch(&state)?,
            ..Stock::default()
        };
        self.uncommit(&state, &mut stock)?;
        let uncommitted = self.unstage_ignored(&state)?;
        stock.restored = uncommitted
            .changed(&state)
            .into_iter()
            .filter(|name| state.is_users(name))
            .collect();
        self.set_aside(
            &state,
            &uncommitted,
            &stock.restored,
            "a worker's edits to your files",
        )?;
        if stock.breach.is_some() {
            self.undo_everything()?;
        } else if stock.restored.is_empty() {
            stock.changed = uncommitted.touched(&state);
        } else {
            // A `.gitignore` may be among them.
            stock.changed = Uncommitted::read(&self.repo)?.touched(&state);
        }
        Ok(stock)
    }

    /// Gives what is uncommitted afterwards.
    fn unstage_ignored(&self, state: &Loop) -> Result<Uncommitted> {
        let (uncommitted, ignored) = (Uncommitted::read(&self.repo)?, Ignored::by_run(&self.repo));
        let is_added = |name: &&String| uncommitted.is_new(name) && !state.held.contains_key(*name);
        let mut forced = uncommitted.paths(
            &uncommitted
                .names()
                .filter(is_added)
                .cloned()
                .collect::<Vec<_>>(),
        );
        forced.retain(|path| ignored.has(path));
        if forced.is_empty() {
            return Ok(uncommitted);
        }
        self.repo
            .git(["update-index", "--force-remove", "-z", "--stdin"])
            .input_paths(&forced)
            .run()?;
        Uncommitted::read(&self.repo)
    }

    /// Moves only `HEAD`, so that whatever the worker left is an uncommitted change, and goes into a snapshot.
    fn return_to_branch(&self, state: &Loop) -> Result<Option<String>> {
        let Some(run) = LiveRun::recorded(&self.repo) else {
            return Ok(None);
        };
        let (operation, found) = (worktree::unfinished_operation(&self.repo), self.branch());
        operation
            .map(|operation| self.repo.git([operation, "--quit"]).run())
            .transpose()?;
        match (&run.branch, &state.head) {
            _ if found == run.branch => {
                return Ok(operation.map(|operation| format!("left a {operation} unfinished")));
            }
            (Some(branch), _) => self.repo.git(["symbolic-ref", "HEAD", branch]).run()?,
            (None, Some(head)) => self
                .repo
                .git(["update-ref", "--no-deref", "HEAD", head])
                .run()?,
            (None, None) => {}
        }
        let name = found.as_deref().map_or("a detached HEAD", |name| {
            name.trim_start_matches("refs/heads/")
        });
        Ok(Some(format!("switched to {name}")))
    }

    fn uncommit(&self, state: &Loop, stock: &mut Stock) -> Result<()> {
        let head = worktree::head(&self.repo)?;
        if head == state.head {
            return Ok(());
        }
        let is_ahead = match (&state.head, &head) {
            (Some(known), Some(head)) => self
                .repo
                .git(["merge-base", "--is-ancestor", known, head])
                .succeeds()?,
            (known, _) => known.is_none(),
        };
        let head = head.unwrap_or_default();
        if is_ahead {
            let log = self.repo.git([
                "log",
                "-1",
                "--no-show-signature",
                "--format=%B",
                &head,
                "--",
            ]);
            let earlier = self.repo.git([
                "log",
                "--skip=1",
                "-20",
                "--no-show-signature",
                "--format=- %s",
                &head,
            ]);
            let earlier = earlier
                .args(state.head.iter().map(|known| format!("^{known}")))
                .arg("--")
                .text()?;
            let squashed = if earlier.is_empty() {
                earlier
            } else {
                format!("\n\nIt includes:\n{earlier}")
            };
            stock.own_commit = Some(log.text()? + &squashed);
        } else {
            stock.breach.get_or_insert(format!(
                "rewrote the branch's history (`git reflog` has {head:.10})"
            ));
        }
        self.move_head(
            &head,
            state.head.as_deref(),
            "take back a worker's own commit",
        )
    }

    /// Rolls back, after a snapshot, whatever is neither verified nor the user's.
    pub fn abandon(&self) -> Result<()> {
        let _turn = self.take_turn()?;
        self.undo_everything()
    }

    fn undo_everything(&self) -> Result<()> {
        if self.state()?.current.is_some() {
            self.roll_back(|_| TargetState::Queued)?;
        }
        // There may be no iteration in hand, and putting a `.gitignore` back may bring more to light.
        self.discard("a worker's edits outside an iteration")
    }

    /// As [`Self::abandon`], but the iteration stays in hand, so that a kill does not use one up.
    pub(super) fn start_over(&self) -> Result<()> {
        let _turn = self.take_turn()?;
        self.discard("an unfinished worker's edits")
    }

    fn discard(&self, label: &str) -> Result<()> {
        let (state, uncommitted) = (self.state()?, Uncommitted::read(&self.repo)?);
        self.set_aside(&state, &uncommitted, &uncommitted.touched(&state), label)
    }

    fn set_aside(
        &self,
        state: &Loop,
        uncommitted: &Uncommitted,
        names: &[String],
        label: &str,
    ) -> Result<()> {
        if names.is_empty() {
            return Ok(());
        }
        let snapshot = Some(undo::checkpoint(
            &self.repo,
            &uncommitted.paths(names),
            label,
        )?);
        uncommitted.put_back(&self.repo, state, names)?;
        let target = format!("{label} ({})", listed(names));
        self.apply(|state, now| state.record(LogEvent::RolledBack { target, snapshot }, now))
    }

    /// A worker's `finish` judged files that it may have changed since. This reopens the loop unless the goal holds.
    pub fn confirm_goal(&self) -> Result<()> {
        let Saved { state, mut checks } = self.load()?;
        checks
            .extend(super::store::acceptance_check(&state).filter(|until| !checks.contains(until)));
        let report = self.run_checks(&checks, None, true)?;
        self.record_generated_files(&report)?;
        if !report.outcomes.iter().any(|outcome| outcome.blocks()) {
            return Ok(());
        }
        self.update(|state, now| {
            state.status = Status::Paused;
            state.resume(false, now)
        })
    }

    /// Records the last message of a verifier that the supervisor ran. It counts only if the diff is still the one
    /// that `commit` asked about.
    pub fn verdict(&self, verifier: &str, message: &str) -> Reply {
        self.drive(|saved| {
            let diff = diff_digest(&self.repo, &saved.state)?;
            self.update(|state, now| {
                let is_asked = state.require_iteration()?.review.is_wanted_for(&diff);
                let recorded = if is_asked {
                    state.record_verdict(verifier, &diff, message, now)
                } else {
                    Err("the diff changed during the review")
                };
                recorded.map_err(|why| Refusal::new(why, Step::CommitAgain))
            })?;
            Ok(Reply::new(ReplyKind::Noted))
        })
    }

    /// Ends the loop for a reason that only the supervisor sees. Success is `finish`'s alone to declare.
    pub fn give_up(&self, outcome: Outcome, why: &str) -> Reply {
        self.drive(|saved| {
            if saved.state.is_open() && outcome != Outcome::GoalReached {
                self.apply(|state, now| state.end(outcome, why, now))?;
            }
            Ok(Reply::new(ReplyKind::status(&self.load()?)).with(Exit::Failed))
        })
    }
}

fn occupied() -> Refusal {
    Refusal::new(
        "`gate run` is at work in this worktree; `gate loop stop` ends it",
        Step::TellUser,
    )
}
