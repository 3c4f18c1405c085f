//! The order in which a supervisor calls the engine's verbs, and the reasons to stop that only it can see.

use anyhow::Result;

use super::agenda::Agenda;
use super::launch::{End, Role, Shift, TOLERATED_SIGNALS};
use super::progress::Progress;
use super::prompt::{self, Briefing, LastWord};
use super::{Run, failure};
use crate::domain::text::{clipped, counted};
use crate::loops::state::{Loop, Outcome, Status, Step, listed};
use crate::loops::{Reply, ReplyKind, Stock, error_line, notes};
use crate::rules::budget::Cap;
use crate::sys::{clock, signals};

const IDLE_ITERATIONS: u32 = 3;

/// What came of an attempt at the iteration in hand.
#[derive(PartialEq, Eq)]
enum Attempt {
    Over,
    /// The worker ended in good order and changed nothing.
    Empty,
    Refused,
}

impl Run {
    /// Returns once the loop has ended.
    pub(super) fn go_round(&mut self, resumes: bool) -> Result<()> {
        if resumes || self.state()?.failing.is_empty() {
            self.judge_goal()?;
        }
        let (mut idle, mut progress) = (0, Progress::from(&self.state()?));
        while self.goes_on(idle)? {
            if !self.open_iteration()? {
                continue;
            }
            let mut message = None;
            let attempt = loop {
                match self.attempt(&mut message)? {
                    Attempt::Refused if self.reason_to_stop(0)?.is_none() => {}
                    Attempt::Refused => break self.engine.abandon().map(|()| Attempt::Over)?,
                    attempt => break attempt,
                }
            };
            let state = self.state()?;
            let mut has_progressed =
                progress.was_made(&state, self.agenda.as_ref().and_then(Agenda::spec_path));
            if !has_progressed
                && state
                    .verified()
                    .any(|evidence| evidence.iteration == state.iterations)
            {
                self.hint(
                    "its change was committed, but the checks fail just as they did before".into(),
                );
            }
            if let Some(agenda) = self
                .agenda
                .as_mut()
                .filter(|_| attempt == Attempt::Empty && !has_progressed)
            {
                has_progressed = agenda.close();
            }
            idle = if has_progressed { 0 } else { idle + 1 };
            self.judge_goal()?;
        }
        Ok(())
    }

    fn goes_on(&mut self, idle: u32) -> Result<bool> {
        if let Some((outcome, why)) = self.reason_to_stop(idle)? {
            self.heed(self.engine.give_up(outcome, &why))?;
        }
        Ok(self.state()?.status == Status::Running)
    }

    fn reason_to_stop(&mut self, idle: u32) -> Result<Option<(Outcome, String)>> {
        let (state, allowance, live) = (self.state()?, self.allowance, &self.live);
        Ok(Some(if state.stop_requested || signals::count() > 0 {
            (Outcome::Stopped, "a person stopped it".into())
        } else if state.is_out_of_time(clock::now()) {
            (
                Outcome::TimeLimit,
                format!("its time limit of {} is reached", state.terms.limits.time),
            )
        } else if Cap::AtMost(live.tokens) >= allowance.tokens {
            (
                Outcome::TokenLimit,
                format!(
                    "its token limit of {} is reached, at {}",
                    allowance.tokens, live.tokens
                ),
            )
        } else if let Some(most) = allowance
            .cost
            .filter(|most| live.cost >= Some(most.amount()))
        {
            (
                Outcome::TokenLimit,
                format!(
                    "its cost limit of ${} is reached, at {}",
                    most.amount(),
                    live.spending()
                ),
            )
        } else if idle >= IDLE_ITERATIONS {
            let last = self
                .hints
                .last()
                .map(|hint| format!("; of the last worker: {hint}"))
                .unwrap_or_default();
            (
                Outcome::Stalled,
                format!(
                    "{} made no progress{last}",
                    counted(idle.into(), "iteration")
                ),
            )
        } else {
            return Ok(None);
        }))
    }

    /// False if there is none to work on, since the loop or the plan has come to its end.
    fn open_iteration(&mut self) -> Result<bool> {
        let state = self.state()?;
        let is_free =
            state.target().is_none_or(|it| it.path.is_none()) && state.queued().next().is_none();
        if let Some(agenda) = self
            .agenda
            .as_mut()
            .filter(|_| is_free && !state.is_out_of_iterations())
        {
            let was_done = agenda.is_done();
            agenda.advance(&self.engine)?;
            if agenda.is_all_taken() {
                let why = "runs in other worktrees have claimed every spec";
                return self
                    .heed(self.engine.give_up(Outcome::NothingDone, why))
                    .map(|_| false);
            } else if agenda.is_done() && !was_done {
                return self.judge_goal().map(|()| false);
            }
        }
        if let Some(path) = state.target().and_then(|target| target.path.as_deref())
            && self.engine.claim_first(&[path])?.is_none()
        {
            return self.engine.abandon().map(|()| false);
        }
        Ok(matches!(
            self.heed(self.engine.next())?,
            ReplyKind::Locked(_)
        ))
    }

