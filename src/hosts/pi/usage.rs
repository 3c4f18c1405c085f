//! The usage that pi records: a row for each reply, in the session's transcript.

use std::path::PathBuf;

use serde::Deserialize;

use crate::domain::usage::{Request, UNKNOWN, Usage, fingerprint};
use crate::hosts::usage::{Format, Reading, UsageRecords};

pub const USAGE: UsageRecords = UsageRecords {
    folders: &["sessions"],
    format: Format::Lines {
        markers: &["\"usage\"", "\"type\":\"session\""],
        parse,
    },
    identify: |_, _| {},
    agent_files: |_, _, _| Vec::new(),
};

#[derive(Deserialize)]
struct Row {
    #[serde(rename = "type")]
    kind: String,
    #[serde(default)]
    id: String,
    #[serde(default)]
    timestamp: String,
    cwd: Option<PathBuf>,
    message: Option<Spent>,
    /// A row for a request that is no reply, such as a compaction, has these itself.
    model: Option<String>,
    usage: Option<Counts>,
}

#[derive(Deserialize)]
struct Spent {
    model: Option<String>,
    usage: Option<Counts>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Counts {
    input: u64,
    output: u64,
    cache_read: u64,
    cache_write: u64,
}

fn parse(json: &[u8], reading: &mut Reading<'_>) -> serde_json::Result<()> {
    let row: Row = serde_json::from_slice(json)?;
    let time = reading.time(Some(&row.timestamp));
    let position = &mut reading.position;
    if row.kind == "session" {
        position.conversation.session = Some(row.id);
        position.conversation.cwd = row.cwd;
        position.totals_time = time;
        return Ok(());
    }
    let spent = row.message.unwrap_or(Spent {
        model: row.model,
        usage: row.usage,
    });
    let Some(counts) = spent.usage else {
        return Ok(());
    };
    if spent.model.is_some() {
        position.model = spent.model;
    }
    let usage = Usage {
        input_tokens: counts.input,
        output_tokens: counts.output,
        cache_read_tokens: counts.cache_read,
        cache_write_tokens: counts.cache_write,
    };
    let request = Request {
        // An id alone is too short to be unique among all sessions.
        id: fingerprint([row.id.as_bytes(), row.timestamp.as_bytes()]),
        time,
        model: position.model.as_deref().unwrap_or(UNKNOWN).to_owned(),
        usage,
        context_tokens: usage.prompt(),
        // A fork starts with copies of rows that are older than itself.
        is_inherited: time < position.totals_time,
        ..Request::default()
    };
    reading.add(request);
    Ok(())
}
