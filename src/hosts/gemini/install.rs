//! How gate is installed in Gemini CLI.

use serde_json::{Value, json};

use crate::hosts::install::{self, HookEvent, HookFileName, Install, Probe, Settings, Shape};

pub const INSTALL: Install = Install {
    events: EVENTS,
    hook_files: &[HookFileName::new("settings.json", Shape::Wrapped)],
    allows_comments: true,
    failure_denies: true,
    project_needs_trust: true,
    off_switch,
    probe: Probe {
        event: "BeforeTool",
        edit,
        is_denial: |reply| reply["decision"] == "deny",
    },
    ..Install::PLAIN
};

const EVENTS: &[HookEvent] = &[
    HookEvent::for_tools("BeforeTool", ".*"),
    HookEvent::for_tools("AfterTool", ".*"),
    HookEvent::always("BeforeAgent"),
    HookEvent::always("AfterAgent"),
    HookEvent::always("SessionStart"),
    HookEvent::always("SessionEnd"),
];

/// The last file with `enabled` has its way. The lists in `disabled` add up, and name a hook by its line.
fn off_switch(settings: &Settings<'_>) -> Option<String> {
    let mut switch = None;
    for file in &settings.files {
        let Some(config) = file.root.get("hooksConfig") else {
            continue;
        };
        let path = file.path.display();
        if config["disabled"].to_string().contains("--harness gemini") {
            return Some(format!("`hooksConfig.disabled` in {path}"));
        }
        match config["enabled"].as_bool() {
            Some(true) => switch = None,
            Some(false) => switch = Some(format!("`hooksConfig.enabled` in {path}")),
            None => {}
        }
    }
    switch
}

fn edit(file: &str, cwd: &str) -> Value {
    let input = json!({"file_path": file, "content": "[]"});
    let mut payload = install::pre_tool_use("write_file", input, cwd);
    payload["hook_event_name"] = "BeforeTool".into();
    payload
}
