//! One attempt at the current iteration: a worker makes a change, and gate verifies and commits it.

use anyhow::Result;

use super::driver::{Driver, is_killed};
use super::hidden::Hidden;
use super::last_line::LastLine;
use super::launch::{End, Launcher, WorkerRun};
use super::plan::Plan;
use super::prompt::{self, Briefing};
use super::waiting::Backoff;
use crate::domain::text::clipped;
use crate::git::Repo;
use crate::hosts::worker::Role;
use crate::loops::state::{Loop, Outcome, Status, Step, listed};
use crate::loops::{Engine, ReplyKind, WorkerChanges, error_line, notes};

const MAX_COMMIT_MESSAGE_BYTES: usize = 8 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Attempt {
    /// The iteration is committed, rolled back, or handed on to the next worker.
    Closed,
    /// The worker finished normally and changed nothing.
    NothingToChange,
    /// The change is still uncommitted, and needs another worker.
    Retry,
}

/// What the attempts of one run share.
pub struct Attempts<'a> {
    pub driver: &'a mut Driver,
    pub launcher: &'a mut Launcher,
    pub plan: Option<Plan>,
    repo: &'a Repo,
    hidden: Hidden,
    backoff: Backoff,
    /// What the next worker should know about the last one.
    hints: Vec<String>,
}

impl<'a> Attempts<'a> {
    pub fn new(
        repo: &'a Repo,
        driver: &'a mut Driver,
        launcher: &'a mut Launcher,
        plan: Option<Plan>,
    ) -> Result<Self> {
        Ok(Self {
            driver,
            launcher,
            plan,
            repo,
            hidden: Hidden::read(repo)?,
            backoff: Backoff::default(),
            hints: Vec::new(),
        })
    }

    pub fn spec_path(&self) -> Option<&str> {
        Some(&self.plan.as_ref()?.current_spec()?.path)
    }

    /// Tells the person now, and the next worker in its prompt.
    pub fn hint(&mut self, hint: impl Into<String>) {
        let hint = hint.into();
        let agent = &self.launcher.agent.name;
        self.driver.display.detail(format_args!("{agent}: {hint}"));
        self.hints.push(hint);
    }

    pub fn last_hint(&self) -> Option<&String> {
        self.hints.last()
    }

    /// Returns false if there is nothing to work on.
    pub fn open_iteration(&mut self) -> Result<bool> {
        let state = self.driver.state()?;
        let has_own_work = state.target_path().is_some() || state.queued().next().is_some();
        if let Some(plan) = &mut self.plan
            && !has_own_work
            && !state.is_out_of_iterations()
        {
            let was_done = plan.is_done();
            plan.advance(|spec| Ok(self.driver.engine.claim_first(&[spec])?.is_some()))?;
            if plan.is_all_claimed() {
                let why = "runs in other worktrees have claimed every spec";
                self.driver.give_up(Outcome::NothingDone, why)?;
                return Ok(false);
            }
            if plan.is_done() && !was_done {
                return Ok(false);
            }
        }
        if let Some(path) = state.target_path()
            && self.driver.engine.claim_first(&[path])?.is_none()
        {
            self.driver.engine.abandon()?;
            return Ok(false);
        }
        Ok(matches!(
            self.driver.call(Engine::next)?,
            ReplyKind::Locked(_)
        ))
    }

    /// `commit_message` is the latest one that this iteration's workers have offered.
    pub fn run(&mut self, commit_message: &mut Option<String>) -> Result<Attempt> {
        let before = self.driver.state()?;
        // An approved or reviewed change needs no worker.
        let is_written = matches!(before.next_step(), Step::CommitAgain | Step::Verify);
        let worker = if is_written {
            WorkerRun::default()
        } else {
            self.launch_worker(&before)?
        };
        let changes = self.inspect_changes()?;
        let state = self.driver.state()?;

        let is_usable = self.accept_ending(&worker.end)?;
        if !is_usable || state.status != Status::Running || changes.violation.is_some() {
            self.driver.engine.abandon()?;
            if state.status == Status::Ended(Outcome::GoalReached) && !is_killed() {
                self.driver.engine.confirm_goal()?;
            }
            return Ok(Attempt::Closed);
        }
        if let End::Unavailable(outage) = &worker.end {
            if !self.backoff.wait(outage, self.driver, self.launcher)? {
                return self.abandon();
            }
            if !changes.files.is_empty() {
                self.hints
                    .push("it was interrupted; finish its uncommitted change".into());
            }
            // Unless the worker has committed through the loop, its iteration is still open.
            return Ok(if state.current.is_some() {
                Attempt::Retry
            } else {
                Attempt::Closed
            });
        }

        let last_line = LastLine::of(&worker.message);
        if let Some(LastLine::Block(why)) = last_line {
            self.driver.call(|engine| engine.block(why))?;
            return Ok(Attempt::Closed);
        }
        if changes.files.is_empty() && !is_written {
            return self.close_unchanged(&before, &worker.end, last_line);
        }
        // The worker has committed through the loop, and gone on editing.
        if state.current.is_none() {
            if state.is_out_of_iterations() {
                return self.abandon();
            }
            let is_opened = self.open_iteration()?;
            if !is_opened {
                return self.abandon();
            }
        }

        if let Some(offered) = offered_message(&changes, last_line) {
            *commit_message = Some(offered);
        }
        match commit_message {
            Some(message) => self.commit(message),
            None => self.commit(&self.default_subject(&state, &changes.files)),
        }
    }

