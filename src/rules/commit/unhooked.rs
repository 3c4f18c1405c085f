//! A `git commit` or `git push` that gate's git hooks will not see is judged at the tool call.

use std::path::Path;

use super::Violation;
use crate::analysis::shell::{GitStep, StepKind};
use crate::domain::event::Kind;
use crate::domain::rule;
use crate::domain::text::clipped;
use crate::domain::tool_call::ToolCall;
use crate::domain::verdict::{Exception, Finding, Severity};
use crate::rules::decision::Action;
use crate::rules::judge::Judge;
use crate::rules::turn::check_command;

/// The objections to the event's command. Any other command than a commit or a push costs nothing here.
pub fn judge(judge: &mut Judge<'_>) -> Vec<Finding> {
    let command = match &judge.event.kind {
        Kind::Tool(ToolCall::Shell(command)) => Some(command),
        Kind::Tool(ToolCall::Mcp(call)) => call.command.as_ref(),
        _ => None,
    };
    let Some(command) = command else {
        return Vec::new();
    };
    let analysis = judge.facts.analyse(command);
    let is_staging = |step: &GitStep| matches!(step.kind, StepKind::Stage(..));
    // A loop refuses both commands anyway.
    if analysis.git_steps.iter().all(is_staging) || judge.facts.running_loop().is_some() {
        return Vec::new();
    }
    let mut objections = Vec::new();
    for finding in judge.facts.unhooked_commits(&analysis) {
        if finding.severity == Severity::Warn {
            let warning = format!("gate: warning: {}", finding.reason);
            judge.act_if_allowed(Action::TellAgent(warning));
        } else {
            objections.push(finding);
        }
    }
    judge.act(Action::RecordUnhookedCommits);
    objections
}

/// A violation names its own way to permit it. Approving the command's text would admit any other diff too.
pub fn finding(violation: &Violation) -> Finding {
    let mut reason = violation.message.clone();
    let mut way_forward = violation.way_forward.clone();
    if let Some(commit) = &violation.commit {
        reason = format!("In commit {commit:.10}: {reason}");
    } else if violation.rule.is_about_path() {
        way_forward.push_str(
            " Name the other files in `git add`, and unstage this one with `git restore --staged`.",
        );
    }
    let severity = if violation.blocks {
        Severity::Deny
    } else {
        Severity::Warn
    };
    let subject = violation.file.as_deref().unwrap_or(Path::new("commit"));
    let subject = clipped(&subject.to_string_lossy(), 200);
    Finding::new(severity, violation.rule, subject, reason, way_forward).with(Exception::None)
}

/// `verb` is `commit` or `push`.
pub fn not_checked(names: Vec<&str>, all_checks: usize, verb: &str) -> Finding {
    let reason = format!(
        "No git hook will check this {verb}, and these checks have not passed on its files: {}.",
        clipped(&names.join(", "), 300)
    );
    let command = check_command(names, all_checks);
    let way_forward = format!(
        "Run `{command}` first and fix what it reports, or run `{command} && git {verb} ...`."
    );
    unchecked(&format!("git {verb}"), &reason, &way_forward)
}

pub fn unseen_write(file: &Path) -> Finding {
    let name = clipped(&file.to_string_lossy(), 200);
    let reason = format!(
        "This writes {name} and commits it, so gate cannot see what the commit would hold."
    );
    let way_forward = "Change the files in one command, and commit them in the next.";
    unchecked(&name, &reason, way_forward)
}

pub fn unreadable(cause: &str) -> Finding {
    let reason = format!(
        "gate cannot tell what this would commit or push: {}.",
        clipped(cause, 600).trim_end_matches('.')
    );
    let way_forward = "Run each git command on its own. If that does not help, tell the user.";
    unchecked("git", &reason, way_forward)
}

fn unchecked(subject: &str, reason: &str, way_forward: &str) -> Finding {
    Finding::new(
        Severity::Deny,
        rule::UNCHECKED_CONTENT,
        subject,
        reason,
        way_forward,
    )
}
