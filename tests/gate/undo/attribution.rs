//! Whose a change is when calls overlap, wait, run in the background or never report back.

use serde_json::json;

use super::agent::{self, Started, prompt, script, shell};
use super::{project, sh, snapshots};
use crate::sandbox::{GATE, SESSION, Sandbox};

/// The label and the files of each entry, newest first.
fn entries(sandbox: &Sandbox) -> Vec<String> {
    let mut lines = Vec::new();
    for entry in snapshots(sandbox) {
        let text = |field: &str| entry[field].as_str().unwrap();
        lines.push(format!(
            "{} {} {}",
            text("cause"),
            text("label"),
            entry["files"]
        ));
    }
    lines
}

#[test]
fn one_calls_end_does_not_close_another() {
    let sandbox = project();
    let slow = Started::shell(&sandbox, "other", "make slow");
    sh(&sandbox, "echo slow > early");
    let named = Started::shell(&sandbox, SESSION, "echo x > named");
    agent::write(&sandbox, "edited", "x");
    named.run();
    sh(&sandbox, "echo slow > late");
    slow.end(json!({}));
    assert_eq!(
        entries(&sandbox),
        [
            r#"call make slow ["early","late"]"#,
            r#"call echo x > named ["named"]"#,
            r#"call edit edited ["edited"]"#
        ]
    );
}

#[test]
fn an_agent_does_not_undo_what_another_session_may_have_done() {
    let sandbox = project();
    let theirs = Started::shell(&sandbox, "other", "make theirs");
    let mine = Started::shell(&sandbox, SESSION, "make mine");
    sh(&sandbox, "echo whose > src/a.rs");
    mine.end(json!({}));
    theirs.end(json!({}));
    sandbox
        .as_agent(GATE, &["undo"])
        .exits(1)
        .says("Kept 1 file (src/a.rs)");
    sandbox.bash("git checkout src/a.rs").is("ask", "src/a.rs");
    sandbox.gate(&["undo"]).ok().says("`make mine`");
    assert_eq!(sandbox.read("src/a.rs"), "src/a.rs\n");
}

