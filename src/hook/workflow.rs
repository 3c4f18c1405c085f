//! A Workflow call, before its script runs.

use super::plan::{Planned, plan};
use super::{Context, exceptions, launch, refusal};
use crate::domain::event::Workflow;
use crate::domain::verdict::Verdict;
use crate::hosts::claude;
use crate::rules::launch::OnHeavy;
use crate::store::activity::Busy;
use crate::store::journal::{Entry, Kind, Outcome};
use crate::sys::desktop::Urgency;

pub fn judge(cx: &Context<'_>, call: &Workflow) -> Verdict {
    let (policy, planned) = (cx.launch_policy(), plan(cx, call));
    let (plan, subject) = (&planned.plan, format!("workflow:{}", planned.plan.name));
    let allowlisted = planned.allowlisted;
    let too_heavy = policy.judge_models(plan).filter(|_| !allowlisted);
    let tokens = policy
        .budget
        .tokens
        .most()
        .map_or(0, |_| cx.session().ledger().tokens);
    let too_many = policy.judge_size(plan, tokens).filter(|_| !allowlisted);
    let reported = too_heavy
        .clone()
        .filter(|_| policy.on_heavy == OnHeavy::Notify);
    let too_heavy = too_heavy.filter(|_| reported.is_none());

    let findings: Vec<_> = too_heavy.iter().chain(&too_many).cloned().collect();
    let admission = if findings.is_empty() {
        None
    } else {
        exceptions::admit(cx, &findings)
    };
    let downgrade = too_heavy
        .as_ref()
        .filter(|_| admission.is_none())
        .and_then(|_| downgrade(cx, &planned));
    let mut entry = Entry {
        workflow: Some(plan.name.clone()),
        model: plan.session_model.clone(),
        ..cx.entry(Kind::Workflow, Outcome::Allowed, &subject)
    };
    let standing = &findings[usize::from(downgrade.is_some())..];
    if admission.is_none() && !standing.is_empty() {
        return refusal::refuse(cx, standing, entry);
    }

    let key = cx.event.call.as_deref().unwrap_or_default();
    launch::with_ledger(cx, |ledger| {
        ledger.runs.retain(|run| !run.call.is_empty());
        let at = ledger.run_of(key);
        let run = &mut ledger.runs[at];
        (run.name, run.allowlisted) = (plan.name.clone(), allowlisted);
        run.covered = admission.as_ref().map(|admission| admission.agents);
    });
    let downgraded = format!(
        "gate downgraded the heavy agents of {subject} to {}.",
        policy.downgrade_to
    );
    if downgrade.is_some() {
        cx.tell_agent(downgraded.clone());
        cx.tell_user(downgraded.clone());
    }
    if cx.is_first_to("admit") {
        Busy::Workflow.mark(&cx.event.session, key).set();
        let notify = |urgency, title: &str, body: &str| {
            cx.notify(urgency, None, &format!("gate: {title}"), body)
        };
        if let Some(admission) = admission {
            (entry.outcome, entry.grant) = (Outcome::Granted, Some(admission.id));
            notify(Urgency::Normal, "workflow granted", &subject);
        } else if downgrade.is_some() {
            entry.outcome = Outcome::Downgraded;
            notify(Urgency::Normal, "heavy workflow downgraded", &downgraded);
        } else if allowlisted {
            notify(Urgency::Normal, "allowlisted workflow", &subject);
        } else if let Some(finding) = reported {
            notify(Urgency::Critical, "heavy workflow running", &finding.reason);
        }
        entry.record();
    }
    downgrade.unwrap_or_default()
}

/// How to make the run light: by a new script that is provably so, or else by leaving each agent to the module.
fn downgrade(cx: &Context<'_>, planned: &Planned) -> Option<Verdict> {
    let policy = cx.launch_policy();
    let is_light = |script: &String| {
        let rewritten = plan(
            cx,
            &Workflow {
                script: Some(script.clone()),
                ..Workflow::default()
            },
        )
        .plan;
        rewritten.unreadable.is_empty() && policy.judge_models(&rewritten).is_none()
    };
    let rewritten = planned
        .script
        .as_ref()
        .and_then(|script| policy.downgraded_script(&planned.plan, script));
    let by_module = policy.on_heavy == OnHeavy::Downgrade && claude::has_module(cx.event);
    rewritten
        .filter(is_light)
        .map(Verdict::Rewrite)
        .or(by_module.then_some(Verdict::Pass))
}
