//! The two ways in which a person lets a refused call through: an approval of that exact call, or a grant.

use super::Context;
use crate::domain::event::{Action, Kind, Request};
use crate::domain::grant::Call;
use crate::domain::text::clipped;
use crate::domain::verdict::{Exception, Finding, Subject};
use crate::store::approvals::Key;
use crate::store::{grants, permits};

pub struct Admission {
    pub id: String,
    /// How many of a workflow's agents it covers.
    pub agents: u64,
}

/// Spends what lifts all of the findings, if anything does.
pub fn admit(cx: &Context<'_>, findings: &[Finding]) -> Option<Admission> {
    cx.findings.borrow_mut().extend_from_slice(findings);
    if findings
        .iter()
        .any(|finding| finding.exception == Exception::None)
    {
        return None;
    }
    let subjects: Vec<&Subject> = findings.iter().filter_map(Finding::grantable).collect();
    let by_grants = || by_grants(cx, &subjects, cx.call());
    let admission =
        by_approval(cx).or_else(|| (subjects.len() == findings.len()).then(by_grants)?)?;
    for subject in subjects.iter().filter(|_| !cx.dry_run) {
        if let Subject::Edit { file, .. } = subject {
            permits::record(file);
        }
    }
    cx.admitted_by.replace(Some(admission.id.clone()));
    Some(admission)
}

fn by_approval(cx: &Context<'_>) -> Option<Admission> {
    let key = approval_key(cx)?;
    // A call that is known only by its content cannot be told from its repeat, and an approval admits no repeat.
    let spend = || key.spend(cx.call().filter(|call| call.seen.is_none()));
    let is_in_hand = cx.admitted_by.borrow().as_deref() == Some(key.id());
    (is_in_hand
        || if cx.dry_run {
            key.is_approved()
        } else {
            spend()
        })
    .then(|| Admission {
        id: key.id().to_owned(),
        agents: u64::MAX,
    })
}

/// Spends a use for one of several launches that share a call, such as a workflow's agents.
pub fn admit_part(cx: &Context<'_>, finding: &Finding, part: &Call) -> Option<Admission> {
    by_approval(cx).or_else(|| by_grants(cx, &[finding.grantable()?], Some(part)))
}

fn by_grants(cx: &Context<'_>, subjects: &[&Subject], call: Option<&Call>) -> Option<Admission> {
    let take = if cx.dry_run {
        grants::covering
    } else {
        grants::spend
    };
    let spent = take(subjects, &cx.event.session, call)
        .inspect_err(|error| cx.warn(format!("gate: {error:#}")));
    let grant = spent.ok()??.into_iter().next()?;
    Some(Admission {
        id: grant.id,
        agents: grant.agents.unwrap_or(u64::MAX),
    })
}

pub fn approval_key(cx: &Context<'_>) -> Option<Key> {
    let Kind::Tool(action) = &cx.event.kind else {
        return None;
    };
    Some(Key::new(&action.identity(), &cx.event.cwd))
}

/// The call as the person who approves it reads it.
pub fn describe(cx: &Context<'_>, findings: &[Finding]) -> String {
    let subjects = || {
        findings
            .iter()
            .map(|finding| finding.subject.as_str())
            .collect::<Vec<_>>()
            .join(", ")
    };
    match &cx.event.kind {
        Kind::Tool(Action::Shell(command)) => clipped(command, 2000),
        Kind::Tool(Action::Edit(_)) => format!("edit {}", subjects()),
        Kind::Tool(Action::Read(_)) => format!("read {}", subjects()),
        Kind::Tool(Action::Launch(Request::Agent {
            model: Some(model), ..
        })) => {
            format!("launch {} on {model}", subjects())
        }
        _ => format!("launch {}", subjects()),
    }
}
