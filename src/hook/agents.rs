//! An agent's start and end: notifies about a heavy one, and records each one's tokens once.

use std::path::Path;
use std::time::Duration;

use super::context::Context;
use super::messages;
use crate::domain::agent::AgentRecord;
use crate::domain::event::{Agent, Kind};
use crate::domain::journal::{self, Outcome, Record};
use crate::domain::ledger::{Counted, Ledger};
use crate::domain::model::Child;
use crate::domain::usage::Usage;
use crate::rules::decision::Notification;
use crate::rules::facts::HostFacts;
use crate::rules::policy::Policy;
use crate::store::activity::Busy;
use crate::sys::clock;

/// How long after its launch an agent may start and still be taken for that launch's.
const MAX_START_DELAY: Duration = Duration::from_secs(60);

/// Set while some agent's transcript may hold tokens that the journal lacks.
const UNCOUNTED_TOKENS: &str = "unsettled";

pub fn start(cx: &Context<'_>) {
    let Some(agent) = &cx.event.agent else {
        return;
    };
    let session = cx.session();
    session.mark(UNCOUNTED_TOKENS).set();
    let was_running = session.update_agent(&agent.id, |record| {
        record.agent_type.clone_from(&agent.agent_type);
        std::mem::replace(&mut record.running, true)
    });
    // A second hook sees the same start.
    if was_running.unwrap_or(false) && !agent.id.is_empty() {
        return;
    }
    let launch = match session.update_ledger(|ledger| claim_launch(ledger, agent)) {
        Ok(launch) => launch,
        Err(error) => {
            cx.warn_about_ledger(&error);
            None
        }
    };
    let policy = cx.policy.launches();
    let Some(model) = starting_model(cx, agent, launch.as_ref()) else {
        return;
    };
    if !policy.is_heavy(&model) {
        return;
    }
    Busy::HeavyAgent.mark(&cx.event.session, &agent.id).set();
    let agent_type = &agent.agent_type;
    if launch.is_some_and(|launch| launch.permitted) || policy.allows(agent_type) {
        return;
    }
    let body = format!("{agent_type} runs on {model}.");
    let notification = Notification::urgent("gate: heavy agent running", body);
    messages::notify(cx, &notification.throttled(format!("start {agent_type}")));
}

/// Takes the oldest recent launch of this kind that has no agent yet.
fn claim_launch(ledger: &mut Ledger, agent: &Agent) -> Option<Counted> {
    let now = clock::now();
    for launch in &mut ledger.launches {
        let is_alike = if agent.has_workflow_type {
            launch.subject.starts_with("workflow:")
        } else {
            launch.subject == agent.agent_type
        };
        if is_alike && !launch.started && launch.time.is_within(MAX_START_DELAY, now) {
            launch.started = true;
            return Some(launch.clone());
        }
    }
    None
}

/// Some payloads have no model, and only the launch knew of a pin in the call.
fn starting_model(cx: &Context<'_>, agent: &Agent, launch: Option<&Counted>) -> Option<String> {
    if cx.event.model.is_some() {
        return cx.event.model.clone();
    }
    match launch {
        Some(launch) if launch.downgraded => None,
        Some(launch) => launch.model.clone(),
        None if agent.has_workflow_type => None,
        None => {
            let child = Child {
                agent_type: Some(&agent.agent_type),
                ..Child::default()
            };
            Some(cx.child_model(child)?.name)
        }
    }
}

pub fn stop(cx: &Context<'_>) {
    let (Some(agent), Kind::AgentStop { transcript, .. }) = (&cx.event.agent, &cx.event.kind)
    else {
        return;
    };
    Busy::HeavyAgent.mark(&cx.event.session, &agent.id).clear();
    cx.session().mark(UNCOUNTED_TOKENS).set();
    let mut id = agent.id.clone();
    // With no id, the transcript tells one agent from another.
    if id.is_empty()
        && let Some(transcript) = transcript
    {
        id = transcript.to_string_lossy().into_owned();
    }
    let record = close(cx, &id, &agent.agent_type, transcript.as_deref());

    let policy = cx.policy.launches();
    let mut models = record.usage.keys().chain(&cx.event.model);
    let Some(model) = models.find(|model| policy.is_heavy(model)) else {
        return;
    };
    let subject = match &record.placement.workflow {
        Some(name) => format!("workflow:{name}"),
        None => agent.agent_type.clone(),
    };
    if policy.allows(&subject) {
        return;
    }
    let mut used = Usage::default();
    for usage in record.usage.values() {
        used += *usage;
    }
    let body = format!("{subject} ran on {model} and used {} tokens.", used.total());
    let notification = Notification::urgent("gate: heavy agent finished", body);
    messages::notify(cx, &notification.throttled(format!("stop {subject}")));
}

