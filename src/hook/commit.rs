//! The `PreCommit` event: the commit gate, for a caller that speaks the hook protocol.
//!
//! This is the only event that runs a repository's commands. No host sends it, so opening a repository never does.

use super::Context;
use crate::checks::Options;
use crate::checks::gates::commit::{self, Moment};
use crate::domain::exit::Exit;
use crate::domain::text;
use crate::domain::verdict::Verdict;

pub fn judge(cx: &Context<'_>) -> Verdict {
    let Some(repo) = cx.repo().filter(|_| !cx.dry_run) else {
        return Verdict::Pass;
    };
    let judgement = match commit::ask(repo, Moment::PreCommit, Options::default()) {
        Ok(judgement) => judgement,
        Err(error) => {
            return Verdict::Deny(text::printable(&format!("gate: {error:#}")).into_owned());
        }
    };
    let failures = judgement
        .report
        .outcomes
        .iter()
        .filter(|outcome| outcome.status.is_failure());
    let lines = failures
        .map(|outcome| format!("gate: {outcome}"))
        .chain(judgement.paragraphs());
    if judgement.exit() != Exit::Fine {
        return Verdict::Deny(lines.collect::<Vec<_>>().join("\n"));
    }
    lines.for_each(|line| cx.tell_user(line));
    Verdict::Pass
}
