//! Turns findings into a verdict. A refusal teaches: what was stopped and why, the way forward, and how to permit it.

use std::time::Duration;

use super::{Context, exceptions};
use crate::domain::text::shell_word;
use crate::domain::verdict::{Exception, Finding, Severity, Verdict};
use crate::hosts::Host;
use crate::store::activity;
use crate::store::approvals::Key;
use crate::store::journal::{Entry, Kind, Outcome};
use crate::sys::desktop::Urgency;

/// How long a refused call waits for `gate approve`.
const PATIENCE: Duration = Duration::from_secs(12 * 3600);

const MOST_REASONS: usize = 4;

/// The verdict on an edit, a read or a command: silence if nothing was found or a person has permitted it.
pub fn settle(cx: &Context<'_>, kind: Kind, mut findings: Vec<Finding>) -> Verdict {
    findings.retain(|finding| cx.config().is_on(finding.rule));
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    findings.dedup();
    let Some(first) = findings.first() else {
        return Verdict::Pass;
    };
    let entry = Entry {
        rule: Some(first.rule.id.into()),
        ..cx.entry(kind, Outcome::Granted, &first.subject)
    };
    let Some(admission) = exceptions::admit(cx, &findings) else {
        return refuse(cx, &findings, entry);
    };
    if cx.is_first_to("admit") {
        Entry {
            grant: Some(admission.id),
            ..entry
        }
        .record();
    }
    Verdict::Pass
}

/// Refuses the call, or asks about it, and records that as `entry`. The strictest finding comes first.
pub fn refuse(cx: &Context<'_>, findings: &[Finding], entry: Entry) -> Verdict {
    let Some(first) = findings.first() else {
        return Verdict::Pass;
    };
    let asks = first.severity == Severity::Ask && cx.event.can_ask;
    let mut lines: Vec<String> = findings
        .iter()
        .take(MOST_REASONS)
        .map(|finding| finding.reason.clone())
        .collect();
    lines[0] = format!("gate ({}): {}", first.rule.id, first.reason);
    if findings.len() > MOST_REASONS {
        lines.push(format!("And {} more.", findings.len() - MOST_REASONS));
    }
    lines.push(first.way_forward.clone());
    if !asks {
        lines.extend(how_to_permit(cx, findings));
    }
    if cx.is_first_to(&format!("refuse {}", first.subject)) {
        let outcome = if asks {
            Outcome::Asked
        } else {
            refused_outcome(first)
        };
        let is_heavy_launch =
            outcome == Outcome::Denied && matches!(entry.kind, Kind::Launch | Kind::Workflow);
        Entry {
            outcome,
            rule: Some(first.rule.id.into()),
            ..entry
        }
        .record();
        if !asks {
            activity::denial().set();
            let throttle = Some(first.rule.id).filter(|_| !is_heavy_launch);
            cx.notify(
                Urgency::Critical,
                throttle,
                &format!("gate blocked {}", first.subject),
                &first.reason,
            );
        }
    }
    if asks {
        Verdict::Ask(lines.join("\n"))
    } else {
        Verdict::Deny(lines.join("\n"))
    }
}

pub fn refused_outcome(finding: &Finding) -> Outcome {
    if finding.rule.is_budget() {
        Outcome::Capped
    } else {
        Outcome::Denied
    }
}

/// The exact commands for a person who wants to permit the call.
fn how_to_permit(cx: &Context<'_>, findings: &[Finding]) -> Option<String> {
    if findings
        .iter()
        .any(|finding| finding.exception == Exception::None)
    {
        return None;
    }
    let is_waiting = |key: &Key| {
        !cx.dry_run
            && key
                .request(&exceptions::describe(cx, findings), PATIENCE)
                .is_ok()
    };
    let approve = exceptions::approval_key(cx)
        .filter(is_waiting)
        .map(|key| format!("gate approve {}", key.id()));
    let only = Some(findings).filter(|findings| {
        findings
            .iter()
            .all(|other| other.exception == findings[0].exception)
    });
    let grant = only
        .and_then(|findings| findings.first()?.grantable())
        .map(|subject| {
            let session = Some(&cx.event.session).filter(|id| !id.is_empty());
            let session = session
                .map(|id| format!(" --session {}", shell_word(id)))
                .unwrap_or_default();
            format!(
                "gate grant {} --uses 1 --ttl 15m{session}",
                subject.grant_arguments()
            )
        });
    let commands: Vec<String> = grant.into_iter().chain(approve).collect();
    let verb = commands.last()?.split(' ').nth(1)?;
    let in_chat = if cx.event.host == Host::Claude {
        format!(" (or in this chat, as /gate:{verb})")
    } else {
        String::new()
    };
    let which = if commands.len() > 1 {
        "either of these"
    } else {
        "this"
    };
    Some(format!(
        "Only the user can permit it, by running {which} in their own terminal{in_chat}:\n  {}",
        commands.join("\n  ")
    ))
}
