//! What follows when gate refuses a stop. Some hosts send the reason back as if it were a prompt, and some end the turn
//! after a few refusals, whatever the hook says.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::context::Context;
use super::messages;
use crate::domain::event::{Event, Kind};
use crate::domain::text::printable;
use crate::domain::verdict::{Reply, Verdict};
use crate::loops;
use crate::store::document::{self, Document};

/// The stops that were refused in a row.
#[derive(Default, Serialize, Deserialize)]
struct Refusals {
    count: u32,
    last_reason: String,
}

impl Document for Refusals {
    const VERSION: u32 = 1;
}

/// Whether the event is no news: gate's own reason coming back, or a stop that another hook line has answered.
pub fn is_repeat(cx: &Context<'_>) -> bool {
    match &cx.event.kind {
        Kind::Prompt { text, .. } => match document::load::<Refusals>(&file(cx)) {
            Ok(Some(refusals)) => text.contains(&refusals.last_reason),
            Ok(None) | Err(_) => false,
        },
        Kind::Stop { .. } => cx.event.call.is_some() && !messages::is_first_hook_to(cx, "stop"),
        _ => false,
    }
}

/// Counts a refused stop. In place of one that the host would ignore, it pauses the loop and says so.
pub fn count(cx: &Context<'_>, reply: &mut Reply) {
    let is_stop = matches!(cx.event.kind, Kind::Stop { .. });
    if cx.event.agent.is_some() || !(is_stop || matches!(cx.event.kind, Kind::Prompt { .. })) {
        return;
    }
    let file = file(cx);
    if is_stop && reply.verdict == Verdict::Deny {
        let mut refusals: Refusals = document::load_or_default(&file);
        if Some(refusals.count) != cx.event.can.max_continuations {
            refusals.count += 1;
            refusals.last_reason = printable(reply.reason.trim()).to_string();
            // Without the count, the loop is paused only when the session ends.
            let _ = document::save(&file, &refusals);
            return;
        }
        let_go(cx, refusals.count, reply);
    }
    let _ = std::fs::remove_file(file);
}

fn let_go(cx: &Context<'_>, count: u32, reply: &mut Reply) {
    reply.verdict = Verdict::Pass;
    let reason = std::mem::take(&mut reply.reason);
    let title = cx.host.title;
    let cause = format!("gate: {title} lets a hook keep a turn going only {count} times");
    if cx.session_loop().is_none() {
        reply
            .for_user
            .push(format!("{cause}, so this stands:\n{reason}"));
        return;
    }
    let interrupt = Event {
        kind: Kind::Interrupt,
        ..cx.event.clone()
    };
    match loops::hooks::handle(&interrupt, cx.policy, reply) {
        Ok(()) => reply.for_user.push(format!(
            "{cause}, so the loop is paused. Type /loopgoal to go on."
        )),
        Err(error) => cx.warn_about_loop(&error),
    }
}

fn file(cx: &Context<'_>) -> PathBuf {
    cx.session().file("refused-stops.json")
}