    fn launch_worker(&mut self, state: &Loop) -> Result<WorkerRun> {
        let briefing = Briefing {
            state,
            checks: &self.driver.checks()?,
            plan: self.plan.as_ref(),
            notes: &notes::recent(self.repo, prompt::NOTES_BUDGET),
            hints: &std::mem::take(&mut self.hints),
            can_run_gate: self.launcher.agent.can_run_gate(),
        };
        let prompt = prompt::for_worker(&briefing);
        self.launch(Role::Worker, state, &prompt)
    }

    fn launch(&mut self, role: Role, state: &Loop, prompt: &str) -> Result<WorkerRun> {
        let subject = state.target_path().or(self.spec_path()).map(str::to_owned);
        let worker = self.launcher.run(role, state, subject.as_deref(), prompt)?;
        if !matches!(worker.end, End::Unavailable(_)) {
            self.backoff = Backoff::default();
        }
        for what in self
            .hidden
            .reveal_new(self.repo, self.launcher.logs.folder())?
        {
            self.hint(what);
        }
        Ok(worker)
    }

    fn inspect_changes(&mut self) -> Result<WorkerChanges> {
        let changes = self.driver.engine.inspect_worker_changes()?;
        if !changes.restored.is_empty() {
            let files = listed(&changes.restored);
            self.hint(format!(
                "it changed the user's {files}, which gate has restored"
            ));
        }
        if let Some(violation) = &changes.violation {
            self.hint(format!("it {violation}, so its work was rolled back"));
        }
        Ok(changes)
    }

    /// Reports an abnormal ending, and returns whether what the worker left may be kept. Half a
    /// change can pass checks that failed before it.
    fn accept_ending(&mut self, end: &End) -> Result<bool> {
        match end {
            End::Finished | End::Unavailable(_) => Ok(true),
            End::Early(why) => {
                self.hint(why);
                Ok(true)
            }
            End::TimedOut(limit) => {
                self.hint(format!(
                    "it timed out after {limit}, so its work was rolled back"
                ));
                Ok(false)
            }
            End::Cancelled => Ok(false),
            End::Fatal(why) => {
                let why = format!("{} failed: {why}", self.launcher.agent.name);
                let outcome = match self.driver.state()?.next_step() {
                    Step::VerifyGoal => Outcome::Unverified,
                    _ => Outcome::WorkerError,
                };
                self.driver.give_up(outcome, &why)?;
                Ok(false)
            }
        }
    }

    fn close_unchanged(
        &mut self,
        before: &Loop,
        end: &End,
        last_line: Option<LastLine<'_>>,
    ) -> Result<Attempt> {
        let state = self.driver.state()?;
        let has_target = state.target_path().is_some();
        let has_queued = !has_target && state.queued().next().is_some();
        // The next worker carries on with a target that this one only locked or queued.
        if state.current.is_none() || has_queued || state.iterations > before.iterations {
            return Ok(Attempt::Closed);
        }
        if has_target && let Some(LastLine::Skip(why)) = last_line {
            self.driver.call(|engine| engine.skip(None, why))?;
            return Ok(Attempt::Closed);
        }
        self.driver.engine.abandon()?;
        if !self.hints.is_empty() || *end != End::Finished {
            return Ok(Attempt::Closed);
        }
        self.hints.push("it changed nothing".into());
        Ok(if has_target {
            Attempt::Closed
        } else {
            Attempt::NothingToChange
        })
    }

