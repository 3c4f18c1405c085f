//! A workflow call, before its script runs.

use super::plan::Plan;
use super::{downgrade, objections};
use crate::domain::journal::{Kind, Outcome, Record};
use crate::domain::tool_call::Workflow;
use crate::domain::verdict::Finding;
use crate::rules::budget::Cap;
use crate::rules::decision::{Action, Notification};
use crate::rules::judge::{Admission, Judge};
use crate::rules::launch::OnHeavy;

/// How a workflow goes ahead.
enum Admitted {
    Freely,
    Allowlisted,
    /// It is heavy, and the user only wants to be told.
    Reported {
        reason: String,
    },
    Granted(Admission),
    Downgraded,
}

pub fn judge(judge: &mut Judge<'_>, call: &Workflow) {
    let plan = Plan::of(judge.facts, &judge.event.cwd, call);
    let is_listed = judge.policy.launches().allows(&subject(&plan));
    if is_listed && plan.owns_its_name(judge.facts, call) {
        start(judge, &plan, Admitted::Allowlisted);
    } else if let Some(admitted) = admit(judge, &plan) {
        start(judge, &plan, admitted);
    }
}

/// `None` if the workflow is refused.
fn admit(judge: &mut Judge<'_>, plan: &Plan) -> Option<Admitted> {
    let policy = judge.policy.launches();
    let mut tokens_used = 0;
    if policy.budget.tokens != Cap::Unlimited {
        tokens_used = judge.ledger().tokens;
    }
    let too_many = judge.first_that_counts(objections::to_size(policy, plan, tokens_used));
    let mut too_heavy = judge.first_that_counts(objections::to_models(policy, plan));

    let mut admitted = Admitted::Freely;
    if policy.on_heavy == OnHeavy::Notify
        && let Some(finding) = too_heavy.take()
    {
        admitted = Admitted::Reported {
            reason: finding.reason,
        };
    }
    let is_too_heavy = too_heavy.is_some();
    let mut findings: Vec<Finding> = too_heavy.into_iter().chain(too_many).collect();
    if findings.is_empty() {
        return Some(admitted);
    }
    if let Some(admission) = judge.admit(&findings, None) {
        return Some(Admitted::Granted(admission));
    }
    if is_too_heavy && let Some(verdict) = downgrade::verdict(judge, plan) {
        judge.lift(findings.remove(0));
        if findings.is_empty() {
            judge.rule(verdict);
            return Some(Admitted::Downgraded);
        }
    }
    judge.refuse(findings, record(plan, Outcome::Denied));
    None
}

/// Enters the run in the ledger, where its agents will be counted.
fn start(judge: &mut Judge<'_>, plan: &Plan, admitted: Admitted) {
    let run_key = judge.event.call.clone().unwrap_or_default();
    let mut ledger = judge.ledger();
    // A run with no key holds agents whose script gate never saw.
    ledger.runs.retain(|run| !run.call.is_empty());
    let run = ledger.run_of(&run_key);
    run.name = plan.name.clone();
    run.allowlisted = matches!(admitted, Admitted::Allowlisted);
    run.covered = match &admitted {
        Admitted::Granted(admission) => Some(admission.agents),
        _ => None,
    };
    judge.save_ledger_if_allowed(ledger);

    let subject = subject(plan);
    let mut record = record(plan, Outcome::Allowed);
    let notification = match admitted {
        Admitted::Freely => None,
        Admitted::Allowlisted => Some(Notification::normal("gate: allowlisted workflow", subject)),
        Admitted::Reported { reason } => {
            Some(Notification::urgent("gate: heavy workflow running", reason))
        }
        Admitted::Granted(admission) => {
            record.outcome = Outcome::Granted;
            record.grant = Some(admission.id);
            Some(Notification::normal("gate: workflow granted", subject))
        }
        Admitted::Downgraded => {
            let light = &judge.policy.launches().downgrade_to;
            let words = format!("gate downgraded the heavy agents of {subject} to {light}.");
            record.outcome = Outcome::Downgraded;
            judge.act_if_allowed(Action::TellAgent(words.clone()));
            judge.act_if_allowed(Action::TellUser(words.clone()));
            Some(Notification::normal(
                "gate: heavy workflow downgraded",
                words,
            ))
        }
    };
    let mut actions = vec![Action::StartWorkflow(run_key), Action::Journal(record)];
    actions.extend(notification.map(Action::Notify));
    let key = "admit".to_owned();
    judge.act_if_allowed(Action::OncePerCall { key, actions });
}

fn subject(plan: &Plan) -> String {
    format!("workflow:{}", plan.name)
}

fn record(plan: &Plan, outcome: Outcome) -> Record {
    let mut record = Record::new(Kind::Workflow, outcome, &subject(plan));
    record.workflow = Some(plan.name.clone());
    record.model = plan.session_model.clone();
    record
}