#[test]
fn a_background_call_stays_open_until_it_ends() {
    let sandbox = project();
    let input = json!({"command": "make watch", "run_in_background": true});
    let call = Started::new(&sandbox, sandbox.call("Bash", input));
    let id = call.payload["tool_use_id"].as_str().unwrap().to_owned();
    call.end(json!({"tool_response": {"backgroundTaskId": "b1"}}));
    sandbox.hook(&sandbox.event("Stop", json!({"background_tasks": [{"id": "b1"}]})));
    sandbox.write("src/a.rs", "the person's, between turns\n");
    prompt(&sandbox, "Go on");
    sh(&sandbox, "rm README.md");
    prompt(
        &sandbox,
        &format!(
            "<task-notification>\n<task-id>b1</task-id>\n<tool-use-id>{id}</tool-use-id>\n</task-notification>"
        ),
    );
    assert_eq!(entries(&sandbox)[0], r#"call make watch ["README.md"]"#);
    sandbox.gate(&["undo"]).ok();
    assert_eq!(sandbox.git(&["status", "--porcelain"]), " M src/a.rs");
}

#[test]
fn what_the_person_did_while_a_question_waited_is_theirs() {
    for fields in [json!({}), json!({"duration_ms": 0})] {
        let sandbox = project();
        sandbox.write("src/a.rs", "work\n");
        let call = Started::shell(&sandbox, SESSION, "git checkout src/a.rs");
        call.answer.is("ask", "src/a.rs");
        sandbox.write("src/b.rs", "meanwhile\n");
        std::thread::sleep(std::time::Duration::from_millis(100));
        sh(&sandbox, "git checkout -q src/a.rs");
        call.end(fields);
        sandbox.gate(&["undo"]).ok();
        assert_eq!(
            sandbox.read("src/a.rs") + &sandbox.read("src/b.rs"),
            "work\nmeanwhile\n"
        );
        sandbox.bash("git checkout src/b.rs").is("ask", "src/b.rs");
    }
}

#[test]
fn under_a_call_that_never_reports_back_changes_are_saved_and_count_as_the_persons() {
    let sandbox = project();
    Started::shell(&sandbox, SESSION, "make");
    sh(&sandbox, "rm README.md; echo whose > src/a.rs");
    prompt(&sandbox, "Stop that");
    assert_eq!(
        entries(&sandbox),
        [r#"person make ["README.md","src/a.rs"]"#]
    );
    let id = super::newest_id(&sandbox);
    sandbox
        .gate(&["undo"])
        .exits(1)
        .says("Restored 1 file (README.md)");
    sandbox.bash("git checkout src/a.rs").is("ask", "src/a.rs");
    sandbox.gate(&["undo", &id]).ok();
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_failed_command_in_droid_is_ended_by_the_next_event() {
    let sandbox = project();
    let call = json!({"tool_name": "Execute", "tool_input": {"command": "make"}});
    sandbox.hook_in("droid", &sandbox.event("PreToolUse", call));
    sh(&sandbox, "echo broken > src/a.rs");
    sandbox.hook_in("droid", &sandbox.event("Stop", json!({})));
    sandbox.write("src/b.rs", "the person's\n");
    sandbox.gate(&["undo"]).ok().says("`make`");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), " M src/b.rs");

    let event = |name, command| {
        let call = json!({"tool_name": "Execute", "tool_input": {"command": command}});
        sandbox.hook_in("droid", &sandbox.event(name, call));
    };
    event("PreToolUse", "false && rm README.md");
    event("PreToolUse", "make format");
    sh(&sandbox, "echo formatted > README.md");
    event("PostToolUse", "make format");
    assert_eq!(entries(&sandbox)[0], r#"call make format ["README.md"]"#);
}

#[test]
fn a_hook_that_is_installed_twice_records_a_call_once() {
    let sandbox = project();
    let first = Started::shell(&sandbox, SESSION, "rm README.md");
    let second = Started::new(&sandbox, first.payload.clone());
    first.run();
    second.end(json!({}));
    assert_eq!(entries(&sandbox), [r#"call rm README.md ["README.md"]"#]);
}

#[test]
fn discarding_only_the_sessions_own_work_is_saved_and_not_asked_about() {
    let sandbox = project();
    prompt(&sandbox, "Try something");
    agent::write(&sandbox, "src/a.rs", "one\n");
    script(
        &sandbox,
        "echo two >> src/a.rs; echo new > src/new.rs; git add src/a.rs",
    );
    let other = Started::shell(&sandbox, "other", "git reset --hard");
    other.answer.is("ask", "src/a.rs");
    other.end(json!({}));

    let discard = Started::shell(&sandbox, SESSION, "git reset --hard");
    discard.answer.is_silent();
    discard.run();
    sandbox.gate(&["undo"]).ok();
    assert_eq!(sandbox.read("src/a.rs"), "one\ntwo\n");

    prompt(&sandbox, "Start again");
    let answer = sandbox.bash("git clean -fd");
    assert_eq!(answer.decision(), "allow");
    let told = agent::told_person(&answer);
    assert!(
        told.contains("src/new.rs") && told.lines().count() == 1,
        "{told}"
    );
}

#[test]
fn a_persons_changes_do_not_become_the_sessions_own() {
    for (setup, calls) in [
        (
            "echo person >> src/a.rs",
            &["sed -i s/src/SRC/ src/a.rs"][..],
        ),
        (
            "echo person >> src/a.rs",
            &["mv src/a.rs src/moved.rs", "git checkout src/a.rs"],
        ),
        (
            "echo person > draft",
            &["mv draft src/b.rs", "echo more >> src/b.rs"],
        ),
        (
            "echo person > draft",
            &["mv draft final && echo more >> final"],
        ),
        (
            "echo person > draft",
            &["mv draft ../away", "mv ../away final"],
        ),
        ("echo person >> src/a.rs; git stash -q", &["git stash pop"]),
        (
            "echo person >> src/a.rs; git stash -q",
            &["git stash apply"],
        ),
        (
            "echo person >> src/a.rs; git add -A; echo src/a.rs > src/a.rs",
            &["echo x > src/a.rs"],
        ),
    ] {
        let sandbox = project();
        sh(&sandbox, setup);
        for call in calls {
            shell(&sandbox, call);
        }
        let answer = sandbox.bash("git reset --hard && git clean -fd");
        assert_eq!(answer.decision(), "ask", "{calls:?}");
    }
    let sandbox = project();
    agent::write(&sandbox, "src/a.rs", "agent\n");
    sandbox.write("src/a.rs", "agent\nperson\n");
    sandbox.bash("git checkout .").is("ask", "src/a.rs");
}
