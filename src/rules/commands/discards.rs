//! Asks before a command destroys uncommitted work.

use crate::domain::discard::{Discard, Ownership, Target};
use crate::domain::rule;
use crate::domain::text::clipped;
use crate::domain::verdict::Finding;
use crate::domain::verdict::Severity::Ask;
use crate::rules::facts::Facts;

/// Each costs a few git processes. Any more are asked about unmeasured.
const MAX_MEASURED: usize = 32;

#[derive(Default)]
pub struct Measured {
    pub findings: Vec<Finding>,
    pub loses_work: bool,
    /// The session's own work from earlier turns that would go, in words.
    pub of_earlier_turns: Vec<String>,
}

pub fn measure(facts: &dyn Facts, discards: &[Discard]) -> Measured {
    let mut measured = Measured::default();
    let mut seen = Vec::new();
    for discard in discards {
        if seen.contains(&discard) {
            continue;
        }
        if seen.len() == MAX_MEASURED {
            let cause = "the command has too many discards";
            measured.findings.push(unmeasured(&discard.target, cause));
            break;
        }
        seen.push(discard);
        match facts.work_at_risk(discard) {
            Ok(None) => {}
            Ok(Some(loss)) => {
                measured.loses_work = true;
                match facts.ownership(discard) {
                    Ownership::ThisTurn => {}
                    Ownership::EarlierTurn => measured.of_earlier_turns.push(loss),
                    Ownership::Person => measured.findings.push(finding(&discard.target, &loss)),
                }
            }
            Err(cause) => measured.findings.push(unmeasured(&discard.target, &cause)),
        }
    }
    measured
}

/// A discard that could not be measured must not pass for one that loses nothing.
fn unmeasured(target: &Target, cause: &str) -> Finding {
    let cause = clipped(cause, 240);
    finding(
        target,
        &format!("work that gate could not measure ({cause})"),
    )
}

/// A discard that would destroy `loss`.
fn finding(target: &Target, loss: &str) -> Finding {
    let (subject, way_forward) = match target {
        Target::Changes { .. } => (
            "changes",
            "Commit the work or set it aside with `git stash`, then try again.",
        ),
        Target::Clean { .. } => (
            "untracked files",
            "Set them aside with `git stash -u` (`-a` if git ignores them), or `rm` the ones you made.",
        ),
        Target::Stashes(_) => (
            "stashes",
            "Leave the stash, or bring its work back with `git stash pop`.",
        ),
        Target::Branches(_) => (
            "branches",
            "Keep the branch, or merge it and use `git branch -d`.",
        ),
        Target::Worktrees(_) => (
            "worktrees",
            "Commit the work there, then remove the worktree without `--force`.",
        ),
        Target::Files(_) => (
            "folders",
            "Commit the work or set it aside with `git stash -u` (`-a` if git ignores it), then try again.",
        ),
    };
    Finding::new(
        Ask,
        rule::DISCARD_WORK,
        subject,
        format!("This would discard {loss}."),
        way_forward,
    )
}
