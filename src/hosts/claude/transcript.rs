//! What Claude Code writes down about a session and its agents.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::domain::event::{Event, Kind};
use crate::hosts::definition::listing;
use crate::hosts::json::Object;
use crate::sys::{files, tail};

/// At a session's first tool call the transcript may not name a model yet.
const REREADS: u32 = 10;
const REREAD_DELAY: Duration = Duration::from_millis(25);

/// A transcript of this size that names no model will not start to now.
const MAX_NEW_SIZE: u64 = 1 << 20;

pub fn caller_model(event: &Event) -> Option<String> {
    let session = event.transcript.as_ref()?;
    if !matches!(event.kind, Kind::Tool(_)) {
        return last_model(session, false);
    }
    for attempt in 0..=REREADS {
        if attempt > 0 {
            std::thread::sleep(REREAD_DELAY);
        }
        let own = match &event.agent {
            Some(agent) => agent_transcript(session, &agent.id),
            None => Some(session.clone()),
        };
        if let Some(own) = &own
            && let Some(model) = last_model(own, event.agent.is_some())
        {
            return Some(model);
        }
        if !may_be_new(session, own.as_deref()) {
            break;
        }
    }
    None
}

fn may_be_new(session: &Path, own: Option<&Path>) -> bool {
    if let Some(own) = own
        && let Ok(metadata) = own.metadata()
    {
        return metadata.len() < MAX_NEW_SIZE;
    }
    // A folder that is missing is not the client's.
    session.parent().is_some_and(Path::exists)
}

fn last_model(transcript: &Path, is_agents: bool) -> Option<String> {
    tail::find_last(transcript, &["\"model\"", "\"modelId\""], |line| {
        let line = files::decode(line);
        let line = Object::parse(&line)?;
        if line.flag("isSidechain") && !is_agents {
            return None;
        }
        model_in(&line)
    })
}

fn model_in(line: &Object<'_>) -> Option<String> {
    // After `/model`, an attachment names the new model before any assistant line does.
    let attachment = line.object("attachment");
    if attachment.text("type").as_deref() == Some("model") {
        return attachment.object("identity").name("modelId");
    }
    if line.text("type")? != "assistant" {
        return None;
    }
    // An API error is recorded as a turn of the model `<synthetic>`.
    let model = line.object("message").name("model")?;
    if model.starts_with('<') {
        return None;
    }
    Some(model)
}

pub fn depth(event: &Event) -> Option<u64> {
    let session = event.transcript.as_ref()?;
    let agent = event.agent.as_ref()?;
    let sidecar = files::read_small(&agent_file(session, &agent.id, "meta.json")?)?;
    Object::parse(&sidecar)?.get("spawnDepth")
}

/// An agent's own transcript, given its session's.
pub fn agent_transcript(session: &Path, agent: &str) -> Option<PathBuf> {
    agent_file(session, agent, "jsonl")
}

/// Whether the client has filed this agent under that workflow run.
pub fn is_in_workflow_run(session: &Path, agent: &str, run: &str) -> bool {
    let folder = agents_folder(session).join("workflows").join(run);
    for extension in ["meta.json", "jsonl"] {
        if folder.join(format!("agent-{agent}.{extension}")).exists() {
            return true;
        }
    }
    files::read_small(&folder.join("journal.jsonl")).is_some_and(|text| text.contains(agent))
}

fn agent_file(session: &Path, agent: &str, extension: &str) -> Option<PathBuf> {
    let name = format!("agent-{agent}.{extension}");
    let agents = agents_folder(session);
    if agents.join(&name).exists() {
        return Some(agents.join(name));
    }
    for run in listing(&agents.join("workflows")) {
        if run.join(&name).exists() {
            return Some(run.join(name));
        }
    }
    None
}

fn agents_folder(session: &Path) -> PathBuf {
    session.with_extension("").join("subagents")
}
