//! A running workflow: each agent is judged as it starts, and a run that reaches a cap pauses or ends partial.
//!
//! The module asks before an agent exists. For a client without it, see `halt`.

use super::launch::{self, Outcome};
use super::{Context, exceptions, refusal};
use crate::domain::event::Spawn;
use crate::domain::grant::Call;
use crate::domain::ledger::{Answer, Ledger, Run};
use crate::domain::model::Origin;
use crate::domain::text::counted;
use crate::domain::verdict::{Exception, Finding, Subject, Verdict};
use crate::hosts::Child;
use crate::rules::launch::{Decision, Launch, NO_DETOUR};
use crate::rules::workflow::batch;
use crate::store::activity;
use crate::store::journal::Entry;
use crate::sys::desktop::Urgency;

const STOP: &str = "Stop here";
const ANOTHER_BATCH: &str = "Run another batch";
const GO_LIGHT: &str = "Go on with";

pub fn judge_spawn(cx: &Context<'_>, spawn: &Spawn) -> Verdict {
    let agent_type = Some(spawn.agent_type.as_str()).filter(|name| !name.is_empty());
    let child = Child {
        agent_type,
        model: spawn.model.as_deref(),
        tier: None,
        in_workflow: spawn.workflow.is_some(),
    };
    let mut launch = launch::resolve(cx, child);
    let Some((id, number)) = &spawn.workflow else {
        // A resumed agent's pin was judged when it first started.
        if let Some(model) = launch.model.as_mut().filter(|_| spawn.resumed) {
            model.origin = Origin::Inherited;
        }
        return launch::judge(cx, &[launch]);
    };
    let key = cx.event.call.as_deref().unwrap_or(id);
    let call = Call {
        key: format!("{key} {id} {number}"),
        seen: None,
    };
    let step = launch::with_ledger(cx, |ledger| {
        let at = ledger.run_of(key);
        let run = &mut ledger.runs[at];
        run.id.get_or_insert_with(|| id.clone());
        run.by_module = true;
        if let Some((_, choice)) = spawn
            .answer
            .as_ref()
            .filter(|(round, _)| *round == run.round)
        {
            run.round += 1;
            run.answer = Some(answer(
                choice,
                run.started + batch(cx.launch_policy().budget.workflow_agents),
            ));
        }
        admit(cx, ledger, at, &mut launch, call.clone())
    });
    conclude(cx, &launch, step)
}

fn answer(choice: &str, batch_end: u64) -> Answer {
    match choice {
        ANOTHER_BATCH => Answer::Until(batch_end),
        light if light.starts_with(GO_LIGHT) => Answer::Light,
        _ => Answer::Stop,
    }
}

pub enum Step {
    Decided(Outcome),
    Pause(Verdict),
}

/// Decides about one agent of the run at `at`, and counts it.
pub fn admit(
    cx: &Context<'_>,
    ledger: &mut Ledger,
    at: usize,
    launch: &mut Launch,
    call: Call,
) -> Step {
    launch.subject = format!("workflow:{}", ledger.runs[at].name);
    launch.allowlisted = ledger.runs[at].allowlisted;
    if let Some(seen) = launch::seen(cx, ledger, launch, Some(&call)) {
        return Step::Decided(seen);
    }
    let spent = launch::spent(cx, ledger, ledger.runs[at].started);
    let run = &mut ledger.runs[at];
    let decision = cx.launch_policy().decide_in_run(launch, spent, run);
    let outcome = match decision {
        Decision::Run if run.covered.is_some_and(|agents| run.started < agents) => {
            Outcome::Granted(None)
        }
        Decision::Run => Outcome::Allowed,
        Decision::Downgrade(_) => Outcome::Downgraded,
        Decision::Refuse(finding) => match by_exception(cx, run, &finding, &call) {
            Some(grant) => Outcome::Granted(Some(grant)),
            None if finding.rule.is_budget()
                && run.by_module
                && run.answer != Some(Answer::Stop) =>
            {
                return Step::Pause(pause(cx, run, launch, &finding));
            }
            None => {
                run.refused += 1;
                run.cause.get_or_insert_with(|| finding.reason.clone());
                Outcome::Refused(finding)
            }
        },
    };
    if launch::count(cx, ledger, launch, Some(call), &outcome) {
        ledger.runs[at].started += 1;
    }
    Step::Decided(outcome)
}

/// A grant for the workflow covers the run from here on. One for the budget covers this agent.
fn by_exception(
    cx: &Context<'_>,
    run: &mut Run,
    finding: &Finding,
    agent: &Call,
) -> Option<String> {
    let subject = Subject::Workflow {
        name: run.name.clone(),
        agents: 0,
    };
    let for_run = run
        .covered
        .is_none()
        .then(|| exceptions::admit(cx, &[finding.clone().with(Exception::Grant(subject))]));
    if let Some(admission) = for_run.flatten() {
        run.covered = Some(admission.agents);
        return (run.started < admission.agents).then_some(admission.id);
    }
    exceptions::admit_part(cx, finding, agent).map(|admission| admission.id)
}

fn pause(cx: &Context<'_>, run: &Run, launch: &Launch, finding: &Finding) -> Verdict {
    let policy = cx.launch_policy();
    let question = format!(
        "gate paused this workflow after {}. {} Go on? A batch is {}.",
        counted(run.started, "agent"),
        finding.reason,
        counted(batch(policy.budget.workflow_agents), "agent"),
    );
    let light = policy
        .has_lighter_model(launch)
        .then(|| format!("{GO_LIGHT} {}", policy.downgrade_to));
    let options = [STOP, ANOTHER_BATCH]
        .map(String::from)
        .into_iter()
        .chain(light)
        .collect();
    Verdict::Pause {
        round: run.round,
        question,
        options,
    }
}

pub fn conclude(cx: &Context<'_>, launch: &Launch, step: Step) -> Verdict {
    let notify = |title, body: &str| {
        cx.notify(
            Urgency::Critical,
            Some(&format!("cap {}", launch.subject)),
            title,
            body,
        )
    };
    match step {
        Step::Pause(pause) => {
            notify("gate: a workflow reached its cap", &launch.subject);
            pause
        }
        Step::Decided(Outcome::Refused(finding)) => {
            let entry = launch::entry(cx, launch, refusal::refused_outcome(&finding));
            Entry {
                rule: Some(finding.rule.id.into()),
                ..entry
            }
            .record();
            activity::denial().set();
            notify("gate blocked a workflow's agents", &finding.reason);
            Verdict::Deny(format!(
                "gate ({}): {} The workflow's result is partial. {NO_DETOUR}",
                finding.rule.id, finding.reason
            ))
        }
        Step::Decided(outcome) => launch::announce(cx, launch, outcome),
    }
}

pub fn name_run(cx: &Context<'_>, id: &str) {
    launch::with_ledger(cx, |ledger| {
        let at = ledger.run_of(cx.event.call.as_deref().unwrap_or_default());
        ledger.runs[at].id = Some(id.to_owned());
    });
}
