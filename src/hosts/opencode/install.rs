//! How gate is installed in OpenCode.

use serde_json::json;

use crate::hosts::install::{self, HookEvent, HookFileName, Install, Probe, Shape};
use crate::hosts::plugin;

pub const INSTALL: Install = Install {
    events: EVENTS,
    hook_files: &[HookFileName::new("plugins/gate/hooks.json", Shape::Wrapped)],
    own_folder: "plugins/gate",
    relay: &[
        ("plugins/gate.js", include_str!("plugin.js")),
        ("plugins/gate/relay.js", plugin::RELAY),
    ],
    probe: Probe {
        edit: |file, cwd| {
            install::pre_tool_use("write", json!({"filePath": file, "content": ""}), cwd)
        },
        ..Install::PLAIN.probe
    },
    ..Install::PLAIN
};

/// `Usage` is the plugin's own, for each reply of a model's. It has no event after a call that failed.
const EVENTS: &[HookEvent] = &[
    HookEvent::always("PreToolUse"),
    HookEvent::always("PostToolUse"),
    HookEvent::always("SubagentStart"),
    HookEvent::always("SubagentStop"),
    HookEvent::always("Stop"),
    HookEvent::always("Interrupt"),
    HookEvent::always("SessionStart"),
    HookEvent::always("SessionEnd"),
    HookEvent::always("UserPromptSubmit"),
    HookEvent::always("Usage"),
];
