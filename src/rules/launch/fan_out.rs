//! A running workflow: each agent is judged as it starts, and a run that reaches a cap pauses or ends partial.
//!
//! The module asks before an agent exists. For a client without it, see `halt`.

use std::slice;

use super::counting::{self, Admitted, Ruling};
use super::{FINISH_ALONE, Launch, NO_DETOUR, resolve, single};
use crate::domain::event::Spawn;
use crate::domain::grant::Call;
use crate::domain::ledger::{Answer, Ledger, Run};
use crate::domain::model::{Child, Origin};
use crate::domain::rule;
use crate::domain::text::counted;
use crate::domain::verdict::{Exception, Finding, Subject, Verdict};
use crate::rules::budget::Totals;
use crate::rules::decision::{Action, Notification};
use crate::rules::judge::Judge;
use crate::rules::refusal;

const STOP: &str = "Stop here";
const ANOTHER_BATCH: &str = "Run another batch";
const GO_LIGHT: &str = "Go on with";

pub fn judge_spawn(judge: &mut Judge<'_>, spawn: &Spawn) {
    let child = Child {
        agent_type: spawn.agent_type.as_deref(),
        model: spawn.model.as_deref(),
        tier: None,
        in_workflow: spawn.workflow.is_some(),
    };
    let mut launch = resolve::child(judge, child);
    let Some((run_id, number)) = &spawn.workflow else {
        // A resumed agent's pin was judged when it first started.
        if spawn.resumed
            && let Some(model) = &mut launch.model
        {
            model.origin = Origin::Inherited;
        }
        single::judge_launches(judge, &[launch], judge.facts.call());
        return;
    };

    let run_key = judge.event.call.as_deref().unwrap_or(run_id);
    let mut ledger = judge.ledger();
    let run = ledger.run_of(run_key);
    run.id.get_or_insert_with(|| run_id.clone());
    run.by_module = true;
    if let Some((round, choice)) = &spawn.answer
        && *round == run.round
    {
        let batch = judge.policy.launches().budget.batch();
        run.round += 1;
        run.answer = Some(answer(choice, run.started + batch));
    }
    let call = Call::with_id(format!("{run_key} {run_id} {number}"));
    if let Some(finding) = judge_in_run(judge, &mut ledger, run_key, launch, call) {
        judge.uphold(vec![finding]);
    }
    judge.save_ledger(ledger);
}

/// Notes the id under which the workflow of this call now runs.
pub fn name_run(judge: &mut Judge<'_>, id: &str) {
    let mut ledger = judge.ledger();
    let run_key = judge.event.call.as_deref().unwrap_or_default();
    ledger.run_of(run_key).id = Some(id.to_owned());
    judge.save_ledger(ledger);
}

fn answer(choice: &str, batch_end: u64) -> Answer {
    if choice == ANOTHER_BATCH {
        Answer::Until(batch_end)
    } else if choice.starts_with(GO_LIGHT) {
        Answer::Light
    } else {
        Answer::Stop
    }
}

/// Counts one agent of a run, or pauses the run, or gives the reason why the agent is refused.
pub(super) fn judge_in_run(
    judge: &mut Judge<'_>,
    ledger: &mut Ledger,
    run_key: &str,
    mut launch: Launch,
    call: Call,
) -> Option<Finding> {
    let run = ledger.run_of(run_key);
    launch.subject = format!("workflow:{}", run.name);
    launch.allowlisted = run.allowlisted;
    let started = run.started;
    if counting::repeat_if_counted(judge, ledger, &launch, &call) {
        return None;
    }
    let totals = counting::totals(judge, ledger, &launch, started);
    let run = ledger.run_of(run_key);
    let admitted = match weigh_in_run(judge, &launch, totals, run) {
        Ruling::Run if is_covered(run) => Admitted::Granted(None),
        Ruling::Run => Admitted::Freely,
        Ruling::Downgrade(_) => Admitted::Downgraded,
        Ruling::Refuse(finding) => match admit_by_exception(judge, run, &finding, &call) {
            Some(id) => Admitted::Granted(Some(id)),
            None => return pause_or_refuse(judge, run, &launch, finding),
        },
    };
    run.started += 1;
    counting::count(judge, ledger, &launch, Some(call), admitted);
    None
}

