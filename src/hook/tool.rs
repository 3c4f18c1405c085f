//! A tool call, before it runs.

use super::paths::{Access, Paths};
use super::{Context, command, halt, launch, loops, refusal, workflow};
use crate::domain::event::Action;
use crate::domain::rule;
use crate::domain::verdict::{Exception, Finding, Severity, Verdict};
use crate::store::journal::Kind;

pub fn judge(cx: &Context<'_>, action: &Action) -> Verdict {
    if let Some(reason) = halt::reason(cx) {
        return Verdict::Halt(reason);
    }
    match action {
        Action::Launch(request) => launch::judge_request(cx, request),
        Action::Workflow(call) => workflow::judge(cx, call),
        Action::Edit(edits) => {
            let paths = Paths::new(cx);
            let findings = edits.iter().filter_map(|edit| paths.judge_edit(edit));
            refusal::settle(
                cx,
                Kind::Edit,
                findings.chain(loops::judge_edits(cx, edits)).collect(),
            )
        }
        Action::Read(file) => refusal::settle(
            cx,
            Kind::Read,
            Vec::from_iter(Paths::new(cx).judge(file, Access::Read)),
        ),
        Action::Shell(text) => command::judge(cx, text),
        Action::Schedule(prompt) => {
            refusal::settle(cx, Kind::Command, Vec::from_iter(judge_schedule(prompt)))
        }
        Action::Other => Verdict::Pass,
    }
}

/// A scheduled prompt arrives later as if a person had typed it.
fn judge_schedule(prompt: &str) -> Option<Finding> {
    let command = prompt.split_whitespace().next()?.to_lowercase();
    ["/gate:grant", "/gate:approve"]
        .contains(&command.as_str())
        .then(|| {
            let reason = format!("{command} is for a human to type, so it cannot be scheduled.");
            Finding::new(
                Severity::Deny,
                rule::HUMAN_ONLY,
                command,
                reason,
                "Ask the user to type it.",
            )
            .with(Exception::None)
        })
}
