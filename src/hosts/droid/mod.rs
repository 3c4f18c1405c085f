//! Factory Droid.

mod adapter;
mod cli;
mod install;
mod models;
mod usage;
mod worker;

use super::table::{Models, MovedBy, Table};
use super::tools::Tool;
use crate::domain::host::Capabilities;
use crate::domain::marker;
use crate::rules::paths::Protected;

pub const TABLE: Table = Table {
    name: "droid",
    title: "Factory Droid",
    can: Capabilities {
        hides_failed_calls: true,
        shows_messages_in_agents: true,
        ..Capabilities::NONE
    },

    folder: ".factory",
    home_folder: ".factory",
    moved_by: MovedBy::Parent("FACTORY_HOME_OVERRIDE"),
    protected: &[
        (".factory/settings.json", Protected::HostSettings),
        (".factory/settings.local.json", Protected::HostSettings),
        (".factory/hooks.json", Protected::HostHooks),
        (".factory/hooks", Protected::HostHooks),
    ],
    system_folders: &[],
    agent_worktrees: None,

    // It sets no variables of its own, so gate's session hook does.
    markers: &[],
    ide_marker: None,
    session_variable: Some(marker::GATE_SESSION),
    project_variable: Some("FACTORY_PROJECT_DIR"),

    tools: TOOLS,
    models: Models::of_others("sonnet"),
    default_agent_type: models::WORKER,

    adapter: &adapter::Droid,
    cli: cli::CLI,
    install: install::INSTALL,
    usage: usage::USAGE,
    worker: worker::WORKER,
};

const REPLACE: Tool = Tool::Replace {
    path: "file_path",
    old: "old_str",
    new: "new_str",
    all: "change_all",
};

const TOOLS: &[(&str, Tool)] = &[
    ("Execute", Tool::Shell { command: "command" }),
    ("Read", Tool::Read { path: "file_path" }),
    (
        "Grep",
        Tool::Search {
            path: "path",
            glob: "glob_pattern",
        },
    ),
    (
        "Create",
        Tool::Write {
            path: "file_path",
            content: "content",
        },
    ),
    ("Edit", REPLACE),
    ("MultiEdit", REPLACE),
    ("ApplyPatch", Tool::Patch { patch: "input" }),
    (
        "Task",
        Tool::Agent {
            agent_type: "subagent_type",
            prompt: "prompt",
        },
    ),
];