    /// `message` is the commit message that the iteration's workers have offered so far.
    fn attempt(&mut self, message: &mut Option<String>) -> Result<Attempt> {
        let before = self.state()?;
        let is_made = matches!(before.next_step(), Step::CommitAgain | Step::Verify);
        let shift = if is_made {
            Shift::default()
        } else {
            self.brief_and_launch()?
        };
        let stock = self.take_stock()?;
        let state = self.state()?;
        if !self.survives(&shift)? || state.status != Status::Running || stock.breach.is_some() {
            self.engine.abandon()?;
            if state.status == Status::Ended(Outcome::GoalReached) && !is_killed() {
                self.engine.confirm_goal()?;
            }
            return Ok(Attempt::Over);
        }
        let word = prompt::last_word(&shift.message);
        if let Some(LastWord::Block(why)) = word {
            return self.heed(self.engine.block(why)).map(|_| Attempt::Over);
        }
        if stock.changed.is_empty() && !is_made {
            return self.close_unchanged(&before, &shift, word);
        }
        // The worker has committed through the loop, and gone on editing.
        if state.current.is_none() && (state.is_out_of_iterations() || !self.open_iteration()?) {
            return self.engine.abandon().map(|()| Attempt::Over);
        }
        let offered = if let Some(LastWord::Commit(subject)) = word {
            Some(subject.to_owned())
        } else {
            None
        };
        let own = stock
            .own_commit
            .map(|own| own[..own.floor_char_boundary(8 << 10)].to_owned());
        *message = own
            .filter(|own| !own.is_empty())
            .or(offered)
            .or(message.take());
        let is_approved = state
            .current
            .as_ref()
            .is_some_and(|iteration| iteration.approved.is_some());
        let fallback = if is_approved {
            String::new()
        } else {
            self.plain_subject(&state, &stock.changed)
        };
        self.land(message.as_ref().unwrap_or(&fallback))
    }

    fn brief_and_launch(&mut self) -> Result<Shift> {
        let (state, checks) = (
            self.state()?,
            self.engine
                .last_loop()?
                .map(|(_, checks)| checks)
                .unwrap_or_default(),
        );
        let (notes, hints) = (
            notes::recent(&self.repo, prompt::NOTES_BUDGET),
            std::mem::take(&mut self.hints),
        );
        let (agenda, can_drive) = (self.agenda.as_ref(), self.agent.can_drive_the_loop());
        let briefing = Briefing {
            state: &state,
            checks: &checks,
            agenda,
            notes: &notes,
            hints: &hints,
            can_drive,
        };
        self.launch(Role::Worker, &state, &briefing.for_worker())
    }

    fn take_stock(&mut self) -> Result<Stock> {
        let stock = self.engine.take_stock()?;
        if !stock.restored.is_empty() {
            self.hint(format!(
                "it changed the user's {}, which gate has restored",
                listed(&stock.restored)
            ));
        }
        if let Some(breach) = &stock.breach {
            self.hint(format!("it {breach}, so its work was rolled back"));
        }
        Ok(stock)
    }

    /// Whether what the worker left is worth verifying. Half a change may well pass checks that failed before it.
    fn survives(&mut self, shift: &Shift) -> Result<bool> {
        match &shift.end {
            End::InGoodOrder => return Ok(true),
            End::Early(why) => self.hint(why.clone()),
            End::TimedOut(limit) => self.hint(format!(
                "it timed out after {limit}, so its work was rolled back"
            )),
            End::Cancelled => {}
            End::Fatal(why) => {
                let why = format!("{} failed: {why}", self.agent.name);
                self.heed(self.engine.give_up(Outcome::WorkerError, &why))?;
            }
        }
        Ok(matches!(shift.end, End::Early(_)))
    }

