//! The usage that Copilot CLI records: a row for each request of a session or of its agents, all in one file.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::domain::usage::{Request, UNKNOWN, Usage, fingerprint};
use crate::hosts::usage::{Conversation, Format, Reading, UsageRecords};

pub const TRANSCRIPT: &str = "events.jsonl";
const SESSIONS: &str = "session-state";

pub const USAGE: UsageRecords = UsageRecords {
    folders: &[SESSIONS],
    format: Format::Lines {
        markers: &["\"session.usage_record\"", "\"session.start\""],
        parse,
    },
    identify,
    agent_files: |_, _, _| Vec::new(),
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    #[serde(rename = "type")]
    kind: String,
    id: Option<String>,
    timestamp: Option<String>,
    agent_id: Option<String>,
    data: Data,
}

#[derive(Deserialize)]
struct Data {
    usage: Option<Counts>,
    context: Option<Context>,
}

#[derive(Deserialize)]
struct Context {
    cwd: Option<PathBuf>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Counts {
    model: Option<String>,
    /// Includes what was read from the cache and written to it.
    input_tokens: u64,
    output_tokens: u64,
    cache_read_tokens: u64,
    cache_write_tokens: u64,
}

fn parse(json: &[u8], reading: &mut Reading<'_>) -> serde_json::Result<()> {
    let row: Row = serde_json::from_slice(json)?;
    if row.kind == "session.start"
        && let Some(context) = row.data.context
    {
        reading.position.conversation.cwd = context.cwd;
    }
    let Some(counts) = row.data.usage else {
        return Ok(());
    };
    let cached = counts
        .cache_read_tokens
        .saturating_add(counts.cache_write_tokens);
    let usage = Usage {
        input_tokens: counts.input_tokens.saturating_sub(cached),
        output_tokens: counts.output_tokens,
        cache_read_tokens: counts.cache_read_tokens,
        cache_write_tokens: counts.cache_write_tokens,
    };
    let id = match row.id {
        Some(id) => fingerprint([id.as_bytes()]),
        None => reading.id_of_line(),
    };
    reading.add(Request {
        id,
        time: reading.time(row.timestamp.as_deref()),
        model: counts.model.unwrap_or_else(|| UNKNOWN.to_owned()),
        usage,
        context_tokens: usage.prompt(),
        agent: row.agent_id,
        ..Request::default()
    });
    Ok(())
}

fn identify(file: &Path, conversation: &mut Conversation) {
    if let Some(folder) = file.parent()
        && let Some(session) = folder.file_name()
    {
        conversation.session = Some(session.to_string_lossy().into_owned());
    }
}

pub fn sessions_folder() -> PathBuf {
    super::TABLE.user_folder().join(SESSIONS)
}

pub fn transcript(session: &str) -> PathBuf {
    sessions_folder().join(session).join(TRANSCRIPT)
}
