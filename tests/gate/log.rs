//! `gate log`, and the journals that its tests and the report's are given.

use std::fs::{self, File, OpenOptions};
use std::io::{BufRead, BufReader, Write};
use std::process::Child;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::sandbox::{GATE, Sandbox, eventually, merged, start};

pub const JOURNAL: &str = "~/.local/state/gate/journal.jsonl";
const SEGMENT: &str = "~/.local/state/gate/journal/2026-01-01T000000.000Z.jsonl";

pub fn hours_ago(hours: u64) -> String {
    humantime::format_rfc3339_millis(SystemTime::now() - Duration::from_secs(hours * 3600))
        .to_string()
}

/// A journal line from just now: an allowed launch, unless the fields say otherwise.
pub fn entry(fields: Value) -> String {
    let launch = json!({"version": 1, "time": hours_ago(0), "kind": "launch", "outcome": "allowed", "subject": "a"});
    format!("{}\n", merged(launch, fields))
}

fn about(subject: impl ToString) -> String {
    entry(json!({"subject": subject.to_string()}))
}

fn append(sandbox: &Sandbox, text: &str) {
    let mut journal = OpenOptions::new()
        .append(true)
        .create(true)
        .open(sandbox.path(JOURNAL))
        .unwrap();
    journal.write_all(text.as_bytes()).unwrap();
}

fn subjects(sandbox: &Sandbox, args: &[&str]) -> Vec<String> {
    let entries = sandbox
        .gate(&[&["log", "--json"], args].concat())
        .ok()
        .json();
    entries
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| entry["subject"].as_str().unwrap().to_owned())
        .collect()
}

/// Ends the process also when its test fails.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn an_empty_journal_says_so() {
    let sandbox = Sandbox::new();
    sandbox.gate(&["log"]).ok().says("Nothing is recorded yet");
    assert_eq!(sandbox.gate(&["log", "--json"]).ok().json(), json!([]));
}

#[test]
fn the_last_entries_come_newest_last_across_files() {
    let sandbox = Sandbox::new();
    sandbox.write(SEGMENT, (0..900).map(about).collect::<String>());
    sandbox.write(JOURNAL, about(900) + &about(901));
    assert_eq!(subjects(&sandbox, &["-n", "3"]), ["899", "900", "901"]);
    assert_eq!(subjects(&sandbox, &[]).len(), 100);
    assert_eq!(subjects(&sandbox, &["--since", "1h"]).len(), 902);
}

#[test]
fn a_session_and_a_time_select_entries_also_out_of_order() {
    let sandbox = Sandbox::new();
    let lines = [("a", "s1", 0), ("b", "s1", 5), ("c", "s10", 0)].map(|(subject, session, age)| {
        entry(json!({"subject": subject, "session": session, "time": hours_ago(age)}))
    });
    sandbox.write(JOURNAL, lines.concat());
    assert_eq!(subjects(&sandbox, &["--session", "s1"]), ["a", "b"]);
    assert_eq!(subjects(&sandbox, &["--since", "2h"]), ["a", "c"]);
    sandbox
        .gate(&["log", "--since", "soon"])
        .exits(2)
        .says("not a duration");
}

#[test]
fn damaged_and_newer_lines_are_passed_over() {
    let sandbox = Sandbox::new();
    let newer = entry(json!({"version": 99}));
    sandbox.write(
        JOURNAL,
        format!(
            "{}{{\"versi\n\n{newer}{}",
            about("a").replace('\n', "\r\n"),
            about("b").trim()
        ),
    );
    assert_eq!(subjects(&sandbox, &[]), ["a", "b"]);
}

#[test]
fn a_line_shows_the_decision_and_obeys_no_control_character() {
    let sandbox = Sandbox::new();
    let fields = json!({
        "time": "2026-03-14T09:26:53Z", "outcome": "denied", "subject": "a\u{1b}[2J\nb", "rule": "heavy-model",
        "model": "opus\u{7}", "project": "/home/dev/app",
    });
    sandbox.write(JOURNAL, entry(fields));
    assert_eq!(
        sandbox.gate(&["log"]).ok().stdout,
        "2026-03-14 09:26:53  denied      launch    a\\u{1b}[2J\\nb  (rule heavy-model, opus\\u{7}, in app)\n"
    );
}

#[test]
fn following_loses_nothing_to_a_half_written_line_or_a_rotation() {
    let sandbox = Sandbox::new();
    let second = about("b");
    sandbox.write(JOURNAL, about("a") + &second[..20]);
    let printed = File::create(sandbox.path("~/out")).unwrap();
    let _log = Running(
        sandbox
            .command(GATE)
            .args(["log", "--follow", "--json"])
            .stdout(printed)
            .spawn()
            .unwrap(),
    );
    let shown = |count: usize| {
        eventually("entries", || {
            (sandbox.read("~/out").matches('\n').count() >= count).then_some(())
        })
    };
    shown(1);
    append(&sandbox, &second[20..]);
    shown(2);
    append(&sandbox, &about("c"));
    fs::create_dir(sandbox.path(SEGMENT).parent().unwrap()).unwrap();
    fs::rename(sandbox.path(JOURNAL), sandbox.path(SEGMENT)).unwrap();
    append(&sandbox, &["d", "e", "f", "g"].map(about).concat());
    shown(7);
    let subject = |line| {
        serde_json::from_str::<Value>(line).unwrap()["subject"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    assert_eq!(
        sandbox
            .read("~/out")
            .lines()
            .map(subject)
            .collect::<String>(),
        "abcdefg"
    );
}

#[test]
fn following_ends_when_its_reader_has_gone() {
    let sandbox = Sandbox::new();
    sandbox.write(JOURNAL, about("a"));
    let mut log = Running(start(sandbox.command(GATE).args(["log", "--follow"])));
    BufReader::new(log.0.stdout.take().unwrap())
        .read_line(&mut String::new())
        .unwrap();
    let status = eventually("the end", || {
        append(&sandbox, &about("b"));
        log.0.try_wait().unwrap()
    });
    assert!(status.success());
}
