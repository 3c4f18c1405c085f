//! A workflow's agent that no module asked about. It has started, so all that a hook can do is end it at its first tool
//! call.

use super::{OnHeavy, fan_out, resolve};
use crate::domain::agent::Placement;
use crate::domain::event::{Agent, Kind};
use crate::domain::grant::Call;
use crate::domain::ledger::{Ledger, Run};
use crate::domain::model::{Model, Origin};
use crate::rules::judge::Judge;
use crate::rules::refusal;

/// Why the calling agent must end here. The usual case costs one file read.
pub fn reason(judge: &mut Judge<'_>) -> Option<String> {
    if !judge.event.can.workflows {
        return None;
    }
    let agent = judge.event.agent.as_ref()?;
    place(judge, agent).halt
}

/// Counts a workflow's agent towards its run as soon as it starts, since it may never call a tool.
pub fn place_at_start(judge: &mut Judge<'_>) {
    if let Some(agent) = &judge.event.agent
        && agent.has_workflow_type
    {
        place(judge, agent);
    }
}

/// Finds the agent's run, if it has one, and judges it there unless the module did.
fn place(judge: &mut Judge<'_>, agent: &Agent) -> Placement {
    let known = judge.facts.agent(&agent.id).unwrap_or_default().placement;
    let mut placement = known.clone();
    if !known.placed {
        placement = place_anew(judge, agent);
    } else if let Some(run_key) = &known.unjudged_in
        && let Some(model) = own_model(judge)
    {
        placement.unjudged_in = None;
        if judge.policy.launches().is_heavy(&model) {
            let mut ledger = judge.ledger();
            ledger.take_back(run_key, &agent.id);
            placement.halt = judge_agent(judge, ledger, agent, run_key, Some(model));
        }
    }
    if placement != known {
        judge.save_placement(known, placement.clone());
    }
    placement
}

fn place_anew(judge: &mut Judge<'_>, agent: &Agent) -> Placement {
    let mut placement = Placement {
        placed: true,
        ..Placement::default()
    };
    let ledger = judge.ledger();
    let Some(run) = run_of(judge, agent, &ledger) else {
        return placement;
    };
    placement.workflow = Some(run.name.clone());
    if run.by_module {
        return placement;
    }
    // An agent whose script gate never saw may have been permitted before this session's state began.
    let saw_script = !run.call.is_empty();
    let model = if saw_script { own_model(judge) } else { None };
    let is_permitted = run.allowlisted || run.covered.is_some();
    let refuses_heavy = judge.policy.launches().on_heavy != OnHeavy::Notify;
    let must_wait_for_model = saw_script && model.is_none() && !is_permitted && refuses_heavy;
    placement.halt = judge_agent(judge, ledger, agent, &run.call, model);
    if must_wait_for_model && placement.halt.is_none() {
        placement.unjudged_in = Some(run.call);
    }
    placement
}

/// Nothing names an agent's model until it calls a tool.
fn own_model(judge: &Judge<'_>) -> Option<String> {
    match judge.event.kind {
        Kind::Tool(_) => judge.facts.caller_model(),
        _ => None,
    }
}

/// The run that the host filed the agent under. Failing that, a workflow's agent belongs to the newest run.
fn run_of(judge: &Judge<'_>, agent: &Agent, ledger: &Ledger) -> Option<Run> {
    for run in ledger.runs.iter().rev() {
        if let Some(id) = &run.id
            && judge.facts.is_in_workflow_run(id)
        {
            return Some(run.clone());
        }
    }
    if !agent.has_workflow_type {
        return None;
    }
    Some(ledger.runs.last().cloned().unwrap_or_default())
}

/// Counts the agent in its run, or gives the reason to halt it.
fn judge_agent(
    judge: &mut Judge<'_>,
    mut ledger: Ledger,
    agent: &Agent,
    run_key: &str,
    model: Option<String>,
) -> Option<String> {
    let model = model.map(|name| Model::new(name, Origin::Call));
    let mut launch = resolve::with_model(judge, "", model);
    launch.in_workflow = true;
    launch.depth = 1;
    let call = Call::with_id(agent.id.clone());
    let finding = fan_out::judge_in_run(judge, &mut ledger, run_key, launch, call);
    judge.save_ledger(ledger);
    // The agent is running, whatever becomes of the call that it is making.
    judge.confirm();
    Some(refusal::summary(&[finding?]))
}
