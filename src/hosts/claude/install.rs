//! How gate is installed in Claude Code.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::hosts::install::{
    self, HookEvent, HookFileName, Install, LocalPlugin, Plugins, Probe, Settings, Shape,
};

pub const INSTALL: Install = Install {
    events: EVENTS,
    hook_files: &[
        HookFileName::new("settings.json", Shape::Wrapped),
        HookFileName {
            only_in_projects: true,
            ..HookFileName::new("settings.local.json", Shape::Wrapped)
        },
    ],
    always_in_all: true,
    off_switch,
    plugins: Plugins {
        root_variables: &["CLAUDE_PLUGIN_ROOT"],
        switches: install::enabled_plugins,
        folder: plugin_folder,
    },
    local_plugin: Some(LocalPlugin {
        folder: "skills/gate/",
        id: "gate@skills-dir",
        files: PLUGIN_FILES,
        recent_events: RECENT_EVENTS,
        module_needs: "Claude Code 2.1.340 or later",
    }),
    probe: Probe {
        edit,
        ..Install::PLAIN.probe
    },
    ..Install::PLAIN
};

/// The tools that may change files. An MCP tool's name has `__` in it.
const WRITING_TOOLS: &str = "^(Bash|PowerShell|Monitor|Workflow|Write|Edit|MultiEdit|NotebookEdit|\
                             EnterWorktree|ExitWorktree|.*__.*)$";

/// Claude Code 2.1.220 knows all of these.
const EVENTS: &[HookEvent] = &[
    HookEvent::for_tools("PreToolUse", ".*"),
    HookEvent::for_tools("PostToolUse", WRITING_TOOLS),
    HookEvent::for_tools("PostToolUseFailure", WRITING_TOOLS),
    HookEvent::for_tools("PermissionRequest", WRITING_TOOLS),
    HookEvent::always("SubagentStart"),
    HookEvent::always("SubagentStop"),
    HookEvent::always("Stop"),
    HookEvent::always("SessionStart"),
    HookEvent::always("SessionEnd"),
    HookEvent::always("UserPromptSubmit"),
    HookEvent::always("UserPromptExpansion"),
    HookEvent::always("ConfigChange"),
];

/// In the settings of 2.1.220, these would raise a dialog at every start.
const RECENT_EVENTS: &[HookEvent] = &[
    HookEvent::always("PreSkillShellCommand"),
    HookEvent::always("Interrupt"),
];

macro_rules! embedded {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_str!(concat!("../../../", $path)))),*]
    };
}

const PLUGIN_FILES: &[(&str, &str)] = embedded![
    ".claude-plugin/plugin.json",
    "commands/approve.md",
    "commands/grant.md",
    "commands/status.md",
    "commands/undo.md",
    "hooks/spawn.js",
    "hooks/spawn.json",
];

fn off_switch(settings: &Settings<'_>) -> Option<String> {
    install::switch_set_in(&settings.files, "disableAllHooks")
}

fn plugin_folder(user_folder: &Path, id: &str, cwd: &Path) -> Option<PathBuf> {
    let installed = install::read_record(&user_folder.join("plugins/installed_plugins.json"));
    let records = installed["plugins"][id].as_array()?;
    records
        .iter()
        .find_map(|record| install::install_path(record, cwd))
}

fn edit(file: &str, cwd: &str) -> Value {
    install::pre_tool_use("Write", json!({"file_path": file, "content": "[]"}), cwd)
}
