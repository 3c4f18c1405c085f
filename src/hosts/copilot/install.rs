//! How gate is installed in Copilot CLI.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::hosts::install::{self, HookEvent, HookFileName, Install, Plugins, Probe, Shape};

pub const INSTALL: Install = Install {
    events: EVENTS,
    hook_files: &[HookFileName::new("hooks/gate.json", Shape::Flat)],
    // It may read any JSON file below `hooks` as hooks.
    own_folder: "gate",
    settings_files: &[
        "settings.json",
        "copilot/settings.json",
        "copilot/settings.local.json",
    ],
    project_is_repo_root: true,
    shares_project_folder: true,
    failure_denies: true,
    project_needs_trust: true,
    off_switch: |settings| install::switch_set_in(&settings.files, "disableAllHooks"),
    plugins: Plugins {
        root_variables: &["CLAUDE_PLUGIN_ROOT", "PLUGIN_ROOT"],
        switches: install::enabled_plugins,
        folder: plugin_folder,
    },
    probe: Probe {
        edit: |file, cwd| {
            let input = json!({"path": file, "file_text": ""});
            let mut payload = install::pre_tool_use("Write", input, cwd);
            payload["timestamp"] = "1970-01-01T00:00:00.000Z".into();
            payload
        },
        ..Install::PLAIN.probe
    },
    ..Install::PLAIN
};

const EVENTS: &[HookEvent] = &[
    HookEvent::always("PreToolUse"),
    HookEvent::always("PostToolUse"),
    HookEvent::always("PostToolUseFailure"),
    HookEvent::always("SubagentStart"),
    HookEvent::always("SubagentStop"),
    HookEvent::always("Stop"),
    HookEvent::always("SessionStart"),
    HookEvent::always("SessionEnd"),
    HookEvent::always("UserPromptSubmit"),
];

/// A marketplace that is a folder is loaded where it is, and any other is copied.
fn plugin_folder(user_folder: &Path, id: &str, _cwd: &Path) -> Option<PathBuf> {
    let (name, marketplace) = id.split_once('@')?;
    let copy = user_folder
        .join("installed-plugins")
        .join(marketplace)
        .join(name);
    if copy.is_dir() {
        return Some(copy);
    }
    let settings = install::read_record(&user_folder.join("settings.json"));
    let source = &settings["extraKnownMarketplaces"][marketplace]["source"];
    source["path"].as_str().map(PathBuf::from)
}
