//! The usage that Qwen Code records: a row for each reply, in the transcript of a session or an agent.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::domain::time::Time;
use crate::domain::usage::{Request, UNKNOWN, Usage, fingerprint};
use crate::hosts::usage::{Conversation, Format, Reading, UsageRecords, changed_files};
use crate::sys::files;

pub const USAGE: UsageRecords = UsageRecords {
    folders: &["projects"],
    format: Format::Lines {
        markers: &["\"usageMetadata\""],
        parse,
    },
    identify: |_, _| {},
    agent_files,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    uuid: Option<String>,
    session_id: Option<String>,
    timestamp: Option<String>,
    cwd: Option<PathBuf>,
    model: Option<String>,
    agent_id: Option<String>,
    agent_name: Option<String>,
    forked_from: Option<serde::de::IgnoredAny>,
    usage_metadata: Option<Counts>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Counts {
    /// Includes what came from the cache.
    prompt_token_count: u64,
    cached_content_token_count: u64,
    candidates_token_count: u64,
    total_token_count: u64,
}

/// The file beside an agent's transcript.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Meta {
    /// Zero for an agent that the session itself started.
    pub depth: Option<u64>,
    #[serde(default)]
    persisted_cli_flags: Flags,
}

#[derive(Default, Deserialize)]
struct Flags {
    model: Option<String>,
}

impl Meta {
    pub fn of(transcript: &Path) -> Option<Self> {
        serde_json::from_str(&files::read_small(&transcript.with_extension("meta.json"))?).ok()
    }

    pub fn model(self) -> Option<String> {
        self.persisted_cli_flags.model
    }
}

fn parse(json: &[u8], reading: &mut Reading<'_>) -> serde_json::Result<()> {
    let row: Row = serde_json::from_slice(json)?;
    let Some(counts) = row.usage_metadata else {
        return Ok(());
    };
    let position = &mut reading.position;
    if row.model.is_some() {
        position.model = row.model;
    } else if position.model.is_none() {
        position.model = Meta::of(reading.file).and_then(Meta::model);
    }
    let model = position.model.as_deref().unwrap_or(UNKNOWN).to_owned();
    position.conversation = Conversation {
        session: row.session_id,
        cwd: row.cwd,
        agent: row.agent_id,
        agent_type: row.agent_name,
        workflow: None,
    };

    // Some providers count thinking inside the reply and some beside it. The total has it once.
    let generated = counts
        .total_token_count
        .saturating_sub(counts.prompt_token_count);
    let cached = counts.cached_content_token_count;
    let usage = Usage {
        input_tokens: counts.prompt_token_count.saturating_sub(cached),
        output_tokens: generated.max(counts.candidates_token_count),
        cache_read_tokens: cached,
        cache_write_tokens: 0,
    };
    let id = match row.uuid {
        Some(uuid) => fingerprint([uuid.as_bytes()]),
        None => reading.id_of_line(),
    };
    reading.add(Request {
        id,
        time: reading.time(row.timestamp.as_deref()),
        model,
        usage,
        context_tokens: usage.prompt(),
        is_inherited: row.forked_from.is_some(),
        ..Request::default()
    });
    Ok(())
}

/// A session's transcript is in `chats`, and `subagents` is beside that.
pub fn agents_folder(transcript: &Path, session: &str) -> Option<PathBuf> {
    if session.is_empty() {
        return None;
    }
    Some(
        transcript
            .parent()?
            .with_file_name("subagents")
            .join(session),
    )
}

fn agent_files(transcript: &Path, session: &str, changed_after: Time) -> Vec<PathBuf> {
    match agents_folder(transcript, session) {
        Some(folder) => changed_files(&folder, "jsonl", changed_after),
        None => Vec::new(),
    }
}
