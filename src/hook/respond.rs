//! The path of one event, from the facts to the reply.

use super::context::Context;
use super::{apply, continuations, costs, messages, spend};
use crate::domain::event::Event;
use crate::domain::verdict::Reply;
use crate::hosts::Host;
use crate::policy::InForce;
use crate::rules::decision::Decision;

/// `input` is the tool's input as it was sent.
pub fn respond(host: Host, event: &Event, input: &str) -> Reply {
    let policy = InForce::new(host, &event.cwd);
    let mut cx = Context::new(event, &policy, input);
    if continuations::is_repeat(&cx) {
        return Reply::default();
    }
    let (_, mut reply) = decide_and_apply(&mut cx);
    continuations::count(&cx, &mut reply);
    messages::deliver(&cx, &mut reply);
    spend::remember_transcripts(&cx);
    reply
}

pub(super) fn decide_and_apply(cx: &mut Context<'_>) -> (Decision, Reply) {
    let decision = costs::decide_and_pay(cx);
    let reply = apply::apply(cx, &decision);
    (decision, reply)
}
