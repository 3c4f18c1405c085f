//! The usage that Codex records, in one rollout file for each thread.
//!
//! Every version writes running totals after a request, and may repeat them. Newer ones also write a record of the request.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use crate::domain::time::Time;
use crate::domain::usage::{PlanWindow, Request, UNKNOWN, Usage, fingerprint};
use crate::hosts::usage::{Conversation, Format, Reading, UsageRecords, changed_files};
use crate::sys::files;

pub const USAGE: UsageRecords = UsageRecords {
    folders: FOLDERS,
    format: Format::Lines {
        markers: &[
            "\"token_count\"",
            "\"token_usage_record\"",
            "\"turn_context\"",
            "\"session_meta\"",
        ],
        parse,
    },
    identify,
    agent_files,
};

const FOLDERS: &[&str] = &["sessions", "archived_sessions"];

/// A thread that started longer ago than this is found through its own hooks, and not by a search.
const SEARCHED: Duration = Duration::from_secs(2 * 86_400);

#[derive(Deserialize)]
struct Row<'a> {
    timestamp: Option<&'a str>,
    #[serde(rename = "type")]
    kind: &'a str,
    payload: Payload<'a>,
}

/// The fields of all four kinds of row.
#[derive(Deserialize)]
struct Payload<'a> {
    id: Option<&'a str>,
    session_id: Option<&'a str>,
    forked_from_id: Option<&'a str>,
    cwd: Option<PathBuf>,
    #[serde(default)]
    source: Value,
    model: Option<String>,
    response_id: Option<&'a str>,
    usage: Option<Counts>,
    info: Option<Totals>,
    rate_limits: Option<RateLimits>,
}

#[derive(Deserialize)]
struct Totals {
    total_token_usage: Option<Counts>,
    last_token_usage: Option<Counts>,
}

#[derive(Clone, Copy, Deserialize)]
struct Counts {
    input_tokens: Option<u64>,
    cached_input_tokens: Option<u64>,
    cache_write_input_tokens: Option<u64>,
    output_tokens: Option<u64>,
}

#[derive(Deserialize)]
struct RateLimits {
    primary: Option<RateLimit>,
    secondary: Option<RateLimit>,
}

#[derive(Deserialize)]
struct RateLimit {
    used_percent: Option<f64>,
    window_minutes: Option<u64>,
    /// Seconds since 1970.
    #[serde(default)]
    resets_at: Value,
    resets_in_seconds: Option<u64>,
}

fn parse(json: &[u8], reading: &mut Reading<'_>) -> serde_json::Result<()> {
    let row: Row<'_> = serde_json::from_slice(json)?;
    let time = reading.time(row.timestamp);
    let payload = row.payload;
    match row.kind {
        // A fork also repeats its parent's first row.
        "session_meta" if reading.position.thread.is_none() => {
            reading.position.thread = payload.id.map(String::from);
            reading.position.conversation = payload.conversation();
            if let Some(parent) = payload.forked_from_id
                && payload.id != Some(parent)
            {
                reading.position.inherited = keys_of_parent(reading.file, parent, time);
            }
        }
        "turn_context" if payload.model.is_some() => reading.position.model = payload.model,
        "token_usage_record" => {
            let Some(counts) = payload.usage else {
                return Ok(());
            };
            reading.position.has_requests = true;
            let key = payload.key().unwrap_or_else(|| reading.id_of_line());
            add(reading, key, time, payload.model, counts.usage());
        }
        "event_msg" => add_totals(payload, time, reading),
        _ => {}
    }
    Ok(())
}

fn add_totals(payload: Payload<'_>, time: Time, reading: &mut Reading<'_>) {
    if let Some(limits) = &payload.rate_limits {
        let windows = limits.windows(time);
        if !windows.is_empty() {
            reading.position.plan = windows;
        }
    }
    let Some(info) = &payload.info else { return };
    let earlier = reading.position.totals;
    if let Some(totals) = info.total_token_usage {
        reading.position.totals = totals.usage();
        if reading.position.totals == earlier {
            return;
        }
    }
    if reading.position.has_requests {
        return;
    }
    let usage = match info.last_token_usage {
        Some(last) => last.usage(),
        None => reading.position.totals.beyond(earlier),
    };
    let key = payload.key().unwrap_or_else(|| reading.id_of_line());
    add(reading, key, time, payload.model, usage);
}

fn add(reading: &mut Reading<'_>, key: u64, time: Time, model: Option<String>, usage: Usage) {
    let position = &mut reading.position;
    if position.inherited.contains(&key) {
        return;
    }
    position.inherited.clear();
    let thread = match &position.thread {
        Some(id) => id.as_bytes(),
        None => reading.file.as_os_str().as_encoded_bytes(),
    };
    let model = model.as_deref().or(position.model.as_deref());
    let request = Request {
        id: fingerprint([thread, &key.to_le_bytes()]),
        time,
        model: model.unwrap_or(UNKNOWN).to_owned(),
        usage,
        context_tokens: usage.prompt(),
        ..Request::default()
    };
    reading.add(request);
}

