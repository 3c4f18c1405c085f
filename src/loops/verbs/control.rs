//! `status`, `log`, `note`, `block` and `stop`.

use anyhow::Result;

use super::input::{MAX_NOTE, require_text};
use crate::domain::exit::Exit;
use crate::loops::approvals::collect_approvals;
use crate::loops::candidate::Reviewed;
use crate::loops::context::Context;
use crate::loops::engine::Engine;
use crate::loops::reply::{Reply, ReplyKind};
use crate::loops::state::{Caller, Outcome, Status, Step, listed};
use crate::loops::worktree::Uncommitted;
use crate::loops::{notes, scope, store};

impl Engine {
    /// Each target's state and evidence. Anybody may look.
    pub fn status(&self) -> Reply {
        self.answer(|| {
            let Some(saved) = store::load(&self.repo)? else {
                return Ok(Reply::new(ReplyKind::NoLoop));
            };
            // This fails in a read-only git folder, where looking must still work.
            let _ = collect_approvals(&self.repo, &saved.state);
            let mut reply = self.status_reply()?;
            if saved.state.intent().is_some() {
                reply.warn(
                    "a step is under way or was cut short; if so, `gate loop resume` completes it",
                );
            }
            Ok(reply)
        })
    }

    pub(super) fn status_reply(&self) -> Result<Reply> {
        Ok(Reply::new(ReplyKind::status(&self.load()?)))
    }

    /// The exact diff that `commit` would verify now, or that `finish` wants a verdict on.
    pub fn diff(&self) -> Reply {
        self.answer(|| {
            let state = self.load()?.state;
            if !state.is_reviewable() {
                state.require_iteration()?;
            }
            let reviewed = Reviewed::of(&self.repo, &state)?;
            let mut context = Context::of(&self.repo, &state);
            if let Some(replayed) = state.review().replayed_for(&reviewed.digest()) {
                context.test_changes.clone_from(&replayed.concerns);
            }
            let diff = reviewed.patch(&self.repo)?;
            let mut reply = Reply::new(ReplyKind::Diff { context, diff });
            let uncommitted = Uncommitted::read(&self.repo)?;
            let outside = scope::out_of_scope(&state, &uncommitted);
            if !outside.is_empty() {
                let names = listed(&outside);
                reply.warn(format!("changed, and not part of this iteration: {names}"));
            }
            if state.review().is_awaited() {
                reply = reply.with_next(Step::Review);
            }
            Ok(reply)
        })
    }

    pub fn log(&self) -> Reply {
        self.answer(|| {
            let Some(saved) = store::load(&self.repo)? else {
                return Ok(Reply::new(ReplyKind::NoLoop));
            };
            let log = saved.state.log;
            Ok(Reply::new(ReplyKind::Log { log }))
        })
    }

    /// Records something for later iterations and later loops.
    pub fn note(&self, text: &str) -> Reply {
        self.answer(|| {
            require_text("the note", text, MAX_NOTE)?;
            notes::add(&self.repo, text.trim())?;
            Ok(Reply::new(ReplyKind::Noted))
        })
    }

    /// How an agent gives up. The current iteration stays as it is, for `resume`.
    pub fn block(&self, why: &str) -> Reply {
        self.drive(|_| {
            require_text("--why", why, MAX_NOTE)?;
            self.update(|state, now| {
                state.require_running()?;
                state.end(Outcome::Blocked, why, now);
                Ok(())
            })?;
            Ok(self.status_reply()?.with(Exit::Failed))
        })
    }

    /// A person ends the loop. A live supervisor first finishes its current step.
    pub fn stop(&self) -> Reply {
        self.answer(|| {
            if self.caller.is_person() {
                return self.stop_for_person();
            }
            let state = self.load()?.state;
            if !state.is_open() {
                return self.status_reply();
            }
            let why = "only a person can stop a loop, with `/loopgoal stop` or from a terminal; \
                       if you cannot go on, run `gate loop block --why \"...\"`";
            Err(state.refuse(why).into())
        })
    }

    fn stop_for_person(&self) -> Result<Reply> {
        let mut warnings = Vec::new();
        if let Some(path) = store::set_aside_damaged(&self.repo)? {
            warnings.push(format!("the damaged state is now {}", path.display()));
        }
        if store::load(&self.repo)?.is_none() {
            return Ok(Reply::new(ReplyKind::NoLoop).with_warnings(warnings));
        }
        // A failed recovery must not keep a person from stopping the loop.
        if self.caller == Caller::Human
            && let Err(error) = self.recover(false)
        {
            warnings.push(format!(
                "what the last `gate run` left is not cleared up: {error:#}"
            ));
        }
        let has_supervisor =
            self.caller == Caller::Supervisor || self.require_unsupervised().is_err();
        self.apply(|state, now| {
            if has_supervisor && state.status == Status::Running && state.current.is_some() {
                state.stop_requested = true;
            } else {
                state.stop(now);
            }
        })?;
        Ok(self.status_reply()?.with_warnings(warnings))
    }
}
