//! pi. `plugin.js` is the extension that passes its events to gate. It has no subagents.

mod adapter;
mod cli;
mod install;
mod usage;
mod worker;

use super::table::{Models, MovedBy, Table};
use super::tools::Tool;
use crate::domain::host::Capabilities;
use crate::rules::paths::Protected;

pub const TABLE: Table = Table {
    name: "pi",
    title: "pi",
    can: Capabilities {
        call_ids: true,
        ..Capabilities::NONE
    },

    folder: ".pi",
    home_folder: ".pi/agent",
    moved_by: MovedBy::Folder("PI_CODING_AGENT_DIR"),
    protected: &[
        (".pi/settings.json", Protected::HostSettings),
        (".pi/extensions", Protected::HostHooks),
        (".pi/agent/settings.json", Protected::HostSettings),
        (".pi/agent/trust.json", Protected::HostHooks),
        (".pi/agent/extensions", Protected::HostHooks),
    ],
    system_folders: &[],
    agent_worktrees: None,

    markers: &["PI_SESSION_ID", "PI_CODING_AGENT"],
    ide_marker: None,
    session_variable: Some("PI_SESSION_ID"),
    project_variable: None,

    tools: TOOLS,
    models: Models::of_others("sonnet"),
    default_agent_type: "",

    adapter: &adapter::Pi,
    cli: cli::CLI,
    install: install::INSTALL,
    usage: usage::USAGE,
    worker: worker::WORKER,
};

const TOOLS: &[(&str, Tool)] = &[
    ("bash", Tool::Shell { command: "command" }),
    ("powershell", Tool::PowerShell { command: "command" }),
    ("read", Tool::Read { path: "path" }),
    (
        "grep",
        Tool::Grep {
            path: "path",
            glob: "glob",
        },
    ),
    (
        "write",
        Tool::Write {
            path: "path",
            content: "content",
        },
    ),
    (
        "edit",
        Tool::Replace {
            path: "path",
            old: "oldText",
            new: "newText",
            all: "",
        },
    ),
];
