//! Hook lines that an older gate wrote.

use serde_json::{Value, json};

use super::{SETTINGS, edit_json, json_in};
use crate::sandbox::Sandbox;

/// Narrows the matchers to those of gate 0.1.0, and drops the events that it lacked.
fn as_in_the_first_release(events: &mut Value, before_call: &str, after_call: &str) {
    events["PreToolUse"][0]["matcher"] = json!(before_call);
    events["PreToolUse"][0]["hooks"][0]["timeout"] = json!(5);
    events["PostToolUse"][0]["matcher"] = json!(after_call);
    let events = events.as_object_mut().unwrap();
    events.shift_remove("PostToolUseFailure");
    events.shift_remove("PermissionRequest");
}

#[test]
fn old_lines_are_named_until_register_mends_them_in_place() {
    let cases = [
        (
            "claude",
            SETTINGS,
            "/hooks",
            ".*",
            "^(Workflow|Write|Edit|MultiEdit|NotebookEdit)$",
        ),
        (
            "droid",
            "~/.factory/hooks.json",
            "",
            "^(Execute|Create|Edit|MultiEdit|ApplyPatch|Task|Read)$",
            "^(Create|Edit|MultiEdit|ApplyPatch)$",
        ),
        (
            "codex",
            "~/.codex/hooks.json",
            "/hooks",
            "^(Bash|apply_patch|.*spawn_agent)$",
            "^apply_patch$",
        ),
    ];
    for (host, file, events, before_call, after_call) in cases {
        let sandbox = Sandbox::new();
        sandbox.gate(&["register", "--harness", host]).ok();
        edit_json(&sandbox, file, |root| {
            as_in_the_first_release(root.pointer_mut(events).unwrap(), before_call, after_call);
        });
        sandbox
            .gate(&["doctor"])
            .exits(1)
            .says("PostToolUse")
            .says(&format!("run `gate register --harness {host}` again"));
        sandbox.gate(&["status"]).ok().says("out of date");

        sandbox.gate(&["register", "--harness", host]).ok();
        sandbox.gate(&["doctor"]).ok();
        let root = json_in(&sandbox, file);
        let groups = &root.pointer(events).unwrap()["PreToolUse"];
        assert_eq!(groups.as_array().unwrap().len(), 1);
        assert_eq!(groups[0]["hooks"][0]["timeout"], 5);
    }
}

#[test]
fn a_matcher_with_more_tools_is_not_out_of_date() {
    let sandbox = Sandbox::new();
    sandbox.gate(&["register"]).ok();
    let wider = sandbox.read(SETTINGS).replace("^(Bash|", "^(NewTool|Bash|");
    sandbox.write(SETTINGS, wider);
    sandbox.gate(&["doctor"]).ok();
}
