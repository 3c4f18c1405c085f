//! The usage that Claude Code records: a row for each block of a reply, in the transcript of a session or an agent.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::domain::time::Time;
use crate::domain::usage::{Request, UNKNOWN, Usage, fingerprint};
use crate::hosts::json::Object;
use crate::hosts::usage::{Conversation, Format, Reading, UsageRecords, changed_files};
use crate::sys::files;

pub const USAGE: UsageRecords = UsageRecords {
    folders: &["projects"],
    format: Format::Lines {
        markers: &["\"usage\""],
        parse,
    },
    identify,
    agent_files,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Row<'a> {
    #[serde(rename = "type")]
    kind: Option<&'a str>,
    timestamp: Option<&'a str>,
    #[serde(default, borrow)]
    session_id: Cow<'a, str>,
    #[serde(default, borrow)]
    cwd: Cow<'a, str>,
    #[serde(default)]
    is_sidechain: bool,
    agent_id: Option<&'a str>,
    forked_from: Option<IgnoredAny>,
    message: Option<Message<'a>>,
    data: Option<Box<Progress<'a>>>,
}

/// Older clients put a subagent's rows inside its caller's transcript.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Progress<'a> {
    agent_id: Option<&'a str>,
    message: Option<Row<'a>>,
}

#[derive(Deserialize)]
struct Message<'a> {
    id: Option<&'a str>,
    model: Option<String>,
    usage: Option<Counts<'a>>,
}

#[derive(Deserialize)]
struct Counts<'a> {
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    cache_creation: Option<CacheWrites>,
    speed: Option<&'a str>,
    /// The steps of one request. The counts above leave out those that name a model of their own.
    iterations: Option<Vec<Counts<'a>>>,
    #[serde(rename = "type")]
    kind: Option<&'a str>,
    model: Option<&'a str>,
}

#[derive(Deserialize)]
struct CacheWrites {
    ephemeral_1h_input_tokens: Option<u64>,
}

fn parse(json: &[u8], reading: &mut Reading<'_>) -> serde_json::Result<()> {
    let mut row: Row<'_> = serde_json::from_slice(json)?;
    let conversation = &mut reading.position.conversation;
    if !row.session_id.is_empty() && conversation.session.as_deref() != Some(&row.session_id) {
        conversation.session = Some(row.session_id.to_string());
    }
    if !row.cwd.is_empty() && conversation.cwd.is_none() {
        conversation.cwd = Some(PathBuf::from(&*row.cwd));
    }

    let mut base = Request {
        time: reading.time(row.timestamp),
        is_inherited: row.forked_from.is_some(),
        ..Request::default()
    };
    if row.is_sidechain {
        base.agent = row.agent_id.map(String::from);
    }
    if let Some(progress) = row.data.take()
        && let Some(nested) = progress.message
    {
        base.agent = Some(progress.agent_id.unwrap_or(UNKNOWN).to_owned());
        row = nested;
    }
    if row.kind == Some("assistant")
        && let Some(message) = row.message
    {
        add_message(message, base, reading);
    }
    Ok(())
}

fn add_message(message: Message<'_>, mut base: Request, reading: &mut Reading<'_>) {
    let Some(counts) = message.usage else { return };
    base.model = message.model.unwrap_or_else(|| UNKNOWN.to_owned());
    // An API error is recorded as a reply of the model `<synthetic>`.
    if base.model.starts_with('<') {
        return;
    }
    base.id = match message.id {
        Some(id) => fingerprint([id.as_bytes()]),
        None => reading.id_of_line(),
    };
    for (number, step) in counts.iterations.iter().flatten().enumerate() {
        if step.kind == Some("advisor_message")
            && let Some(model) = step.model
        {
            let advice = Request {
                id: base.id.wrapping_add(number as u64 + 1),
                model: model.to_owned(),
                ..base.clone()
            };
            reading.add(step.fill(advice));
        }
    }
    reading.add(counts.fill(base));
}

impl Counts<'_> {
    fn fill(&self, mut request: Request) -> Request {
        request.usage = Usage {
            input_tokens: self.input_tokens.unwrap_or(0),
            output_tokens: self.output_tokens.unwrap_or(0),
            cache_read_tokens: self.cache_read_input_tokens.unwrap_or(0),
            cache_write_tokens: self.cache_creation_input_tokens.unwrap_or(0),
        };
        request.context_tokens = request.usage.prompt();
        if let Some(writes) = &self.cache_creation {
            request.hour_cache_tokens = writes.ephemeral_1h_input_tokens.unwrap_or(0);
        }
        if self.speed == Some("fast") {
            request.model.push_str("-fast");
        }
        request
    }
}

/// An agent's file is `<session>/subagents/agent-<id>.jsonl`, or is in `subagents/workflows/<run>/`.
fn identify(file: &Path, conversation: &mut Conversation) {
    let name = file.file_stem().unwrap_or_default().to_string_lossy();
    let Some(agent) = name.strip_prefix("agent-") else {
        conversation.session.get_or_insert(name.into_owned());
        return;
    };
    conversation.agent = Some(agent.to_owned());
    conversation.agent_type = field(&file.with_extension("meta.json"), "agentType");

    let Some(agents) = file.ancestors().find(|path| path.ends_with("subagents")) else {
        return;
    };
    let (Some(session), Some(folder)) = (agents.parent(), file.parent()) else {
        return;
    };
    if let Some(id) = session.file_name() {
        conversation.session = Some(id.to_string_lossy().into_owned());
    }
    if let Ok(run) = folder.strip_prefix(agents.join("workflows")) {
        let summary = session.join("workflows").join(run).with_extension("json");
        conversation.workflow = field(&summary, "workflowName");
    }
}

fn field(file: &Path, key: &str) -> Option<String> {
    Object::parse(&files::read_small(file)?)?.name(key)
}

fn agent_files(transcript: &Path, _session: &str, changed_after: Time) -> Vec<PathBuf> {
    let folder = transcript.with_extension("").join("subagents");
    let mut found = changed_files(&folder, "jsonl", changed_after);
    found.retain(|file| !file.ends_with("journal.jsonl"));
    found
}
