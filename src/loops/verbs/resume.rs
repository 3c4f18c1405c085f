//! `resume`: reconciles the loop with git and sets it running.

use super::start_request::{Purpose, StartRequest, initial_owner};
use crate::loops::context::Context;
use crate::loops::engine::Engine;
use crate::loops::reply::{Reply, ReplyKind};
use crate::loops::state::command::LoopOptions;
use crate::loops::state::{Caller, Status};

impl Engine {
    /// Of the options, only the limits, `adopt` and `allow_test_changes` count.
    pub fn resume(&self, options: LoopOptions, session: Option<&str>) -> Reply {
        self.answer(|| {
            self.load()?;
            let request = StartRequest::new(self, Purpose::Resume, options, session)?;
            let by_person = request.is_by_person();
            let by_supervisor = self.caller == Caller::Supervisor;
            if by_person && !by_supervisor {
                self.recover(true)?;
            }

            let _turn = self.take_turn()?;
            let state = self.load()?.state;
            // A prompt that may not be a person's can still take over a loop that is not running.
            let takes_over = request.typed.is_some() && state.status != Status::Running;
            if !by_person && !takes_over {
                state.admit(&self.caller)?;
            }
            self.require_unsupervised()?;
            state.require_resumable(by_person)?;
            let limits = request.limits(state.terms.limits)?;
            let adopted = request.adopted_paths(self)?;
            let allows_test_changes = request.allows_test_changes()?;
            self.reconcile()?;
            self.record_external_changes(&self.load()?.state)?;

            self.update(|state, now| {
                let was_running = state.status == Status::Running;
                state.terms.limits = limits;
                state.terms.allow_test_changes |= allows_test_changes;
                if by_person {
                    state.shared_limits = Some(limits);
                }
                state.resume(by_person, now)?;
                state.adopted.extend(adopted);
                state.park_users_targets(now);
                if by_supervisor || state.is_supervised() {
                    state.owner = initial_owner(&self.caller);
                }
                state.claimable = !by_supervisor && (state.claimable || !was_running);
                request.assign_owner(state);
                Ok(())
            })?;
            request.mark_used(&self.repo);
            let context = Context::of(&self.repo, &self.load()?.state);
            Ok(Reply::new(ReplyKind::Resumed(context)))
        })
    }
}
