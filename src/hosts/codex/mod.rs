//! Codex CLI.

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
    name: "codex",
    title: "Codex",
    can: Capabilities {
        only_people_prompt: true,
        call_ids: true,
        adds_context_before_tools: true,
        shows_messages_in_agents: true,
        ..Capabilities::NONE
    },

    folder: ".codex",
    home_folder: ".codex",
    moved_by: MovedBy::Folder("CODEX_HOME"),
    protected: &[
        (".codex/config.toml", Protected::HostSettings),
        (".codex/hooks.json", Protected::HostHooks),
        (".codex/hooks", Protected::HostHooks),
    ],
    system_folders: &["/etc/codex"],
    agent_worktrees: None,

    markers: &["CODEX_THREAD_ID", "CODEX_SESSION_ID"],
    ide_marker: None,
    session_variable: Some("CODEX_SESSION_ID"),
    project_variable: None,

    tools: TOOLS,
    models: Models {
        heavy: &["astra"],
        light: &["luna"],
        lightest: &[],
        downgrade_to: "gpt-6-luna",
    },
    default_agent_type: "default",

    adapter: &adapter::Codex,
    cli: cli::CLI,
    install: install::INSTALL,
    usage: usage::USAGE,
    worker: worker::WORKER,
};

/// The names of the agent tools may start with their namespace.
const TOOLS: &[(&str, Tool)] = &[
    ("Bash", Tool::system_shell("command")),
    ("apply_patch", Tool::Patch { patch: "command" }),
    (
        "*spawn_agent",
        Tool::Agent {
            agent_type: "agent_type",
            prompt: "message",
        },
    ),
    ("*followup_task", Tool::Resume { agent: "target" }),
];
