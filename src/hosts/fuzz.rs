//! Fuzzing entries for what the hosts write. Every host reads every input.

#![expect(clippy::unwrap_used, reason = "a panic is how an entry fails")]

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use super::definition::Definition;
use super::usage::{Format, Position};
use super::{Host, Payload, worker};
use crate::config::Config;
use crate::domain::time::Time;
use crate::domain::usage::Request;
use crate::domain::verdict::Reply;
use crate::sys::files;
use crate::sys::tail::Backwards;

/// Whatever a payload holds, a denial of it is one line of JSON.
pub fn payload(json: &str) {
    for &host in Host::ALL {
        let Some(payload) = Payload::parse(host, json) else {
            return;
        };
        payload.decode();
        if let Some(reply) = payload.encode(&Reply::denial(payload.input())) {
            serde_json::from_str::<serde::de::IgnoredAny>(&reply).unwrap();
            assert!(!reply.trim_end().contains('\n'));
        }
    }
}

pub fn worker(output: &str) {
    for agent in worker::all(&Config::default()) {
        let mut stream = agent.stream();
        for line in output.lines() {
            stream.read_line(line);
        }
        stream.finish();
    }
}

pub fn frontmatter(text: &[u8], folder: &Path) {
    let file = folder.join("agent.md");
    fs::write(&file, text).unwrap();
    if let Some(definition) = Definition::read(&file) {
        definition.model();
        definition.field("name");
    }
}

/// Reading a transcript while it grows gives what reading it whole does. Returns every host's requests.
pub fn usage(transcript: &[u8], folder: &Path) -> Vec<Request> {
    let file = folder.join("session.jsonl");
    fs::write(&file, &transcript[..transcript.len() / 2]).unwrap();
    let mut beginnings = Vec::new();
    for host in Host::ALL {
        beginnings.push(host.usage.read(&file, Position::default()).unwrap());
    }

    fs::write(&file, transcript).unwrap();
    let lines = Backwards::all(files::open(&file).unwrap());
    assert!(lines.eq(transcript.rsplit(|byte| *byte == b'\n')));

    let mut requests = Vec::new();
    for (host, mut pieces) in Host::ALL.iter().zip(beginnings) {
        let whole = host.usage.read(&file, Position::default()).unwrap();
        // A line that is JSON before its end, such as `{}x`, is counted only by a read that stops there.
        let stopped_at = pieces.position.offset as usize;
        let is_between_lines = stopped_at == 0
            || transcript[stopped_at - 1] == b'\n'
            || transcript[stopped_at] == b'\n';
        let rest = host.usage.read(&file, pieces.position).unwrap();
        pieces.requests.extend(rest.requests);
        if is_between_lines && matches!(host.usage.format, Format::Lines { .. }) {
            assert_eq!(by_id(&pieces.requests), by_id(&whole.requests), "{host:?}");
        }
        requests.extend(whole.requests);
    }
    requests
}

/// Leaves out the time, which may be the file's own.
fn by_id(requests: &[Request]) -> BTreeMap<u64, Request> {
    let mut latest = BTreeMap::new();
    for request in requests {
        let mut request = request.clone();
        request.time = Time::default();
        latest.insert(request.id, request);
    }
    latest
}
