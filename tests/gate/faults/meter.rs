//! Under every fault, the totals that the caps go by stay exact, or the person hears that they are not.

use std::fs::{self, File};

use serde_json::{Value, json};

use super::{BINARY_DAMAGES, CAPPED, at_every_write, disk_with_room};
use crate::caps::{append, call_in, costing, said_to_user, spend, step, transcript, with_caps};
use crate::meter::{input, jsonl, reply};
use crate::sandbox::{SESSION, Sandbox, files_in};

const METER: &str = "~/.local/state/gate/meter";
const HIGH_CAPS: &str = "cost = 1000\ndaily_cost = 1000";

/// The session has cost $3, of which $2 are an agent's that finished a while ago. Another has cost $4.
fn counted() -> Sandbox {
    let sandbox = with_caps(HIGH_CAPS);
    let agent = format!("{SESSION}/subagents/agent-a");
    spend(&sandbox, SESSION, "own", 1.0);
    spend(&sandbox, &agent, "agent's", 2.0);
    spend(&sandbox, "other", "other's", 4.0);
    let earlier = std::time::SystemTime::now() - std::time::Duration::from_secs(5);
    let file = File::open(sandbox.path(&transcript(&agent))).unwrap();
    file.set_modified(earlier).unwrap();
    step(&sandbox).is_silent();
    sandbox
}

#[track_caller]
fn has_totals(sandbox: &Sandbox, session: &str, day: &str) {
    sandbox.user_config("[budget]\ncost = 0.001\ndaily_cost = 0.001");
    step(sandbox)
        .is("deny", &format!("This session has cost {session} "))
        .is("deny", &format!("Today's sessions have cost {day} "));
    sandbox.user_config(&format!("[budget]\n{HIGH_CAPS}"));
}

#[test]
fn two_hundred_racing_hooks_count_each_request_once() {
    let sandbox = counted();
    let mut calls = Vec::new();
    for number in 0..50 {
        let session = format!("s{number}");
        spend(&sandbox, &session, "in every session", 1.0);
        spend(&sandbox, &session, &session, 0.1);
        spend(&sandbox, SESSION, &format!("own {number}"), 0.01);
        for session in [&session, &session, SESSION, SESSION] {
            calls.push(call_in(&sandbox, session));
        }
    }
    assert_eq!(sandbox.race(&calls), 200);
    // On an overloaded machine a hook may give up on the lock. A prompt counts what it left.
    sandbox.hook(&sandbox.event("UserPromptSubmit", json!({"prompt": "Go on"})));
    has_totals(&sandbox, "$3.50", "$13.50");
}

#[test]
fn damaged_or_deleted_totals_and_cursors_are_counted_again() {
    for folder in ["totals", "cursors", ""] {
        let sandbox = counted();
        let folder = sandbox.path(&format!("{METER}/{folder}"));
        for damage in BINARY_DAMAGES {
            for file in files_in(&folder) {
                fs::write(&file, damage(fs::read(&file).unwrap())).unwrap();
            }
            has_totals(&sandbox, "$3.00", "$7.00");
        }
        fs::remove_dir_all(folder).unwrap();
        spend(&sandbox, SESSION, "later", 0.5);
        has_totals(&sandbox, "$3.50", "$7.50");
    }
}

#[test]
fn a_newer_gates_files_are_left_alone() {
    let sandbox = counted();
    let mut newer = Vec::new();
    for file in files_in(&sandbox.path(METER)) {
        if file.extension() == Some("v1".as_ref()) {
            fs::remove_file(&file).unwrap();
            fs::write(file.with_extension("v2"), "newer").unwrap();
            newer.push(file.with_extension("v2"));
        }
    }
    assert_eq!(newer.len(), 6);
    has_totals(&sandbox, "$3.00", "$7.00");
    for file in newer {
        assert_eq!(fs::read_to_string(file).unwrap(), "newer");
    }
}

#[test]
fn a_full_disk_is_owned_up_to_and_what_it_missed_is_counted_later() {
    for room in [0, 512] {
        let sandbox = counted();
        for number in 0..100 {
            spend(&sandbox, SESSION, &number.to_string(), 0.01);
        }
        let answer = sandbox.hook_under(&disk_with_room(room), &call_in(&sandbox, SESSION));
        assert!(said_to_user(answer.is("allow", "")).contains("a cap may not hold"));
        has_totals(&sandbox, "$4.00", "$8.00");
    }
}

#[test]
fn a_line_past_the_limit_is_owned_up_to_and_hides_no_other() {
    let sandbox = counted();
    let path = sandbox.path(&transcript(SESSION));
    let file = File::options().write(true).open(path).unwrap();
    file.set_len(200 << 20).unwrap();
    let next = format!("\n{}", jsonl(&[costing("next", 0.5)]));
    append(&sandbox, &transcript(SESSION), &next);
    let answer = sandbox.hook_under(CAPPED, &call_in(&sandbox, SESSION));
    assert!(said_to_user(&answer).contains("records that it cannot read"));
    has_totals(&sandbox, "$3.50", "$7.50");
}

#[test]
fn counts_too_large_to_add_up_reach_the_cap() {
    let sandbox = counted();
    let rows: [Value; 3] = [
        reply("a", input(u64::MAX)),
        reply("b", json!({"input_tokens": 1, "output_tokens": u64::MAX})),
        reply("c", input(1)),
    ];
    append(&sandbox, &transcript(SESSION), &jsonl(&rows));
    step(&sandbox).is("deny", "the cap is $1");
}

#[test]
#[ignore = "needs strace"]
fn a_fault_at_any_write_leaves_the_totals_exact() {
    at_every_write(|fault| {
        let sandbox = with_caps(HIGH_CAPS);
        spend(&sandbox, "other", "other's", 4.0);
        for id in ["first", "second"] {
            spend(&sandbox, SESSION, id, 1.0);
            fault.hook(&sandbox, &call_in(&sandbox, SESSION));
        }
        has_totals(&sandbox, "$2.00", "$6.00");
    });
}
