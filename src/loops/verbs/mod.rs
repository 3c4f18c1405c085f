//! The verbs of `gate loop`. Each is a method of [`Engine`] that prints nothing and returns a
//! [`Reply`].

mod commit;
mod control;
mod finish;
mod input;
mod queue;
mod resume;
mod start;
mod start_request;

use anyhow::Result;

use super::engine::Engine;
use super::live::LiveRun;
use super::reply::{Reply, ReplyKind};
use super::store::{self, Saved};

impl Engine {
    /// Runs a verb on the caller's own loop, alone, after finishing what a killed one left.
    pub(super) fn drive(&self, verb: impl FnOnce(Saved) -> Result<Reply>) -> Reply {
        self.answer(|| {
            self.load()?.state.admit(&self.caller)?;
            let _turn = self.take_turn()?;
            self.reconcile()?;
            verb(self.load()?)
        })
    }

    /// Completes a verb's reply with the state that it left, or turns its error into a reply.
    pub(super) fn answer(&self, verb: impl FnOnce() -> Result<Reply>) -> Reply {
        let mut reply = match verb() {
            Ok(reply) => reply,
            Err(error) => Reply::of_error(&error),
        };
        if let ReplyKind::Status(report) = &mut reply.kind {
            report.run = LiveRun::current(&self.repo).map(Box::new);
        }
        if let Ok(Some(saved)) = store::load(&self.repo) {
            reply.describe(&saved.state, &self.caller);
        }
        reply
    }
}
