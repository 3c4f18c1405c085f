//! How gate is installed in Factory Droid.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::hosts::install::{
    self, HookEvent, HookFileName, Install, Plugins, Probe, Settings, Shape,
};
use crate::sys::files;

pub const INSTALL: Install = Install {
    events: EVENTS,
    // Droid loads no hooks from `settings.local.json`.
    hook_files: &[
        HookFileName {
            fallback: Some("hooks/hooks.json"),
            ..HookFileName::new("hooks.json", Shape::Bare)
        },
        HookFileName::new("settings.json", Shape::Wrapped),
    ],
    allows_comments: true,
    first_file_wins: true,
    project_is_repo_root: true,
    always_in_all: true,
    off_switch,
    plugins: Plugins {
        root_variables: &["CLAUDE_PLUGIN_ROOT", "DROID_PLUGIN_ROOT"],
        switches: install::enabled_plugins,
        folder: plugin_folder,
    },
    probe: Probe {
        edit,
        ..Install::PLAIN.probe
    },
    ..Install::PLAIN
};

/// The tools that may change files. An MCP tool is called `<server>___<tool>`.
const WRITING_TOOLS: &str =
    "^(Execute|Script|Create|Edit|MultiEdit|ApplyPatch|GenerateDroid|.*__.*)$";

/// Droid sends no event at all after a call that failed.
const EVENTS: &[HookEvent] = &[
    HookEvent::for_tools("PreToolUse", ".*"),
    HookEvent::for_tools("PostToolUse", WRITING_TOOLS),
    HookEvent::always("SubagentStop"),
    HookEvent::always("Stop"),
    HookEvent::always("SessionStart"),
    HookEvent::always("SessionEnd"),
    HookEvent::always("UserPromptSubmit"),
];

/// Droid ignores its switch in a settings file.
fn off_switch(settings: &Settings<'_>) -> Option<String> {
    let mut hook_files = settings.files.clone();
    hook_files.retain(|file| file.path.ends_with("hooks.json"));
    install::switch_set_in(&hook_files, "hooksDisabled")
}

fn plugin_folder(user_folder: &Path, id: &str, cwd: &Path) -> Option<PathBuf> {
    for file in files::entries(&user_folder.join("plugins/installed_plugins")) {
        let record = install::read_record(&file);
        if record["pluginId"] == id
            && let Some(folder) = install::install_path(&record["entry"], cwd)
        {
            return Some(folder);
        }
    }
    None
}

fn edit(file: &str, cwd: &str) -> Value {
    install::pre_tool_use("Create", json!({"file_path": file, "content": "[]"}), cwd)
}
