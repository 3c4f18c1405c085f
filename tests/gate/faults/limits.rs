//! Input past each limit that the manual states, under a cap on memory and processor time.

use std::fs;

use serde_json::{Value, json};

use super::CAPPED;
use crate::caps::said_to_user;
use crate::sandbox::{Answer, GATE, OPUS, Sandbox, files_in, merged};

fn shell(sandbox: &Sandbox, command: &str) -> Answer {
    sandbox.hook_under(CAPPED, &sandbox.call("Bash", json!({"command": command})))
}

fn ended(sandbox: &Sandbox, call: Value) -> Answer {
    let after = merged(call, json!({"hook_event_name": "PostToolUse"}));
    sandbox.hook_under(CAPPED, &after)
}

/// Hard links are the quickest entries to make.
fn fill(sandbox: &Sandbox, folder: &str, count: usize) {
    let mut first = sandbox.path(folder);
    for number in 0..count {
        if number % 1000 == 0 {
            first = sandbox.write(&format!("{folder}/{number}/first"), "");
        } else {
            fs::hard_link(&first, first.with_file_name(number.to_string())).unwrap();
        }
    }
}

#[test]
fn a_command_past_any_limit_is_asked_about() {
    let sandbox = Sandbox::new();
    sandbox.user_config("[undo]\ncheckpoints = false");
    for number in 0..64 {
        std::os::unix::fs::symlink(".", sandbox.path(&format!("loop{number}"))).unwrap();
    }
    let names: Vec<String> = (0..201).map(|number| format!("'f{number}'")).collect();
    let removing = |list: String| {
        format!("python3 -c \"import os\nfiles = [{list}]\nfor f in files: os.remove(f)\"")
    };
    for command in [
        format!("{}true", "nice env ".repeat(1000)),
        format!("{}true{}", "{ ".repeat(65), "; }".repeat(65)),
        format!("echo $((1{}))", "+1".repeat(257)),
        format!("a=x; {}touch $a", "a=$a$a; ".repeat(40)),
        "touch */*/*/*".to_owned(),
        removing(names.join(",")),
        removing("os.path.join('a', 'b'),".repeat(50)),
    ] {
        let answer = shell(&sandbox, &command);
        assert!(
            answer.reason().contains("unreadable-command"),
            "{command:.40}: {answer:?}"
        );
    }
}

#[test]
fn discards_past_those_that_are_measured_are_asked_about() {
    let sandbox = Sandbox::new();
    sandbox.write("work", "committed");
    sandbox.commit_all("start");
    sandbox.write("work", "mine");
    let mut command = String::new();
    for number in 0..32 {
        command += &format!("git restore none{number}; ");
    }
    shell(&sandbox, &(command + "git restore work")).is("ask", "discard-work");
}

#[test]
fn a_workflow_past_any_limit_cannot_be_read() {
    let sandbox = Sandbox::new();
    let mut nested = String::new();
    for number in 0..33 {
        let file = sandbox.write(&format!("{number}.js"), "log(1)");
        nested += &format!("await workflow({{ scriptPath: {file:?} }});");
    }
    let mut calls = String::from("function f0() { agent('a', { model: 'sonnet' }) }\n");
    for level in 1..40 {
        calls += &format!("function f{level}() {{ f{0}(); f{0}() }}\n", level - 1);
    }
    for script in [
        format!("x = {}1{}", "[".repeat(201), "]".repeat(201)),
        format!("x = 1{}", " + 1".repeat(20_000)),
        calls + "f39()",
        nested,
    ] {
        let call = sandbox.call("Workflow", json!({"script": script}));
        let answer = sandbox.hook_under(CAPPED, &merged(call, json!({"model": OPUS})));
        assert!(
            answer.reason().contains("cannot be read"),
            "{script:.40}: {answer:?}"
        );
    }
}

#[test]
fn a_project_that_outgrows_checkpoints_is_named_and_its_named_files_are_still_saved() {
    let sandbox = Sandbox::new();
    fs::remove_dir_all(sandbox.path(".git")).unwrap();
    sandbox.write("work", "mine");
    let make = sandbox.call("Bash", json!({"command": "make"}));
    sandbox.hook(&make).is_silent();
    fill(&sandbox, "many", 100_001);
    assert!(said_to_user(&ended(&sandbox, make)).contains("app is too large"));

    let remove = sandbox.call("Bash", json!({"command": "rm work"}));
    sandbox.hook_under(CAPPED, &remove);
    fs::remove_file(sandbox.path("work")).unwrap();
    ended(&sandbox, remove);
    sandbox.gate(&["undo"]).ok();
    assert_eq!(sandbox.read("work"), "mine");

    fs::create_dir(sandbox.path("~/outside")).unwrap();
    for folder in 0..11 {
        let moved = sandbox.path(&format!("~/outside/{folder}"));
        fs::rename(sandbox.path(&format!("many/{}", folder * 1000)), moved).unwrap();
    }
    let answer = shell(&sandbox, "rm -r ~/outside");
    assert!(said_to_user(&answer).contains("outside is too large"));
}

#[test]
fn files_past_their_share_of_keep_are_not_stored_and_are_named_when_they_change() {
    for folder in ["data", "~/outside"] {
        let sandbox = Sandbox::new();
        sandbox.user_config("[undo]\nkeep = \"1MB\"");
        let files: Vec<String> = (0..20).map(|n| format!("{folder}/{n}")).collect();
        for file in &files {
            sandbox.write(file, format!("{file:.<50}").repeat(4000));
        }
        let command = format!("sed -i s/a/b/ {}", files.join(" "));
        let call = sandbox.call("Bash", json!({"command": command}));
        sandbox.hook_under(CAPPED, &call).is("allow", "");
        let stored = files_in(&sandbox.path("~/.local/state/gate/undo"));
        let size: u64 = stored.iter().map(|it| it.metadata().unwrap().len()).sum();
        assert!(size < 600_000, "{size}");

        for file in &files {
            sandbox.write(file, "changed");
        }
        assert!(said_to_user(&ended(&sandbox, call)).contains("changed 18 files"));
    }
}

#[test]
fn a_goal_a_note_or_a_queue_past_its_limit_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.commit_all("start");
    let step = |args: &[&str]| {
        let args = [&["-c", CAPPED, "sh", GATE, "loop"], args].concat();
        sandbox.as_agent("sh", &args)
    };
    step(&["start", &"g".repeat((64 << 10) + 1)])
        .exits(2)
        .says("the goal");
    step(&["start", "Mend it", "--until", "true"]).ok();
    step(&["note", &"n".repeat(1001)]).exits(2).says("the note");
    let targets: Vec<String> = (0..1001).map(|number| format!("f{number}")).collect();
    let mut add = vec!["add"];
    add.extend(targets.iter().map(String::as_str));
    step(&add).exits(2).says("at most 1000 targets");
}
