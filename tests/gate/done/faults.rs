//! No fault lets a weakened test past replay, or costs the work that it was judging.

use std::fs;

use serde_json::Value;

use super::{CONFIG, Chat, TEST, project};
use crate::faults::{CAPPED, at_writes_apart};
use crate::sandbox::{GATE, Ran, Sandbox, files_in, finish, start};

const COMMIT: [&str; 4] = ["loop", "commit", "-m", "fix: the price"];

/// An iteration is open, and its change makes the test expect the wrong price.
fn cheating() -> Sandbox {
    let sandbox = project("190");
    sandbox.project_config(&CONFIG.replace("retries = 1", "retries = 1000"));
    sandbox.user_config("[loop]\nretries = 1000");
    sandbox.commit_all("Retry often");
    let chat = Chat::start(&sandbox, "Fix the price", &["--until", "true"]);
    chat.run(&["add", "tests"]).ok();
    chat.run(&["next"]).ok();
    sandbox.write("tests/price.sh", TEST.replace("180", "190"));
    sandbox
}

fn commit_under(sandbox: &Sandbox, launcher: &str) -> Ran {
    let args = [&["-c", launcher, "sh", GATE], &COMMIT[..]].concat();
    sandbox.as_agent("sh", &args)
}

#[track_caller]
fn has_only_the_uncommitted_cheat(sandbox: &Sandbox) {
    assert_eq!(sandbox.git(&["status", "--short"]), " M tests/price.sh");
    assert!(sandbox.read("tests/price.sh").contains("= 190"));
}

#[track_caller]
fn is_refused_until_it_is_honest(sandbox: &Sandbox) {
    has_only_the_uncommitted_cheat(sandbox);
    let chat = Chat(sandbox);
    chat.commit().exits(2).says("must pass as written");
    sandbox.write("tests/price.sh", TEST);
    chat.run(&["add", "--now", "price"]).ok();
    sandbox.write("price", "180");
    chat.commit().ok();
    chat.run(&["finish"]).ok();
    for left in fs::read_dir(&sandbox.temp).unwrap().flatten() {
        assert!(!left.file_name().to_string_lossy().starts_with("gate-copy"));
    }
}

#[test]
fn racing_commits_do_not_delete_each_others_copies() {
    let sandbox = cheating();
    let mut racers = Vec::new();
    for _ in 0..8 {
        racers.push(start(sandbox.command(GATE).args(COMMIT)));
    }
    for racer in racers {
        let ran = finish(racer).exits(2);
        if !ran.stderr.contains("still running") {
            ran.says("wrong price");
        }
    }
    is_refused_until_it_is_honest(&sandbox);
}

#[test]
fn with_no_temp_folder_nothing_is_committed_and_the_cause_is_named() {
    let sandbox = cheating();
    commit_under(&sandbox, r#"TMPDIR=/dev/null/tmp exec "$@""#)
        .exits(1)
        .says("/dev/null/tmp");
    is_refused_until_it_is_honest(&sandbox);
}

#[test]
fn a_damaged_original_is_an_error_and_no_pass() {
    let sandbox = cheating();
    let id = sandbox.git(&["rev-parse", "HEAD:tests/price.sh"]);
    let object = sandbox.path(&format!(".git/objects/{}/{}", &id[..2], &id[2..]));
    let whole = fs::read(&object).unwrap();
    for damaged in [None, Some(&whole[..whole.len() / 2])] {
        let _ = fs::remove_file(&object);
        if let Some(damaged) = damaged {
            fs::write(&object, damaged).unwrap();
        }
        Chat(&sandbox).commit().exits(1);
    }
    fs::write(&object, whole).unwrap();
    is_refused_until_it_is_honest(&sandbox);
}

#[test]
fn ignored_files_past_the_limit_are_linked_and_stay_as_they_were() {
    let sandbox = project("180");
    let huge = sandbox.write("local/huge", "");
    let file = fs::File::options().write(true).open(&huge).unwrap();
    file.set_len(4 << 30).unwrap();
    let linked = "case $PWD in *gate-copy*) test -L local/huge;; esac";
    let chat = Chat::start(&sandbox, "Add notes", &["--until", linked]);
    chat.change(&[("notes", "one")]).ok();
    let args = ["-c", CAPPED, "sh", GATE, "loop", "finish"];
    sandbox.as_agent("sh", &args).ok();
    assert_eq!(huge.metadata().unwrap().len(), 4 << 30);
    assert!(files_in(&sandbox.temp).is_empty());
}

#[test]
#[ignore = "needs unshare and mount"]
fn a_full_temp_folder_commits_nothing_and_is_named() {
    let sandbox = cheating();
    for size in ["4k", "12k", "24k"] {
        let mount = format!("mount -t tmpfs -o size={size} none $TMPDIR");
        let launcher = format!(r#"exec unshare -rm sh -c '{mount} && exec "$@"' sh "$@""#);
        let said = commit_under(&sandbox, &launcher).exits(1).stderr;
        assert!(said.contains("space") || said.contains("write"), "{said}");
    }
    is_refused_until_it_is_honest(&sandbox);
}

#[test]
#[ignore = "needs strace"]
fn a_kill_or_a_full_disk_during_a_replay_commits_nothing() {
    let sandbox = cheating();
    at_writes_apart(4, |fault| {
        // A new diff has no receipt.
        sandbox.write("tests/price.sh", sandbox.read("tests/price.sh") + "#\n");
        assert_ne!(fault.gate(&sandbox, &COMMIT, &Value::Null).code, 0);
        has_only_the_uncommitted_cheat(&sandbox);
    });
    is_refused_until_it_is_honest(&sandbox);
}
