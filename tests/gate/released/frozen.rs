//! A release's sample: the files of a home in which it was used, that repository's history, and its outputs.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use regex::{Captures, Regex};
use serde_json::{Map, Value, json};

use crate::sandbox::{GATE, Sandbox, files_in, run};

/// What git keeps for itself, which the history brings back, and the copies that `register` makes of bundled text.
const LEFT_OUT: [&str; 3] = ["app/.git/", ".claude/skills/", ".agents/"];
const KEPT: [&str; 2] = ["app/.git/gate/", "app/.git/hooks/"];

/// The text of each of its three files.
pub struct Frozen {
    stored: String,
    outputs: String,
    history: String,
}

impl Frozen {
    pub fn of(sandbox: &Sandbox, outputs: &Map<String, Value>) -> Self {
        let mut stored = Map::new();
        for file in files_in(&sandbox.home) {
            let name = file.strip_prefix(&sandbox.home).unwrap().to_str().unwrap();
            let is_in = |folders: &[&str]| folders.iter().any(|folder| name.starts_with(folder));
            if is_in(&KEPT) || !is_in(&LEFT_OUT) {
                stored.insert(name.to_owned(), encode(&fs::read(&file).unwrap()));
            }
        }
        stored.sort_keys();
        let pretty = |map| serde_json::to_string_pretty(map).unwrap();
        Self {
            stored: with_marks(&pretty(&stored), sandbox),
            outputs: with_marks(&pretty(outputs), sandbox),
            history: with_marks(&sandbox.git(&["fast-export", "--all"]), sandbox),
        }
    }

    /// Each as if it had been made just now, since requests expire and old checkpoints are deleted.
    pub fn released() -> Vec<Self> {
        let mut samples = Vec::new();
        for entry in fs::read_dir(fixtures()).unwrap() {
            let folder = entry.unwrap().path();
            let read = |name| fs::read_to_string(folder.join(name)).unwrap();
            let history = read("history");
            let age = age_of(&history);
            samples.push(Self {
                stored: later_by(age, &read("stored.json")),
                outputs: later_by(age, &read("outputs.json")),
                history,
            });
        }
        samples
    }

    pub fn write_if_missing(&self) {
        let folder = fixtures().join(env!("CARGO_PKG_VERSION"));
        if folder.exists() {
            return;
        }
        // Other tests are reading the samples, and must not see half of one.
        let draft = tempfile::tempdir_in(fixtures().parent().unwrap()).unwrap();
        fs::write(draft.path().join("stored.json"), &self.stored).unwrap();
        fs::write(draft.path().join("outputs.json"), &self.outputs).unwrap();
        fs::write(draft.path().join("history"), &self.history).unwrap();
        fs::rename(draft.keep(), &folder).unwrap();
        panic!("this version had no sample: commit {}", folder.display());
    }

    pub fn thaw(&self) -> Sandbox {
        let sandbox = Sandbox::new();
        run(
            sandbox.command("git").args(["fast-import", "--quiet"]),
            with_places(&self.history, &sandbox),
        )
        .ok();
        sandbox.git(&["reset", "-q"]);
        let stored: Map<String, Value> =
            serde_json::from_str(&with_places(&self.stored, &sandbox)).unwrap();
        for (name, content) in stored {
            let name = format!("~/{name}");
            match content
                .as_str()
                .and_then(|it| it.strip_prefix("#!/bin/sh\n"))
            {
                Some(body) => sandbox.script(&name, body.trim_end()),
                None => sandbox.write(&name, decode(&content)),
            };
        }
        sandbox
    }

    pub fn names(&self) -> Vec<String> {
        let stored: Map<String, Value> = serde_json::from_str(&self.stored).unwrap();
        stored.keys().cloned().collect()
    }

    pub fn outputs(&self, sandbox: &Sandbox) -> Map<String, Value> {
        serde_json::from_str(&with_places(&self.outputs, sandbox)).unwrap()
    }
}

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/released")
}

/// How long ago its first commit was made.
fn age_of(history: &str) -> Duration {
    let committer = Regex::new(r"\ncommitter .* (\d+) ").unwrap();
    let seconds = committer.captures(history).unwrap()[1].parse().unwrap();
    let made = SystemTime::UNIX_EPOCH + Duration::from_secs(seconds);
    // Making a sample takes a while, and none of it should lie in the future.
    let age = made
        .elapsed()
        .unwrap()
        .saturating_sub(Duration::from_mins(1));
    Duration::from_secs(age.as_secs())
}

/// Moves every time on, and leaves its fraction and zone as they were written.
fn later_by(shift: Duration, text: &str) -> String {
    let time = Regex::new(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d").unwrap();
    let moved = time.replace_all(text, |found: &Captures<'_>| {
        let later = humantime::parse_rfc3339_weak(&found[0]).unwrap() + shift;
        let written = humantime::format_rfc3339_seconds(later).to_string();
        written.trim_end_matches('Z').to_owned()
    });
    moved.into_owned()
}

/// Text stays readable. In a binary file a mark would shift what follows it, so that is kept exactly.
fn encode(bytes: &[u8]) -> Value {
    if let Ok(text) = str::from_utf8(bytes)
        && !text.contains('\0')
    {
        return text.into();
    }
    let digits: Vec<String> = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    json!({"hex": digits.concat()})
}

fn decode(content: &Value) -> Vec<u8> {
    if let Some(text) = content.as_str() {
        return text.into();
    }
    let digits = content["hex"].as_str().unwrap();
    let mut bytes = Vec::new();
    for start in (0..digits.len()).step_by(2) {
        bytes.push(u8::from_str_radix(&digits[start..start + 2], 16).unwrap());
    }
    bytes
}

fn with_marks(text: &str, sandbox: &Sandbox) -> String {
    let mut text = format!("{text}\n");
    for (mark, place) in places(sandbox) {
        text = text.replace(&place, mark);
    }
    text
}

fn with_places(text: &str, sandbox: &Sandbox) -> String {
    let mut text = text.to_owned();
    for (mark, place) in places(sandbox) {
        text = text.replace(mark, &place);
    }
    text
}

/// The paths that differ from run to run, and what stands for each in a sample.
fn places(sandbox: &Sandbox) -> [(&'static str, String); 3] {
    // The folder of a project's checkpoints is named after its path.
    let hash = blake3::hash(sandbox.repo.as_os_str().as_encoded_bytes()).to_string();
    [
        ("<checkpoints>", hash[..16].to_owned()),
        ("<gate>", GATE.to_owned()),
        ("<home>", sandbox.home.to_str().unwrap().to_owned()),
    ]
}
