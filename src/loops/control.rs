//! `status`, `log`, `note`, `block` and `stop`.

use super::candidate::Candidate;
use super::queue::MAX_NOTE;
use super::reply::{Reply, ReplyKind};
use super::worktree::Uncommitted;
use super::{Engine, aside, collect_approvals, notes, require_text, store};
use crate::domain::exit::Exit;
use crate::loops::state::{Caller, Outcome, Refusal, Status, Step, listed};

impl Engine {
    /// Each target's state and evidence. Anybody may look.
    pub fn status(&self) -> Reply {
        self.answer(|| {
            let Some(saved) = store::load(&self.repo)? else {
                return Ok(Reply::new(ReplyKind::NoLoop));
            };
            // Looking works in a read-only git folder too.
            let _ = collect_approvals(&self.repo, &saved.state);
            let is_under_way = saved
                .state
                .current
                .is_some_and(|iteration| iteration.intent.is_some());
            let warning =
                "a step is under way or was cut short; if so, `gate loop resume` completes it";
            Ok(Reply::new(ReplyKind::status(&self.load()?))
                .warn(is_under_way.then(|| warning.to_owned())))
        })
    }

    /// The exact diff that `commit` would verify now, for a reviewer.
    pub fn diff(&self) -> Reply {
        self.answer(|| {
            let state = self.load()?.state;
            let is_awaited = state.require_iteration()?.review.is_awaited();
            let uncommitted = Uncommitted::read(&self.repo)?;
            let diff = Candidate::of(&self.repo, &state, &uncommitted)?.patch(&self.repo)?;
            let strays =
                Some(aside::strays(&state, &uncommitted)).filter(|strays| !strays.is_empty());
            let strays = strays.map(|strays| {
                format!(
                    "changed, and not part of this iteration: {}",
                    listed(&strays)
                )
            });
            let reply = Reply::new(ReplyKind::Diff {
                context: self.context(&state),
                diff,
            })
            .warn(strays);
            Ok(if is_awaited {
                reply.then(Step::Review)
            } else {
                reply
            })
        })
    }

    pub fn log(&self) -> Reply {
        self.answer(|| {
            Ok(Reply::new(store::load(&self.repo)?.map_or(
                ReplyKind::NoLoop,
                |saved| ReplyKind::Log {
                    log: saved.state.log,
                },
            )))
        })
    }

    /// Records something for later iterations and later loops.
    pub fn note(&self, text: &str) -> Reply {
        self.answer(|| {
            notes::add(&self.repo, require_text("the note", text, MAX_NOTE)?.trim())?;
            Ok(Reply::new(ReplyKind::Noted))
        })
    }

    /// The agent's honest way out. The iteration in hand stays as it is, for `resume`.
    pub fn block(&self, why: &str) -> Reply {
        self.drive(|_| {
            let why = require_text("--why", why, MAX_NOTE)?;
            self.update(|state, now| {
                state
                    .require_running()
                    .map(|()| state.end(Outcome::Blocked, why, now))
            })?;
            Ok(Reply::new(ReplyKind::status(&self.load()?)).with(Exit::Failed))
        })
    }

    /// A person ends the loop. A live supervisor first finishes the step in hand.
    pub fn stop(&self) -> Reply {
        self.answer(|| {
            if !matches!(self.caller, Caller::Human | Caller::Supervisor) {
                let saved = self.load()?;
                let why = "only a person can stop a loop, with `/loopgoal stop` or from a terminal; \
                           if you cannot go on, run `gate loop block --why \"...\"`";
                let refusal = Refusal::new(why, saved.state.next_step());
                return if saved.state.is_open() { Err(refusal.into()) } else { Ok(Reply::new(ReplyKind::status(&saved))) };
            }
            if let Some(aside) = store::set_aside_damaged(&self.repo)? {
                return Ok(Reply::new(ReplyKind::NoLoop).warn([format!("the damaged state is now {}", aside.display())]));
            }
            if store::load(&self.repo)?.is_none() {
                return Ok(Reply::new(ReplyKind::NoLoop));
            }
            // Nothing keeps a person from stopping a loop.
            let trouble = if self.caller == Caller::Human { self.recover(false).err() } else { None };
            let trouble = trouble.map(|error| format!("what the last `gate run` left is not cleared up: {error:#}"));
            let is_supervised = self.caller == Caller::Supervisor || self.require_unsupervised().is_err();
            self.apply(|state, now| match state.status {
                Status::Running if is_supervised && state.current.is_some() => state.stop_requested = true,
                _ => state.stop(now),
            })?;
            Ok(Reply::new(ReplyKind::status(&self.load()?)).warn(trouble))
        })
    }
}