impl Payload<'_> {
    /// What tells a request from the others of its thread, and stays the same in a copy.
    fn key(&self) -> Option<u64> {
        if let Some(id) = self.response_id {
            return Some(fingerprint([id.as_bytes()]));
        }
        let totals = self.info.as_ref()?.total_token_usage?.usage();
        let counts = [
            totals.input_tokens,
            totals.cache_read_tokens,
            totals.output_tokens,
        ];
        Some(fingerprint([counts.map(u64::to_le_bytes).as_flattened()]))
    }

    fn conversation(&self) -> Conversation {
        let subagent = &self.source["subagent"];
        let spawn = &subagent["thread_spawn"];
        let parent = spawn["parent_thread_id"].as_str();
        let mut conversation = Conversation {
            session: self.session_id.or(parent).or(self.id).map(String::from),
            cwd: self.cwd.clone(),
            ..Conversation::default()
        };
        if !subagent.is_null() {
            let role = spawn["agent_role"].as_str().or(subagent.as_str());
            conversation.agent = self.id.map(String::from);
            conversation.agent_type = Some(role.unwrap_or("default").to_owned());
        }
        conversation
    }
}

impl Counts {
    /// OpenAI counts cached tokens as input too.
    fn usage(self) -> Usage {
        let cache_read_tokens = self.cached_input_tokens.unwrap_or(0);
        let cache_write_tokens = self.cache_write_input_tokens.unwrap_or(0);
        let cached = cache_read_tokens.saturating_add(cache_write_tokens);
        Usage {
            input_tokens: self.input_tokens.unwrap_or(0).saturating_sub(cached),
            output_tokens: self.output_tokens.unwrap_or(0),
            cache_read_tokens,
            cache_write_tokens,
        }
    }
}

impl RateLimits {
    fn windows(&self, reported: Time) -> Vec<PlanWindow> {
        let mut windows = Vec::new();
        for limit in [&self.primary, &self.secondary].into_iter().flatten() {
            let Some(percent) = limit.used_percent else {
                continue;
            };
            let minutes = limit.window_minutes.unwrap_or(0);
            let name = match minutes.div_ceil(60) {
                0 => "current".to_owned(),
                hours @ 1..=24 => format!("{hours}-hour"),
                hours => format!("{}-day", hours.div_ceil(24)),
            };
            // A window with no end given is over, at the latest, one whole length after this report.
            let longest = minutes.max(60).saturating_mul(60);
            let left = Duration::from_secs(limit.resets_in_seconds.unwrap_or(longest));
            let resets = match limit.resets_at.as_f64() {
                Some(seconds) => Time::from_seconds(seconds),
                None => reported + left,
            };
            windows.push(PlanWindow {
                name,
                percent,
                resets: Some(resets),
            });
        }
        windows
    }
}

/// The keys of what a thread had recorded when it was forked. With its file gone, the fork's copies count instead.
fn keys_of_parent(fork: &Path, parent: &str, forked: Time) -> Vec<u64> {
    let mut keys = Vec::new();
    let Some(file) = rollout_of(parent, fork) else {
        return keys;
    };
    for line in lines(&file) {
        let Ok(row) = serde_json::from_slice::<Row<'_>>(&line) else {
            continue;
        };
        if let Some(stamp) = row.timestamp
            && let Ok(time) = humantime::parse_rfc3339(stamp)
            && Time::from(time) > forked
        {
            break;
        }
        keys.extend(row.payload.key());
    }
    keys
}

/// A rollout's name ends in its thread's id.
fn rollout_of(thread: &str, beside: &Path) -> Option<PathBuf> {
    let is_top = |path: &&Path| FOLDERS.iter().any(|folder| path.ends_with(folder));
    if let Some(top) = beside.ancestors().find(is_top) {
        return USAGE.transcript(top.parent()?, thread, Time::default());
    }
    let end = format!("{thread}.jsonl");
    files::entries(beside.parent()?).find(|file| file.to_string_lossy().ends_with(&end))
}

fn lines(file: &Path) -> impl Iterator<Item = Vec<u8>> {
    let opened = files::open(file).into_iter();
    opened.flat_map(|(file, _)| BufReader::new(file).split(b'\n').map_while(Result::ok))
}

/// A rollout's first row says everything.
fn identify(_file: &Path, _conversation: &mut Conversation) {}

/// Rollouts are in `sessions/YYYY/MM/DD/`, and an agent's is never filed under an earlier day than its session's.
fn agent_files(transcript: &Path, session: &str, changed_after: Time) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let (Some(own_day), Some(top)) = (transcript.parent(), transcript.ancestors().nth(4)) else {
        return found;
    };
    if !top.ends_with("sessions") {
        return found;
    }
    let recent = (changed_after - SEARCHED).to_string()[..10].replace('-', "/");
    let first_day = top.join(recent).max(own_day.to_owned());

    let mut folders = vec![top.to_owned()];
    for _level in ["year", "month", "day"] {
        folders = folders
            .iter()
            .flat_map(|path| files::entries(path))
            .collect();
        folders.retain(|path| first_day.starts_with(path) || *path > first_day);
    }
    for day in folders {
        for file in changed_files(&day, "jsonl", changed_after) {
            if file != transcript && session_of(&file).as_deref() == Some(session) {
                found.push(file);
            }
        }
    }
    found
}

fn session_of(file: &Path) -> Option<String> {
    let first = lines(file).next()?;
    let row: Row<'_> = serde_json::from_slice(&first).ok()?;
    row.payload.conversation().session
}
