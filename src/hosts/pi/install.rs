//! How gate is installed in pi.

use serde_json::{Value, json};

use crate::hosts::install::{self, HookEvent, HookFileName, Install, Probe, Settings, Shape};
use crate::hosts::plugin;

pub const INSTALL: Install = Install {
    events: EVENTS,
    hook_files: &[HookFileName::new(
        "extensions/gate/hooks.json",
        Shape::Wrapped,
    )],
    // It warns at every start about a folder called `hooks`.
    own_folder: "extensions/gate",
    relay: &[
        ("extensions/gate.js", include_str!("plugin.js")),
        ("extensions/gate/relay.js", plugin::RELAY),
    ],
    // A skill would be `/skill:loopgoal`.
    loop_command: Some("prompts/loopgoal.md"),
    settings_files: &["settings.json"],
    project_needs_trust: true,
    off_switch,
    probe: Probe {
        edit: |file, cwd| install::pre_tool_use("write", json!({"path": file, "content": ""}), cwd),
        ..Install::PLAIN.probe
    },
    ..Install::PLAIN
};

const EVENTS: &[HookEvent] = &[
    HookEvent::always("PreToolUse"),
    HookEvent::always("PostToolUse"),
    HookEvent::always("Stop"),
    HookEvent::always("Interrupt"),
    HookEvent::always("SessionStart"),
    HookEvent::always("SessionEnd"),
    HookEvent::always("UserPromptSubmit"),
];

/// `pi config` turns an extension off with an entry that starts with `-`. One with `!` is a pattern.
fn off_switch(settings: &Settings<'_>) -> Option<String> {
    for file in &settings.files {
        let Some(Value::Array(entries)) = file.root.get("extensions") else {
            continue;
        };
        for entry in entries.iter().filter_map(Value::as_str) {
            let name = entry.rsplit(['/', '-', '!']).next().unwrap_or_default();
            if entry.starts_with(['-', '!']) && matches!(name, "gate.js" | "*.js" | "*" | "**") {
                return Some(format!("`{entry}` in {}", file.path.display()));
            }
        }
    }
    None
}
