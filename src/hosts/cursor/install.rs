//! How gate is installed in Cursor.

use serde_json::{Value, json};

use crate::hosts::install::{self, HookEvent, HookFileName, Install, Probe, Shape};

pub const INSTALL: Install = Install {
    events: EVENTS,
    hook_files: &[HookFileName::new("hooks.json", Shape::Flat)],
    probe: Probe {
        event: "preToolUse",
        edit,
        is_denial: |reply| reply["permission"] == "deny",
    },
    ..Install::PLAIN
};

const EVENTS: &[HookEvent] = &[
    HookEvent::always("preToolUse"),
    HookEvent::always("postToolUse"),
    HookEvent::always("postToolUseFailure"),
    HookEvent::always("beforeSubmitPrompt"),
    HookEvent::always("stop"),
    HookEvent::always("sessionStart"),
    HookEvent::always("sessionEnd"),
];

fn edit(file: &str, cwd: &str) -> Value {
    let input = json!({"file_path": file, "content": "[]"});
    let mut payload = install::pre_tool_use("Write", input, cwd);
    payload["hook_event_name"] = "preToolUse".into();
    payload
}
