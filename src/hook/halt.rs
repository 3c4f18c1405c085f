//! A workflow's agent that no module asked about. It has started, so the most that a hook can do is end it at its first
//! tool call.

use super::fan_out::{admit, conclude};
use super::{Context, launch};
use crate::domain::event::{Agent, Host, Kind};
use crate::domain::grant::Call;
use crate::domain::ledger::Run;
use crate::domain::model::{Model, Origin};
use crate::domain::verdict::Verdict;
use crate::hosts::claude;
use crate::rules::launch::{Launch, OnHeavy};

/// Why the calling agent must end here. An agent in good standing pays one small read for this.
pub fn reason(cx: &Context<'_>) -> Option<String> {
    let agent = cx
        .event
        .agent
        .as_ref()
        .filter(|_| cx.event.host == Host::Claude)?;
    let settled = cx
        .session()
        .agent(&agent.id)
        .filter(|record| record.placed && record.unjudged_in.is_none());
    settled.map_or_else(|| place(cx, agent), |record| record.halt)
}

/// Finds the agent's run, if it has one, and judges it there unless the module did. Gives the reason to halt it.
pub fn place(cx: &Context<'_>, agent: &Agent) -> Option<String> {
    let session = cx.session();
    // Nothing names an agent's model until it calls a tool.
    let model = || {
        matches!(cx.event.kind, Kind::Tool(_))
            .then(|| cx.caller_model())
            .flatten()
    };
    let placed = session.update_agent(&agent.id, |record| {
        if !std::mem::replace(&mut record.placed, true) {
            let run = run_of(cx, agent, session.ledger().runs);
            record.workflow = run.as_ref().map(|run| run.name.clone());
            let run = run.filter(|run| !run.by_module)?;
            // An agent whose script gate never saw may have been permitted before this session's state began.
            let minds_model = !run.call.is_empty() && !run.allowlisted && run.covered.is_none();
            let model = if run.call.is_empty() { None } else { model() };
            let is_deferred =
                minds_model && model.is_none() && cx.launch_policy().on_heavy != OnHeavy::Notify;
            record.halt = judge(cx, agent, &run.call, model);
            record.unjudged_in = Some(run.call).filter(|_| is_deferred && record.halt.is_none());
        } else if record.unjudged_in.is_some()
            && let Some(model) = model()
            && let Some(run) = record
                .unjudged_in
                .take()
                .filter(|_| cx.launch_policy().is_heavy(&model))
        {
            launch::with_ledger(cx, |ledger| ledger.take_back(&run, &agent.id));
            record.halt = judge(cx, agent, &run, Some(model));
        }
        record.halt.clone()
    });
    placed.ok()?
}

/// The run that the client filed the agent under. Failing that, a workflow's agent belongs to the newest run.
fn run_of(cx: &Context<'_>, agent: &Agent, mut runs: Vec<Run>) -> Option<Run> {
    let holds = |run: &Run| {
        let filed = cx.event.transcript.as_ref().zip(run.id.as_ref());
        filed.is_some_and(|(session, id)| claude::is_in_workflow_run(session, &agent.id, id))
    };
    match runs.iter().rposition(holds) {
        Some(at) => Some(runs.swap_remove(at)),
        None => {
            (agent.agent_type == claude::WORKFLOW_AGENT).then(|| runs.pop().unwrap_or_default())
        }
    }
}

fn judge(cx: &Context<'_>, agent: &Agent, run: &str, model: Option<String>) -> Option<String> {
    let model = model.map(|name| Model::new(name, Origin::Call));
    let mut launch = Launch {
        in_workflow: true,
        depth: 1,
        ..launch::of(cx, "", model)
    };
    let step = launch::with_ledger(cx, |ledger| {
        let at = ledger.run_of(run);
        admit(
            cx,
            ledger,
            at,
            &mut launch,
            Call {
                key: agent.id.clone(),
                seen: None,
            },
        )
    });
    if let Verdict::Deny(reason) = conclude(cx, &launch, step) {
        Some(reason)
    } else {
        None
    }
}
