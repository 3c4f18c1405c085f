//! The words of a refusal: what was stopped and why, the way forward, and how a person can permit it.

use crate::domain::event::{Event, Kind};
use crate::domain::journal::Outcome;
use crate::domain::text::{clipped, shell_word};
use crate::domain::tool_call::{Request, ToolCall};
use crate::domain::verdict::{Exception, Finding, Verdict};

const MAX_REASONS: usize = 4;

/// The text of a question or a denial. `approval` is the id under which the call waits for `gate approve`.
pub fn render(
    event: &Event,
    verdict: &Verdict,
    findings: &[Finding],
    approval: Option<&str>,
) -> String {
    let mut text = summary(findings);
    if *verdict == Verdict::Deny
        && let Some(commands) = how_to_permit(event, findings, approval)
    {
        text.push('\n');
        text.push_str(&commands);
    }
    if *verdict == Verdict::Ask
        && let Some(id) = approval
    {
        text.push_str(&format!(
            "\nTo be asked no more about this command, the user can run: gate approve {id} --always"
        ));
    }
    text
}

/// The reasons, and the way forward from the first.
pub fn summary(findings: &[Finding]) -> String {
    let Some((first, others)) = findings.split_first() else {
        return String::new();
    };
    let mut lines = vec![format!("gate ({}): {}", first.rule.id, first.reason)];
    for finding in others.iter().take(MAX_REASONS - 1) {
        lines.push(finding.reason.clone());
    }
    if findings.len() > MAX_REASONS {
        lines.push(format!("And {} more.", findings.len() - MAX_REASONS));
    }
    lines.push(first.way_forward.clone());
    lines.join("\n")
}

pub(super) fn can_be_permitted(findings: &[Finding]) -> bool {
    findings
        .iter()
        .all(|finding| finding.exception != Exception::None)
}

/// How the journal records a refusal for this finding.
pub(super) fn outcome(finding: &Finding) -> Outcome {
    if finding.rule.is_budget() {
        Outcome::Capped
    } else {
        Outcome::Denied
    }
}

/// The call as the person who approves it reads it.
pub(super) fn describe_call(event: &Event, findings: &[Finding]) -> String {
    let subjects: Vec<&str> = findings
        .iter()
        .map(|finding| finding.subject.as_str())
        .collect();
    let subjects = subjects.join(", ");
    let Kind::Tool(call) = &event.kind else {
        return subjects;
    };
    match call {
        ToolCall::Shell(command) => clipped(command, 2000),
        ToolCall::Edit(_) => format!("edit {subjects}"),
        ToolCall::Read(_) | ToolCall::Search { .. } => format!("read {subjects}"),
        ToolCall::Mcp(call) => {
            let what = call.command.as_ref().unwrap_or(&subjects);
            format!("{}: {what}", call.tool)
        }
        ToolCall::Launch(Request::Agent {
            model: Some(model), ..
        }) => format!("launch {subjects} on {model}"),
        _ => format!("launch {subjects}"),
    }
}

fn how_to_permit(event: &Event, findings: &[Finding], approval: Option<&str>) -> Option<String> {
    if !can_be_permitted(findings) {
        return None;
    }
    let mut commands = Vec::new();
    let mut chat_command = "/gate:grant";
    commands.extend(grant_command(event, findings));
    if let Some(id) = approval {
        commands.push(format!("gate approve {id}"));
        chat_command = "/gate:approve";
    }
    let which = match commands.len() {
        0 => return None,
        1 => "this",
        _ => "either of these",
    };
    let mut text = format!("Only the user can permit it, by running {which} in their own terminal");
    if event.can.chat_commands {
        text.push_str(&format!(" (or in this chat, as {chat_command})"));
    }
    Some(format!("{text}:\n  {}", commands.join("\n  ")))
}

/// `None` unless one grant covers every finding.
fn grant_command(event: &Event, findings: &[Finding]) -> Option<String> {
    let subject = findings.first()?.grantable()?;
    for finding in findings {
        if finding.grantable() != Some(subject) {
            return None;
        }
    }
    let mut command = format!(
        "gate grant {} --uses 1 --ttl 15m",
        subject.grant_arguments()
    );
    if !event.session.is_empty() {
        command.push_str(&format!(" --session {}", shell_word(&event.session)));
    }
    Some(command)
}
