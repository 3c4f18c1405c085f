//! GitHub Copilot CLI. gate registers under the common names of events, which also give its tools the common names.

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
    name: "copilot",
    title: "Copilot CLI",
    can: Capabilities {
        agents_share_transcript: true,
        adds_context_before_tools: true,
        max_continuations: Some(8),
        ..Capabilities::NONE
    },

    folder: ".github",
    home_folder: ".copilot",
    moved_by: MovedBy::Folder("COPILOT_HOME"),
    protected: &[
        (".github/copilot/settings.json", Protected::HostSettings),
        (
            ".github/copilot/settings.local.json",
            Protected::HostSettings,
        ),
        (".github/hooks", Protected::HostHooks),
        (".github/gate", Protected::HostHooks),
        (".copilot/settings.json", Protected::HostSettings),
        (".copilot/config.json", Protected::HostHooks),
        (".copilot/hooks", Protected::HostHooks),
        (".copilot/gate", Protected::HostHooks),
        (".copilot/installed-plugins", Protected::HostHooks),
    ],
    system_folders: &[],
    agent_worktrees: None,

    markers: &["COPILOT_CLI", "COPILOT_AGENT_SESSION_ID"],
    ide_marker: None,
    session_variable: Some("COPILOT_AGENT_SESSION_ID"),
    project_variable: Some("COPILOT_PROJECT_DIR"),

    tools: TOOLS,
    models: Models::of_others("claude-sonnet-5"),
    default_agent_type: "general-purpose",

    adapter: &adapter::Copilot,
    cli: cli::CLI,
    install: install::INSTALL,
    usage: usage::USAGE,
    worker: worker::WORKER,
};

/// `Edit` may also have a patch as its whole input.
const TOOLS: &[(&str, Tool)] = &[
    ("Bash", Tool::system_shell("command")),
    ("Read", Tool::Read { path: "path" }),
    (
        "Write",
        Tool::Write {
            path: "path",
            content: "file_text",
        },
    ),
    (
        "Edit",
        Tool::Replace {
            path: "path",
            old: "old_str",
            new: "new_str",
            all: "",
        },
    ),
    (
        "Grep",
        Tool::Search {
            path: "paths",
            glob: "glob",
        },
    ),
    (
        "Agent",
        Tool::Agent {
            agent_type: "agent_type",
            prompt: "prompt",
        },
    ),
    ("write_agent", Tool::Resume { agent: "agent_id" }),
];
