//! How gate is installed in Qwen Code.

use serde_json::json;

use crate::hosts::install::{self, HookEvent, HookFileName, Install, Probe, Settings, Shape};

pub const INSTALL: Install = Install {
    events: EVENTS,
    hook_files: &[HookFileName::new("settings.json", Shape::Wrapped)],
    allows_comments: true,
    off_switch,
    probe: Probe {
        edit: |file, cwd| {
            install::pre_tool_use("write_file", json!({"file_path": file, "content": ""}), cwd)
        },
        ..Install::PLAIN.probe
    },
    ..Install::PLAIN
};

const EVENTS: &[HookEvent] = &[
    HookEvent::for_tools("PreToolUse", ".*"),
    HookEvent::for_tools("PostToolUse", ".*"),
    HookEvent::for_tools("PostToolUseFailure", ".*"),
    HookEvent::always("SubagentStart"),
    HookEvent::always("SubagentStop"),
    HookEvent::always("Stop"),
    HookEvent::always("SessionStart"),
    HookEvent::always("SessionEnd"),
    HookEvent::always("UserPromptSubmit"),
];

/// It runs no hook while its tools are in its own sandbox, which a project cannot turn on.
fn off_switch(settings: &Settings<'_>) -> Option<String> {
    for file in &settings.files {
        if file.path.parent() == Some(settings.user_folder)
            && let Some(tools) = file.root.get("tools")
            && tools["executionSandbox"].is_object()
        {
            let path = file.path.display();
            return Some(format!("`tools.executionSandbox` in {path}"));
        }
    }
    install::switch_set_in(&settings.files, "disableAllHooks")
}