/// Whether the grant that was spent on the run has agents left.
fn is_covered(run: &Run) -> bool {
    run.covered.is_some_and(|agents| run.started < agents)
}

/// A person may have granted the run, or answered at a pause.
fn weigh_in_run(judge: &Judge<'_>, launch: &Launch, totals: Totals, run: &Run) -> Ruling {
    if is_covered(run) {
        return Ruling::Run;
    }
    let policy = judge.policy.launches();
    // An answer lifts the caps on numbers, but not the one on depth.
    let uncapped = Totals {
        depth: totals.depth,
        ..Totals::default()
    };
    if run.answer == Some(Answer::Light) {
        if let Some(model) = &launch.model
            && policy.has_lighter_model(launch)
            && !policy.lightest.matches(&model.name)
        {
            return Ruling::Downgrade(policy.heavy_model(launch, model));
        }
        return counting::weigh(judge, launch, uncapped);
    }
    let is_in_batch = matches!(run.answer, Some(Answer::Until(end)) if run.started < end);
    match run.covered {
        Some(_) if is_in_batch => Ruling::Run,
        None if is_in_batch => counting::weigh(judge, launch, uncapped),
        Some(agents) => {
            let covered = counted(agents, "agent");
            let reason = format!(
                "{} is over budget: its grant covers {covered}.",
                launch.name()
            );
            let finding = launch.budget_finding(rule::BUDGET_WORKFLOW_AGENTS, reason, FINISH_ALONE);
            if judge.counts(&finding) {
                return Ruling::Refuse(finding);
            }
            counting::weigh(judge, launch, totals)
        }
        None => counting::weigh(judge, launch, totals),
    }
}

/// A grant for the workflow covers the run from here on. One for the budget covers this agent.
fn admit_by_exception(
    judge: &mut Judge<'_>,
    run: &mut Run,
    finding: &Finding,
    agent: &Call,
) -> Option<String> {
    if run.covered.is_none() {
        let workflow = Subject::Workflow {
            name: run.name.clone(),
            agents: 0,
        };
        let for_run = finding.clone().with(Exception::Grant(workflow));
        if let Some(admission) = judge.admit(&[for_run], None) {
            // The run holds the grant now, also if this agent is past what it covers.
            judge.confirm();
            run.covered = Some(admission.agents);
            if !is_covered(run) {
                return None;
            }
            return Some(admission.id);
        }
    }
    let admission = judge.admit(slice::from_ref(finding), Some(agent))?;
    Some(admission.id)
}

fn pause_or_refuse(
    judge: &mut Judge<'_>,
    run: &mut Run,
    launch: &Launch,
    mut finding: Finding,
) -> Option<Finding> {
    let throttle = format!("cap {}", launch.subject);
    if finding.rule.is_budget() && run.by_module && run.answer != Some(Answer::Stop) {
        let notification =
            Notification::urgent("gate: a workflow reached its cap", &launch.subject);
        judge.act(Action::Notify(notification.throttled(throttle)));
        judge.rule(pause(judge, run, launch, &finding));
        return None;
    }
    run.refused += 1;
    run.cause.get_or_insert_with(|| finding.reason.clone());
    let mut record = counting::record(launch, refusal::outcome(&finding));
    record.rule = Some(finding.rule);
    let notification = Notification::urgent("gate blocked a workflow's agents", &finding.reason);
    judge.act(Action::Journal(record));
    judge.act(Action::ShowDenial);
    judge.act(Action::Notify(notification.throttled(throttle)));
    // The person hears how to permit the whole run when it ends.
    finding.way_forward = format!("The workflow's result is partial. {NO_DETOUR}");
    Some(finding.with(Exception::None))
}

fn pause(judge: &Judge<'_>, run: &Run, launch: &Launch, finding: &Finding) -> Verdict {
    let policy = judge.policy.launches();
    let question = format!(
        "gate paused this workflow after {}. {} Go on? A batch is {}.",
        counted(run.started, "agent"),
        finding.reason,
        counted(policy.budget.batch(), "agent"),
    );
    let mut options = vec![STOP.to_owned(), ANOTHER_BATCH.to_owned()];
    if policy.has_lighter_model(launch) {
        options.push(format!("{GO_LIGHT} {}", policy.downgrade_to));
    }
    Verdict::Pause {
        round: run.round,
        question,
        options,
    }
}
