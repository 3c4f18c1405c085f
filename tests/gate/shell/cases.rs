//! The model-labelled cases in `tests/cases`. They are written for a home at `/home/dev` with the repository in `app`.

use serde_json::{Value, json};

use super::busy_repository;
use crate::sandbox::{Sandbox, merged};

fn check(cases: &str) {
    check_in(&busy_repository(), cases);
}

pub fn check_in(sandbox: &Sandbox, cases: &str) {
    let mut wrong = Vec::new();
    for (number, line) in cases.lines().enumerate() {
        let case: Value = serde_json::from_str(line).unwrap();
        let command = case["command"]
            .as_str()
            .unwrap()
            .replace("/home/dev", sandbox.home.to_str().unwrap());
        // A session for each, so that no case spends another's launch budget.
        let call = sandbox.call(
            case["tool"].as_str().unwrap_or("Bash"),
            json!({"command": command}),
        );
        let answer = sandbox.hook(&merged(
            call,
            json!({"session_id": format!("case-{number}")}),
        ));
        if answer.decision() != case["expect"] {
            wrong.push(format!(
                "{line}\n    {}: {}",
                answer.decision(),
                answer.reason()
            ));
        }
    }
    assert!(
        wrong.is_empty(),
        "{} wrong:\n{}",
        wrong.len(),
        wrong.join("\n")
    );
}

#[test]
fn commands_from_bug_reports_get_their_labelled_verdict() {
    check(include_str!("../../cases/shell.jsonl"));
}

#[test]
fn other_spellings_and_their_harmless_look_alikes_get_their_labelled_verdict() {
    check(include_str!("../../cases/shell-more.jsonl"));
}

#[test]
fn everyday_work_raises_no_alarm_in_a_busy_repository() {
    check(include_str!("../../cases/shell-everyday.jsonl"));
}

#[test]
fn commands_as_agents_write_them_get_their_labelled_verdict() {
    check(include_str!("../../cases/shell-agents.jsonl"));
}

#[test]
fn powershell_and_cmd_get_their_labelled_verdict() {
    check(include_str!("../../cases/shell-windows.jsonl"));
}
