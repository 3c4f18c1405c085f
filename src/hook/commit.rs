//! The `PreCommit` event: the commit gate, for a caller that speaks the hook protocol.
//!
//! This is the only event that runs a repository's commands. No host sends it, so opening a repository never does.

use super::context::Context;
use crate::checks::Options;
use crate::checks::gates::commit::{self, Moment};
use crate::domain::exit::Exit;
use crate::domain::verdict::Reply;

pub fn run_gate(cx: &Context<'_>, reply: &mut Reply) {
    let Some(repo) = cx.policy.repo() else {
        return;
    };
    let judgement = match commit::ask(repo, Moment::PreCommit, Options::default()) {
        Ok(judgement) => judgement,
        Err(error) => {
            reply.deny(format!("gate: {error:#}"));
            return;
        }
    };
    let mut lines = Vec::new();
    for result in &judgement.report.outcomes {
        if result.status.is_failure() {
            lines.push(format!("gate: {result}"));
        }
    }
    lines.extend(judgement.paragraphs());
    if judgement.exit() == Exit::Fine {
        reply.for_user.extend(lines);
    } else {
        reply.deny(lines.join("\n"));
    }
}
