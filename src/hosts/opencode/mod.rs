//! OpenCode. `plugin.js` passes its events to gate.

mod adapter;
mod cli;
mod install;
mod usage;
mod worker;

use super::table::{Models, MovedBy, Table};
use super::tools::Tool;
use crate::domain::host::Capabilities;
use crate::domain::marker;
use crate::rules::paths::Protected;

pub const TABLE: Table = Table {
    name: "opencode",
    title: "OpenCode",
    can: Capabilities {
        call_ids: true,
        shows_messages_in_agents: true,
        ..Capabilities::NONE
    },

    folder: ".opencode",
    home_folder: ".config/opencode",
    moved_by: MovedBy::Parent("XDG_CONFIG_HOME"),
    protected: &[
        ("opencode.json", Protected::HostSettings),
        ("opencode.jsonc", Protected::HostSettings),
        (".opencode/plugin", Protected::HostHooks),
        (".opencode/plugins", Protected::HostHooks),
        (".opencode/tool", Protected::HostHooks),
        (".opencode/tools", Protected::HostHooks),
        (".config/opencode/config.json", Protected::HostSettings),
        (".config/opencode/plugin", Protected::HostHooks),
        (".config/opencode/plugins", Protected::HostHooks),
        (".config/opencode/tool", Protected::HostHooks),
        (".config/opencode/tools", Protected::HostHooks),
    ],
    system_folders: &["/etc/opencode", "/Library/Application Support/opencode"],
    agent_worktrees: None,

    markers: &["OPENCODE"],
    ide_marker: None,
    // The plugin sets it.
    session_variable: Some(marker::GATE_SESSION),
    project_variable: None,

    tools: TOOLS,
    models: Models::of_others("sonnet"),
    default_agent_type: "general",

    adapter: &adapter::OpenCode,
    cli: cli::CLI,
    install: install::INSTALL,
    usage: usage::USAGE,
    worker: worker::WORKER,
};

const TOOLS: &[(&str, Tool)] = &[
    (
        "bash",
        Tool::ShellIn {
            command: "command",
            folder: "workdir",
            is_powershell: false,
        },
    ),
    ("read", Tool::Read { path: "filePath" }),
    (
        "grep",
        Tool::Grep {
            path: "path",
            glob: "include",
        },
    ),
    (
        "write",
        Tool::Write {
            path: "filePath",
            content: "content",
        },
    ),
    (
        "edit",
        Tool::Replace {
            path: "filePath",
            old: "oldString",
            new: "newString",
            all: "replaceAll",
        },
    ),
    ("apply_patch", Tool::Patch { patch: "patchText" }),
    (
        "task",
        Tool::Agent {
            agent_type: "subagent_type",
            prompt: "prompt",
        },
    ),
];
