//! OpenCode keeps its sessions in a database. So the plugin reports each reply's tokens, and gate keeps the records:
//! `<session>.jsonl`, and `<session>/<agent>.jsonl` for each of its agents.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::domain::time::Time;
use crate::domain::usage::{Request, UNKNOWN, Usage, fingerprint};
use crate::hosts::json::Object;
use crate::hosts::usage::{Conversation, Format, Reading, UsageRecords, changed_files};
use crate::sys::{clock, files, places};

pub const USAGE: UsageRecords = UsageRecords {
    folders: &[SESSIONS],
    format: Format::Lines {
        markers: &["\"usage\""],
        parse,
    },
    identify: |_, _| {},
    agent_files,
};

const SESSIONS: &str = "sessions";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Row {
    version: u32,
    id: String,
    time: Time,
    model: String,
    usage: Usage,
    conversation: Conversation,
}

pub fn folder() -> PathBuf {
    places::state_dir().join("usage/opencode")
}

/// `None` for an id that would not be one plain file name.
pub fn file(session: &str, agent: Option<&str>) -> Option<PathBuf> {
    let mut path = folder().join(SESSIONS);
    for id in [session].into_iter().chain(agent) {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        if id.is_empty() || !id.chars().all(is_plain) {
            return None;
        }
        path.push(id);
    }
    Some(path.with_extension("jsonl"))
}

/// A reply's `tokens`, as OpenCode gives them everywhere.
pub fn tokens(tokens: &Object<'_>) -> Usage {
    let cache = tokens.object("cache");
    let output: u64 = tokens.get("output").unwrap_or(0);
    Usage {
        input_tokens: tokens.get("input").unwrap_or(0),
        output_tokens: output.saturating_add(tokens.get("reasoning").unwrap_or(0)),
        cache_read_tokens: cache.get("read").unwrap_or(0),
        cache_write_tokens: cache.get("write").unwrap_or(0),
    }
}

/// Appends the reply that the plugin reports. A second copy of the plugin repeats its id, so it counts once.
pub fn record(fields: &Object<'_>) -> Result<()> {
    let session = fields.text("session_id").unwrap_or_default();
    let agent = fields.name("agent_id");
    let path = file(&session, agent.as_deref()).context("the session's id is not a plain name")?;
    let row = Row {
        version: VERSION,
        id: fields.name("message_id").context("the reply has no id")?,
        time: clock::now(),
        model: fields.name("model").unwrap_or_else(|| UNKNOWN.to_owned()),
        usage: tokens(&fields.object("tokens")),
        conversation: Conversation {
            session: Some(session),
            cwd: fields.get("cwd"),
            agent,
            agent_type: fields.name("agent_type"),
            workflow: None,
        },
    };
    let line = serde_json::to_string(&row)? + "\n";
    files::open_private(&path, OpenOptions::new().append(true).create(true))
        .and_then(|mut file| file.write_all(line.as_bytes()))
        .with_context(|| format!("cannot write {}", path.display()))
}

fn parse(json: &[u8], reading: &mut Reading<'_>) -> serde_json::Result<()> {
    let row: Row = serde_json::from_slice(json)?;
    if row.version > VERSION {
        return Err(serde::de::Error::custom("a newer gate wrote it"));
    }
    reading.position.conversation = row.conversation;
    reading.add(Request {
        id: fingerprint([row.id.as_bytes()]),
        time: row.time,
        model: row.model,
        usage: row.usage,
        context_tokens: row.usage.prompt(),
        ..Request::default()
    });
    Ok(())
}

fn agent_files(transcript: &Path, _session: &str, changed_after: Time) -> Vec<PathBuf> {
    changed_files(&transcript.with_extension(""), "jsonl", changed_after)
}