    fn close_unchanged(
        &mut self,
        before: &Loop,
        shift: &Shift,
        word: Option<LastWord<'_>>,
    ) -> Result<Attempt> {
        let state = self.state()?;
        let has_path = state.target().is_some_and(|target| target.path.is_some());
        let has_planned = !has_path && state.queued().next().is_some();
        // The next worker carries on with a target that this one only locked or queued.
        if state.current.is_none() || has_planned || state.iterations > before.iterations {
            return Ok(Attempt::Over);
        }
        if let Some(LastWord::Skip(why)) = word.filter(|_| has_path) {
            return self
                .heed(self.engine.skip(None, why))
                .map(|_| Attempt::Over);
        }
        let is_empty = self.hints.is_empty() && shift.end == End::InGoodOrder;
        if is_empty {
            self.hints.push("it changed nothing".into());
        }
        self.engine.abandon()?;
        Ok(if is_empty && !has_path {
            Attempt::Empty
        } else {
            Attempt::Over
        })
    }

    /// The engine bounds how often it asks for the verifier.
    fn land(&mut self, message: &str) -> Result<Attempt> {
        loop {
            match self.heed(self.engine.commit(message))? {
                ReplyKind::NeedsVerifier { risk } if self.review(&risk.why)? => {}
                ReplyKind::Verified { .. } => return Ok(Attempt::Over),
                ReplyKind::Failed { .. } => return Ok(Attempt::Refused),
                ReplyKind::Parked { errors, .. } => {
                    let error = errors
                        .first()
                        .map(|error| format!(": {}", clipped(&error_line(error), 300)));
                    self.hints.push(format!(
                        "its change was refused and rolled back{}",
                        error.unwrap_or_default()
                    ));
                    return Ok(Attempt::Over);
                }
                _ => return self.engine.abandon().map(|()| Attempt::Over),
            }
        }
    }

    /// False if the change is not to be committed after it.
    fn review(&mut self, why: &str) -> Result<bool> {
        let ReplyKind::Diff { diff, .. } = self.heed(self.engine.diff())? else {
            return Ok(false);
        };
        let (before, state) = (self.engine.take_stock()?, self.state()?);
        self.display
            .line(format_args!("  the change needs a verifier: {why}"));
        let shift = self.launch(
            Role::Verifier,
            &state,
            &prompt::for_verifier(&state, self.agenda.as_ref(), &diff),
        )?;
        let is_untouched = self.engine.take_stock()? == before
            && matches!(self.engine.diff().kind, ReplyKind::Diff { diff: after, .. } if after == diff);
        if !self.survives(&shift)? {
            return Ok(false);
        } else if !is_untouched {
            self.hint("its verifier edited files, so the change was rolled back".into());
            return Ok(false);
        }
        let verifier = format!("{}-{}-{}", self.agent.name, self.live.id, self.workers);
        if let ReplyKind::Error { error } = self.engine.verdict(&verifier, &shift.message).kind {
            self.display.line(format_args!("  {error}"));
        }
        Ok(true)
    }

    /// Lets the engine end the loop, if there is anything by which the goal could be shown to hold.
    fn judge_goal(&mut self) -> Result<()> {
        let state = self.state()?;
        let is_due = match &self.agenda {
            _ if state.terms.until.is_some()
                || state.targets.iter().any(|it| it.state.parking().is_some()) =>
            {
                true
            }
            Some(agenda) => {
                agenda.is_done() || (state.is_out_of_iterations() && agenda.has_had_its_turn())
            }
            None => !state.targets.is_empty(),
        };
        if is_due && state.require_finishable().is_ok() && !is_killed() {
            self.heed(self.engine.finish())?;
        }
        Ok(())
    }

    /// An error is one only while the loop runs: a person may stop it, or interrupt a check, at any moment.
    fn heed(&mut self, reply: Reply) -> Result<ReplyKind> {
        let is_running = self.state()?.status == Status::Running;
        if matches!(reply.kind, ReplyKind::Error { .. }) && is_running && signals::count() == 0 {
            return Err(failure(&reply));
        }
        if !matches!(reply.kind, ReplyKind::Locked(_)) {
            reply
                .warnings
                .iter()
                .for_each(|warning| self.display.line(format_args!("  {warning}")));
        }
        Ok(reply.kind)
    }

    fn hint(&mut self, hint: String) {
        self.display
            .line(format_args!("  {}: {hint}", self.agent.name));
        self.hints.push(hint);
    }

    /// For a worker that offered none.
    fn plain_subject(&self, state: &Loop, changed: &[String]) -> String {
        let aim = match (
            state.target().and_then(|target| target.note.as_ref()),
            &self.agenda,
        ) {
            (Some(note), _) => note.clone(),
            (None, Some(_)) => format!("update {}", listed(changed)),
            (None, None) => state.terms.goal.clone(),
        };
        clipped(aim.trim().lines().next().unwrap_or_default(), 64)
    }
}

fn is_killed() -> bool {
    signals::count() > TOLERATED_SIGNALS
}
