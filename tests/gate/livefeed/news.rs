//! What a loop's agent is told after an edit.

use serde_json::{Value, json};

use super::{LINT, daemon, fails_in, passes, project, runs, save};
use crate::sandbox::{GATE, Sandbox, merged};

fn start_loop(sandbox: &Sandbox) {
    for step in [
        &["loop", "start", "Mend it"][..],
        &["loop", "add", "src"],
        &["loop", "next"],
    ] {
        sandbox.as_agent(GATE, step).ok();
    }
}

fn written(sandbox: &Sandbox, file: &str) -> Value {
    let input = json!({"file_path": sandbox.path(file), "content": ""});
    sandbox.event(
        "PostToolUse",
        json!({"tool_name": "Write", "tool_input": input}),
    )
}

/// The lines below the heading.
fn told(sandbox: &Sandbox, host: &str, payload: &Value) -> Vec<String> {
    let answer = sandbox.hook_in(host, payload);
    assert_eq!(answer.decision(), "allow");
    let context = answer.0["hookSpecificOutput"]["additionalContext"]
        .as_str()
        .unwrap_or_default();
    context.lines().skip(1).map(String::from).collect()
}

#[test]
fn each_new_error_is_told_once_even_if_its_line_moves() {
    let sandbox = project(LINT);
    start_loop(&sandbox);
    let _daemon = daemon(&sandbox);
    let edit = |content: &str| {
        save(&sandbox, "src/a.c", content);
        sandbox.gate(&["livefeed", "--wait"]);
        told(&sandbox, "claude", &written(&sandbox, "src/a.c"))
    };
    assert_eq!(edit("bad one\n"), ["[lint] src/a.c:1: bad one"]);
    assert_eq!(edit("\nbad one\nbad two\n"), ["[lint] src/a.c:3: bad two"]);
    assert!(edit("\n\nbad one\nbad two\n").is_empty());
    assert!(edit("good\n").is_empty());
    assert_eq!(edit("bad one\n"), ["[lint] src/a.c:1: bad one"]);
}

#[test]
fn every_hosts_edit_tool_brings_the_news() {
    let sandbox = project(LINT);
    start_loop(&sandbox);
    let _daemon = daemon(&sandbox);
    let patch = "*** Begin Patch\n*** Update File: src/a.c\n*** End Patch";
    for (host, tool, input) in [
        ("claude", "Edit", json!({"file_path": "src/a.c"})),
        ("droid", "Create", json!({"file_path": "src/a.c"})),
        ("codex", "apply_patch", json!({"command": patch})),
    ] {
        save(&sandbox, "src/a.c", &format!("bad {host}\n"));
        sandbox.gate(&["livefeed", "--wait"]);
        let payload = sandbox.event(
            "PostToolUse",
            json!({"tool_name": tool, "tool_input": input}),
        );
        assert_eq!(
            told(&sandbox, host, &payload),
            [format!("[lint] src/a.c:1: bad {host}")]
        );
    }
}

#[test]
fn only_a_running_loops_session_is_told_and_only_for_its_worktree() {
    let sandbox = project(LINT);
    let _daemon = daemon(&sandbox);
    save(&sandbox, "src/a.c", "bad\n");
    fails_in(&sandbox, "src/a.c");
    let payload = written(&sandbox, "src/a.c");
    sandbox.hook(&payload).is_silent();

    save(&sandbox, "src/a.c", "good\n");
    passes(&sandbox);
    start_loop(&sandbox);
    save(&sandbox, "src/a.c", "bad\n");
    fails_in(&sandbox, "src/a.c");
    sandbox
        .hook(&merged(payload.clone(), json!({"session_id": "another"})))
        .is_silent();
    sandbox.hook(&written(&sandbox, "~/runs")).is_silent();
    assert_eq!(told(&sandbox, "claude", &payload).len(), 1);
}

#[test]
fn with_no_daemon_an_old_result_is_not_told_and_no_check_runs() {
    let sandbox = project(LINT);
    start_loop(&sandbox);
    save(&sandbox, "src/a.c", "bad\n");
    sandbox.gate(&["daemon", "--once"]).exits(1);
    let before = runs(&sandbox);
    save(&sandbox, "src/a.c", "good\n");
    sandbox.hook(&written(&sandbox, "src/a.c")).is_silent();
    assert_eq!(runs(&sandbox), before);
}

#[test]
fn one_checks_many_old_errors_do_not_hide_anothers_new_one() {
    let sandbox = project(&format!(
        "seq 9 | sed 's/.*/src\\/a.c:&: error: old &/'; false'''\nsecond = '''{LINT}"
    ));
    start_loop(&sandbox);
    let _daemon = daemon(&sandbox);
    assert_eq!(
        told(&sandbox, "claude", &written(&sandbox, "src/a.c")).len(),
        8
    );
    save(&sandbox, "src/a.c", "bad\n");
    sandbox.gate(&["livefeed", "--wait"]);
    assert_eq!(
        told(&sandbox, "claude", &written(&sandbox, "src/a.c")),
        ["[second] src/a.c:1: bad"]
    );
}
