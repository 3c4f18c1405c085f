//! The usage that Droid records: only a session's running totals, in a file beside its transcript.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::domain::time::Time;
use crate::domain::usage::{Request, UNKNOWN, Usage, fingerprint};
use crate::hosts::json::Object;
use crate::hosts::usage::{Conversation, Format, Reading, UsageRecords};
use crate::sys::{clock, files};

pub const USAGE: UsageRecords = UsageRecords {
    folders: &["sessions"],
    format: Format::Totals {
        extension: EXTENSION,
        parse,
    },
    identify,
    agent_files,
};

const EXTENSION: &str = "settings.json";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Session {
    model: Option<String>,
    token_usage: Option<Counts>,
    #[serde(default, rename = "childInclusiveTokenUsageBySessionId")]
    children: Map<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Counts {
    input_tokens: u64,
    output_tokens: u64,
    thinking_tokens: u64,
    cache_read_tokens: u64,
    cache_creation_tokens: u64,
}

/// What the totals gained on one day and with one model is one request, which grows from read to read.
fn parse(json: &[u8], reading: &mut Reading<'_>) -> serde_json::Result<()> {
    let session: Session = serde_json::from_slice(json)?;
    let Some(counts) = session.token_usage else {
        return Ok(());
    };
    let transcript = transcript_of(reading.file);
    let position = &mut reading.position;
    if position.conversation.cwd.is_none() {
        position.conversation.cwd = cwd_of(&transcript);
    }
    let is_same_day =
        clock::local(position.totals_time).date() == clock::local(reading.modified).date();
    if !is_same_day || position.model != session.model {
        position.earlier_totals = position.totals;
    }
    position.totals_time = reading.modified;
    position.totals = Usage {
        input_tokens: counts.input_tokens,
        output_tokens: counts.output_tokens.saturating_add(counts.thinking_tokens),
        cache_read_tokens: counts.cache_read_tokens,
        cache_write_tokens: counts.cache_creation_tokens,
    };
    position.model.clone_from(&session.model);

    let cwd = position.conversation.cwd.clone().unwrap_or_default();
    let model = match session.model {
        Some(id) => super::models::real_model(&cwd, id),
        None => UNKNOWN.to_owned(),
    };
    let name = transcript.file_name().unwrap_or_default();
    let start = position.earlier_totals.total().to_le_bytes();
    let request = Request {
        id: fingerprint([name.as_encoded_bytes(), &start]),
        time: reading.modified,
        model,
        usage: position.totals.beyond(position.earlier_totals),
        ..Request::default()
    };
    reading.add(request);
    Ok(())
}

fn transcript_of(totals: &Path) -> PathBuf {
    totals.with_extension("").with_extension("jsonl")
}

fn cwd_of(transcript: &Path) -> Option<PathBuf> {
    let (file, _) = files::open(transcript).ok()?;
    let first = BufReader::new(file).lines().next()?.ok()?;
    Object::parse(&first)?.get("cwd")
}

fn identify(file: &Path, conversation: &mut Conversation) {
    if let Some(id) = transcript_of(file).file_stem() {
        conversation.session = Some(id.to_string_lossy().into_owned());
    }
}

/// An agent is a session of its own, which its caller's totals name.
fn agent_files(transcript: &Path, _session: &str, changed_after: Time) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let Some(json) = files::read_small(&transcript.with_extension(EXTENSION)) else {
        return found;
    };
    let Ok(session) = serde_json::from_str::<Session>(&json) else {
        return found;
    };
    for child in session.children.keys() {
        let file = transcript.with_file_name(format!("{child}.{EXTENSION}"));
        if files::modified(&file) >= Some(changed_after) {
            found.push(file);
        }
    }
    found
}
