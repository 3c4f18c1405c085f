//! The usage that Gemini CLI records: a row for each reply, written again whenever one of its tool calls moves on.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::domain::time::Time;
use crate::domain::usage::{Request, UNKNOWN, Usage, fingerprint};
use crate::hosts::usage::{Conversation, Format, Reading, UsageRecords, changed_files};
use crate::sys::files;

pub const USAGE: UsageRecords = UsageRecords {
    folders: &["tmp"],
    format: Format::Lines {
        markers: &["\"tokens\"", "\"projectHash\""],
        parse,
    },
    identify,
    agent_files,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    session_id: Option<String>,
    id: Option<String>,
    timestamp: Option<String>,
    model: Option<String>,
    tokens: Option<Counts>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Counts {
    /// Includes `cached`.
    input: u64,
    output: u64,
    cached: u64,
    thoughts: u64,
    tool: u64,
}

fn parse(json: &[u8], reading: &mut Reading<'_>) -> serde_json::Result<()> {
    let row: Row = serde_json::from_slice(json)?;
    if row.session_id.is_some() {
        reading.position.conversation.session = row.session_id;
    }
    let Some(counts) = row.tokens else {
        return Ok(());
    };
    let uncached = counts.input.saturating_sub(counts.cached);
    let usage = Usage {
        input_tokens: uncached.saturating_add(counts.tool),
        output_tokens: counts.output.saturating_add(counts.thoughts),
        cache_read_tokens: counts.cached,
        cache_write_tokens: 0,
    };
    let id = match row.id {
        Some(id) => fingerprint([id.as_bytes()]),
        None => reading.id_of_line(),
    };
    reading.add(Request {
        id,
        time: reading.time(row.timestamp.as_deref()),
        model: row.model.unwrap_or_else(|| UNKNOWN.to_owned()),
        usage,
        context_tokens: usage.prompt(),
        ..Request::default()
    });
    Ok(())
}

/// A session's file is `<project>/chats/<name>.jsonl`, and an agent's is `<project>/chats/<session>/<agent>.jsonl`.
fn identify(file: &Path, conversation: &mut Conversation) {
    let Some(chats) = file.ancestors().find(|folder| folder.ends_with("chats")) else {
        return;
    };
    if let Some(root) = files::read_small(&chats.with_file_name(".project_root")) {
        conversation.cwd = Some(root.trim_end().into());
    }
    if let Some(folder) = file.parent()
        && folder != chats
        && let Some(session) = folder.file_name()
        && let Some(agent) = file.file_stem()
    {
        conversation.session = Some(session.to_string_lossy().into_owned());
        conversation.agent = Some(agent.to_string_lossy().into_owned());
    }
}

fn agent_files(transcript: &Path, session: &str, changed_after: Time) -> Vec<PathBuf> {
    if session.is_empty() {
        return Vec::new();
    }
    changed_files(&transcript.with_file_name(session), "jsonl", changed_after)
}
