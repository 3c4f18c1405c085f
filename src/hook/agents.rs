//! An agent's start and end: notifies about a heavy one, and records each one's tokens once.

use std::path::Path;
use std::time::Duration;

use super::{Context, halt, launch};
use crate::domain::event::Agent;
use crate::domain::ledger::Counted;
use crate::domain::usage::Usage;
use crate::hosts::{Child, claude};
use crate::store::activity::Busy;
use crate::store::journal::{Entry, Kind, Outcome};
use crate::store::session::AgentRecord;
use crate::sys::clock;
use crate::sys::desktop::Urgency;

/// How long after its launch an agent may start and still be taken for that launch's.
const START_DELAY: Duration = Duration::from_secs(60);

/// Set while some agent's transcript may hold tokens that the journal lacks.
const UNSETTLED: &str = "unsettled";

pub fn start(cx: &Context<'_>) {
    let Some(agent) = &cx.event.agent else { return };
    let session = cx.session();
    session.mark(UNSETTLED).set();
    let is_repeat = session.update_agent(&agent.id, |record| {
        agent.agent_type.clone_into(&mut record.agent_type);
        std::mem::replace(&mut record.running, true)
    });
    if is_repeat.is_ok_and(|is_repeat| is_repeat) && !agent.id.is_empty() {
        return;
    }
    let in_workflow = agent.agent_type == claude::WORKFLOW_AGENT;
    if in_workflow {
        halt::place(cx, agent);
    }
    let launched = claim_launch(cx, agent, in_workflow);
    // The payload has no model on Claude Code, and only the launch knew of a pin in the call.
    let model = cx.event.model.clone().or_else(|| match &launched {
        Some(launch) => launch.model.clone().filter(|_| !launch.downgraded),
        None if in_workflow => None,
        None => Some(
            launch::resolve(
                cx,
                Child {
                    agent_type: Some(&agent.agent_type),
                    ..Child::default()
                },
            )
            .model?
            .name,
        ),
    });
    let Some(model) = model.filter(|model| cx.launch_policy().is_heavy(model)) else {
        return;
    };
    Busy::HeavyAgent.mark(&cx.event.session, &agent.id).set();
    if !launched.is_some_and(|launch| launch.permitted)
        && !cx.launch_policy().allows(&agent.agent_type)
    {
        let (throttle, body) = (
            format!("start {}", agent.agent_type),
            format!("{} runs on {model}.", agent.agent_type),
        );
        cx.notify(
            Urgency::Critical,
            Some(&throttle),
            "gate: heavy agent running",
            &body,
        );
    }
}

/// The oldest recent launch of this kind that has no agent yet.
fn claim_launch(cx: &Context<'_>, agent: &Agent, in_workflow: bool) -> Option<Counted> {
    let now = clock::now();
    launch::with_ledger(cx, |ledger| {
        let launch = ledger.launches.iter_mut().find(|launch| {
            let is_alike = if in_workflow {
                launch.subject.starts_with("workflow:")
            } else {
                launch.subject == agent.agent_type
            };
            is_alike && !launch.started && launch.time.is_within(START_DELAY, now)
        })?;
        launch.started = true;
        Some(launch.clone())
    })
}

pub fn stop(cx: &Context<'_>, transcript: Option<&Path>) {
    let Some(agent) = &cx.event.agent else { return };
    Busy::HeavyAgent.mark(&cx.event.session, &agent.id).clear();
    cx.session().mark(UNSETTLED).set();
    // With no id, the transcript tells one agent from another.
    let id = transcript
        .filter(|_| agent.id.is_empty())
        .map_or(agent.id.as_str().into(), Path::to_string_lossy);
    let prepare = |record: &mut AgentRecord| {
        agent.agent_type.clone_into(&mut record.agent_type);
        record.transcript = transcript.map(Path::to_owned).or(record.transcript.take());
    };
    let record = meter(cx, &id, prepare);
    let policy = cx.launch_policy();
    let Some(model) = record
        .usage
        .keys()
        .chain(&cx.event.model)
        .find(|model| policy.is_heavy(model))
    else {
        return;
    };
    let subject = record
        .workflow
        .as_ref()
        .map_or(agent.agent_type.clone(), |name| format!("workflow:{name}"));
    if !policy.allows(&subject) {
        let tokens = record
            .usage
            .values()
            .map(|usage| usage.total())
            .fold(0, u64::saturating_add);
        let body = format!("{subject} ran on {model} and used {tokens} tokens.");
        cx.notify(
            Urgency::Critical,
            Some(&format!("stop {subject}")),
            "gate: heavy agent finished",
            &body,
        );
    }
}

/// Once nothing runs any more, picks up what a stop could not: a transcript that lagged, or an agent that was halted.
pub fn settle(cx: &Context<'_>) {
    let session = cx.session();
    let is_end = matches!(cx.event.kind, crate::domain::event::Kind::SessionEnd);
    Busy::Workflow.end_all(&cx.event.session);
    if !is_end && !session.mark(UNSETTLED).is_set() {
        return;
    }
    session.mark(UNSETTLED).clear();
    Busy::HeavyAgent.end_all(&cx.event.session);
    for record in session
        .agents()
        .filter(|record| record.running || size(record) != record.read)
    {
        meter(cx, &record.id, |_| {});
    }
}

/// Records the tokens that an agent's transcript has gained, and gives the agent's record.
fn meter(cx: &Context<'_>, id: &str, prepare: impl Fn(&mut AgentRecord)) -> AgentRecord {
    let session = cx.session();
    let read = |record: &mut AgentRecord| {
        prepare(record);
        record.running = false;
        let beside_session = || claude::agent_transcript(cx.event.transcript.as_ref()?, id);
        record.transcript = record.transcript.take().or_else(beside_session);
        record.read = size(record);
        let mut totals = record
            .transcript
            .as_ref()
            .map(|file| cx.event.host.usage.by_model(file))
            .unwrap_or_default();
        if totals.is_empty() && record.usage.is_empty() {
            totals.extend(
                cx.event
                    .agent
                    .as_ref()
                    .and(cx.event.model.clone())
                    .map(|model| (model, Usage::default())),
            );
        }
        let mut gained = Vec::new();
        for (model, total) in totals {
            let more = record
                .usage
                .get(&model)
                .map(|earlier| total.beyond(*earlier));
            if more != Some(Usage::default()) {
                *record.usage.entry(model.clone()).or_default() += more.unwrap_or(total);
                gained.push((model, more.unwrap_or(total)));
            }
        }
        (record.clone(), gained)
    };
    let (record, gained) = session
        .update_agent(id, read)
        .unwrap_or_else(|_| read(&mut AgentRecord::default()));
    for (model, usage) in gained {
        let (workflow, agent) = (record.workflow.clone(), Some(id.to_owned()));
        let entry = cx.entry(Kind::Agent, Outcome::Finished, &record.agent_type);
        Entry {
            model: Some(model),
            usage: Some(usage),
            workflow,
            agent,
            ..entry
        }
        .record();
        launch::with_ledger(cx, |ledger| {
            ledger.tokens = ledger.tokens.saturating_add(usage.total())
        });
    }
    record
}

fn size(record: &AgentRecord) -> u64 {
    record
        .transcript
        .as_ref()
        .and_then(|file| file.metadata().ok())
        .map_or(0, |metadata| metadata.len())
}
