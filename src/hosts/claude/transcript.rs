//! What Claude Code writes down about a session and its agents.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::domain::event::{Event, Kind};
use crate::hosts::definition::listing;
use crate::hosts::json::Object;
use crate::hosts::read;
use crate::sys::{files, tail};

/// At a session's first tool call the transcript may not name a model yet.
const REREADS: u32 = 10;
const PAUSE: Duration = Duration::from_millis(25);

pub(super) fn caller_model(event: &Event) -> Option<String> {
    let session = event.transcript.as_ref()?;
    let in_tool_call = matches!(event.kind, Kind::Tool(_));
    let agent = event.agent.as_ref().filter(|_| in_tool_call);
    let look = || match agent {
        Some(agent) => last_model(&agent_transcript(session, &agent.id)?, true),
        None => last_model(session, false),
    };
    // A long transcript that names no model will not start to now, and a missing folder is not the client's.
    let is_new = || {
        let own = agent.map_or(Some(session.clone()), |agent| {
            agent_transcript(session, &agent.id)
        });
        let size = own
            .and_then(|own| own.metadata().ok())
            .map(|file| file.len());
        size.map_or(session.parent().is_some_and(Path::exists), |size| {
            size < 1 << 20
        })
    };
    let mut model = look();
    for _ in 0..REREADS {
        if model.is_some() || !in_tool_call || !is_new() {
            break;
        }
        std::thread::sleep(PAUSE);
        model = look();
    }
    model
}

/// After `/model`, an attachment names the new model before any assistant line does.
fn last_model(transcript: &Path, is_agents: bool) -> Option<String> {
    tail::find_last(transcript, &["\"model\"", "\"modelId\""], |line| {
        let line = files::decode(line);
        let line = Object::parse(&line).filter(|line| is_agents || !line.flag("isSidechain"))?;
        let attachment = line.object("attachment");
        let switched = attachment.object("identity").name("modelId");
        switched
            .filter(|_| attachment.text("type").as_deref() == Some("model"))
            .or_else(|| reply_model(&line))
    })
}

fn reply_model(line: &Object<'_>) -> Option<String> {
    if line.text("type")? != "assistant" {
        return None;
    }
    // An API error is recorded as a reply of the model `<synthetic>`.
    let model = line.object("message").name("model");
    model.filter(|model| !model.starts_with('<'))
}

pub(super) fn depth(event: &Event) -> Option<u64> {
    let sidecar = agent_file(
        event.transcript.as_ref()?,
        &event.agent.as_ref()?.id,
        "meta.json",
    )?;
    Object::parse(&read(&sidecar)?)?.get("spawnDepth")
}

/// An agent's own transcript, given its session's.
pub fn agent_transcript(session: &Path, agent: &str) -> Option<PathBuf> {
    agent_file(session, agent, "jsonl")
}

/// Whether the client has filed this agent under that workflow run.
pub fn is_in_workflow_run(session: &Path, agent: &str, run: &str) -> bool {
    let folder = agents_folder(session).join("workflows").join(run);
    let has = |end| folder.join(format!("agent-{agent}.{end}")).exists();
    has("meta.json")
        || has("jsonl")
        || read(&folder.join("journal.jsonl")).is_some_and(|text| text.contains(agent))
}

fn agent_file(session: &Path, agent: &str, extension: &str) -> Option<PathBuf> {
    let within = |folder: &PathBuf| {
        Some(folder.join(format!("agent-{agent}.{extension}"))).filter(|file| file.exists())
    };
    let agents = agents_folder(session);
    within(&agents).or_else(|| listing(&agents.join("workflows")).iter().find_map(within))
}

fn agents_folder(session: &Path) -> PathBuf {
    session.with_extension("").join("subagents")
}