/// Once nothing runs any more, picks up what a stop could not: a transcript that lagged, or an agent that was halted.
pub fn close_all(cx: &Context<'_>) {
    let session = cx.session();
    Busy::Workflow.end_all(&cx.event.session);
    let is_session_end = matches!(cx.event.kind, Kind::SessionEnd);
    if !is_session_end && !session.mark(UNCOUNTED_TOKENS).is_set() {
        return;
    }
    session.mark(UNCOUNTED_TOKENS).clear();
    Busy::HeavyAgent.end_all(&cx.event.session);
    for record in session.agents() {
        if record.running || transcript_size(&record) != record.read {
            close(cx, &record.id, &record.agent_type, None);
        }
    }
}

/// Marks an agent as finished, journals the tokens that its transcript has gained, and gives its record.
fn close(cx: &Context<'_>, id: &str, agent_type: &str, transcript: Option<&Path>) -> AgentRecord {
    let update = |record: &mut AgentRecord| {
        agent_type.clone_into(&mut record.agent_type);
        record.running = false;
        if let Some(transcript) = transcript {
            record.transcript = Some(transcript.to_owned());
        } else if record.transcript.is_none() {
            record.transcript = cx.host.adapter.agent_transcript(cx.event, id);
        }
        let gained = read_new_usage(cx, record);
        (record.clone(), gained)
    };
    let session = cx.session();
    let (record, gained) = match session.update_agent(id, update) {
        Ok(updated) => updated,
        Err(_) => update(&mut AgentRecord::default()),
    };
    for (model, usage) in gained {
        let finished = Record::new(journal::Kind::Agent, Outcome::Finished, agent_type);
        let mut entry = messages::entry(cx, &finished);
        entry.model = Some(model);
        entry.usage = Some(usage);
        entry.workflow = record.placement.workflow.clone();
        entry.agent = Some(id.to_owned());
        entry.record();
        let counted = session.update_ledger(|ledger| {
            ledger.tokens = ledger.tokens.saturating_add(usage.total());
        });
        if let Err(error) = counted {
            cx.warn_about_ledger(&error);
        }
    }
    record
}

/// Brings the record up to date with the transcript, and gives what each model has gained.
fn read_new_usage(cx: &Context<'_>, record: &mut AgentRecord) -> Vec<(String, Usage)> {
    record.read = transcript_size(record);
    let mut totals = match &record.transcript {
        Some(file) if cx.event.can.agents_share_transcript => {
            cx.host.usage.by_model(file, Some(&record.id))
        }
        Some(file) => cx.host.usage.by_model(file, None),
        None => Default::default(),
    };
    // An agent with no transcript still ran, on the model that its own event names.
    if totals.is_empty()
        && record.usage.is_empty()
        && cx.event.agent.is_some()
        && let Some(model) = &cx.event.model
    {
        totals.insert(model.clone(), Usage::default());
    }
    let mut gained = Vec::new();
    for (model, total) in totals {
        let is_new_model = !record.usage.contains_key(&model);
        let recorded = record.usage.entry(model.clone()).or_default();
        let more = total.beyond(*recorded);
        if is_new_model || more != Usage::default() {
            *recorded += more;
            gained.push((model, more));
        }
    }
    gained
}

fn transcript_size(record: &AgentRecord) -> u64 {
    if let Some(file) = &record.transcript
        && let Ok(metadata) = file.metadata()
    {
        return metadata.len();
    }
    0
}
