//! Gemini CLI.

mod adapter;
mod cli;
mod install;
mod session;
mod usage;
mod worker;

use super::table::{Models, MovedBy, Table};
use super::tools::Tool;
use crate::domain::host::Capabilities;
use crate::rules::paths::Protected;

pub const TABLE: Table = Table {
    name: "gemini",
    title: "Gemini CLI",
    can: Capabilities {
        shows_messages_in_agents: true,
        turns_git_hooks_off: true,
        ..Capabilities::NONE
    },

    folder: ".gemini",
    home_folder: ".gemini",
    moved_by: MovedBy::Parent("GEMINI_CLI_HOME"),
    protected: &[
        (".gemini/settings.json", Protected::HostSettings),
        (".gemini/trustedFolders.json", Protected::HostHooks),
        (".gemini/.env", Protected::HostHooks),
        (".gemini/hooks", Protected::HostHooks),
        (".gemini/extensions", Protected::HostHooks),
    ],
    system_folders: &["/etc/gemini-cli", "/Library/Application Support/GeminiCli"],
    agent_worktrees: Some(".gemini/worktrees"),

    // It refuses to start while the second is set, so a verifier must not inherit it.
    markers: &["GEMINI_CLI", "GEMINI_CLI_IN_SHELL"],
    ide_marker: None,
    session_variable: None,
    project_variable: Some("GEMINI_PROJECT_DIR"),

    tools: TOOLS,
    models: Models::of_others("gemini-2.5-flash"),
    default_agent_type: "generalist",

    adapter: &adapter::Gemini,
    cli: cli::CLI,
    install: install::INSTALL,
    usage: usage::USAGE,
    worker: worker::WORKER,
};

const REPLACE: Tool = Tool::Replace {
    path: "file_path",
    old: "old_string",
    new: "new_string",
    all: "allow_multiple",
};

const TOOLS: &[(&str, Tool)] = &[
    (
        "run_shell_command",
        Tool::ShellIn {
            command: "command",
            folder: "dir_path",
            is_powershell: cfg!(windows),
        },
    ),
    ("read_file", Tool::Read { path: "file_path" }),
    (
        "grep_search",
        Tool::Grep {
            path: "dir_path",
            glob: "include_pattern",
        },
    ),
    (
        "write_file",
        Tool::Write {
            path: "file_path",
            content: "content",
        },
    ),
    ("replace", REPLACE),
    (
        "invoke_agent",
        Tool::Agent {
            agent_type: "agent_name",
            prompt: "prompt",
        },
    ),
];