    /// The engine bounds how often it asks for a verifier.
    fn commit(&mut self, message: &str) -> Result<Attempt> {
        loop {
            match self.driver.call(|engine| engine.commit(message))? {
                ReplyKind::NeedsVerifier { risk } => {
                    let is_reviewed = self.review(&risk.why)?;
                    if !is_reviewed {
                        return self.abandon();
                    }
                }
                ReplyKind::Verified { .. } => return Ok(Attempt::Closed),
                ReplyKind::Failed { .. } => return Ok(Attempt::Retry),
                ReplyKind::Parked { errors, .. } => {
                    let mut hint = "its change was refused and rolled back".to_owned();
                    if let Some(error) = errors.first() {
                        hint += &format!(": {}", clipped(&error_line(error), 300));
                    }
                    self.hints.push(hint);
                    return Ok(Attempt::Closed);
                }
                _ => return self.abandon(),
            }
        }
    }

    /// Has the engine judge the goal, with a verifier if it asks for one. It bounds how often.
    pub fn finish(&mut self) -> Result<()> {
        while let ReplyKind::NeedsVerifier { risk } = self.driver.call(Engine::finish)? {
            match self.launcher.reason_to_stop(&self.driver.state()?) {
                Some((Outcome::Stopped, _)) => break,
                Some((_, why)) => return self.driver.give_up(Outcome::Unverified, &why),
                None => {}
            }
            if !self.review(&risk.why)? {
                self.driver.engine.abandon()?;
            }
        }
        Ok(())
    }

    /// Runs a verifier and records its verdict. Returns false if the change must be rolled back.
    fn review(&mut self, why: &str) -> Result<bool> {
        let ReplyKind::Diff { diff, .. } = self.driver.call(Engine::diff)? else {
            return Ok(false);
        };
        let changes = self.driver.engine.inspect_worker_changes()?;
        self.driver
            .display
            .detail(format_args!("the change needs a verifier: {why}"));
        let message = loop {
            let state = self.driver.state()?;
            let prompt = prompt::for_verifier(&state, self.plan.as_ref(), &diff);
            let verifier = self.launch(Role::Verifier, &state, &prompt)?;
            let is_untouched = self.is_unchanged_since(&changes, &diff)?;
            if !self.accept_ending(&verifier.end)? {
                return Ok(false);
            }
            if !is_untouched {
                self.hint("its verifier edited files, so the change was rolled back");
                return Ok(false);
            }
            let End::Unavailable(outage) = &verifier.end else {
                break verifier.message;
            };
            if !self.backoff.wait(outage, self.driver, self.launcher)? {
                return Ok(false);
            }
        };
        let verifier = format!("{}-{}", self.launcher.agent.name, self.launcher.worker_id());
        if let ReplyKind::Error { error } = self.driver.engine.verdict(&verifier, &message).kind {
            self.driver.display.detail(error);
        }
        Ok(true)
    }

    fn is_unchanged_since(&self, changes: &WorkerChanges, diff: &str) -> Result<bool> {
        if self.driver.engine.inspect_worker_changes()? != *changes {
            return Ok(false);
        }
        match self.driver.engine.diff().kind {
            ReplyKind::Diff { diff: now, .. } => Ok(now == diff),
            _ => Ok(false),
        }
    }

    fn abandon(&self) -> Result<Attempt> {
        self.driver.engine.abandon()?;
        Ok(Attempt::Closed)
    }

    /// For a worker that offered no commit message. An approved change has its own.
    fn default_subject(&self, state: &Loop, changed: &[String]) -> String {
        if let Some(iteration) = &state.current
            && iteration.approved.is_some()
        {
            return String::new();
        }
        let text = if let Some(target) = state.target()
            && let Some(note) = &target.note
        {
            note.clone()
        } else if self.plan.is_some() {
            format!("update {}", listed(changed))
        } else {
            state.terms.goal.clone()
        };
        clipped(text.trim().lines().next().unwrap_or_default(), 64)
    }
}

/// The message of the worker's own commit wins over its `COMMIT:` line.
fn offered_message(changes: &WorkerChanges, last_line: Option<LastLine<'_>>) -> Option<String> {
    if let Some(message) = &changes.commit_message
        && !message.is_empty()
    {
        let end = message.floor_char_boundary(MAX_COMMIT_MESSAGE_BYTES);
        return Some(message[..end].to_owned());
    }
    match last_line {
        Some(LastLine::Commit(subject)) => Some(subject.to_owned()),
        _ => None,
    }
}
