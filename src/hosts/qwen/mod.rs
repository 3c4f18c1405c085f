//! Qwen Code.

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
    name: "qwen",
    title: "Qwen Code",
    can: Capabilities {
        call_ids: true,
        max_continuations: Some(7),
        ..Capabilities::NONE
    },

    folder: ".qwen",
    home_folder: ".qwen",
    moved_by: MovedBy::Folder("QWEN_HOME"),
    protected: &[
        (".qwen/settings.json", Protected::HostSettings),
        (".qwen/trustedFolders.json", Protected::HostHooks),
        // It loads this at its start, and `QWEN_CODE_SAFE_MODE` there turns hooks off.
        (".qwen/.env", Protected::HostHooks),
        (".qwen/hooks", Protected::HostHooks),
        (".qwen/extensions", Protected::HostHooks),
    ],
    system_folders: &["/etc/qwen-code", "/Library/Application Support/QwenCode"],
    agent_worktrees: Some(".qwen/worktrees"),

    markers: &["QWEN_CODE", "QWEN_CODE_SESSION_ID"],
    ide_marker: None,
    session_variable: Some("QWEN_CODE_SESSION_ID"),
    project_variable: Some("QWEN_PROJECT_DIR"),

    tools: TOOLS,
    models: Models::of_others("qwen3-coder-flash"),
    default_agent_type: "general-purpose",

    adapter: &adapter::Qwen,
    cli: cli::CLI,
    install: install::INSTALL,
    usage: usage::USAGE,
    worker: worker::WORKER,
};

const SHELL: Tool = Tool::ShellIn {
    command: "command",
    folder: "directory",
    is_powershell: false,
};

const TOOLS: &[(&str, Tool)] = &[
    ("run_shell_command", SHELL),
    ("monitor", SHELL),
    ("read_file", Tool::Read { path: "file_path" }),
    (
        "grep_search",
        Tool::Grep {
            path: "path",
            glob: "glob",
        },
    ),
    (
        "write_file",
        Tool::Write {
            path: "file_path",
            content: "content",
        },
    ),
    (
        "edit",
        Tool::Replace {
            path: "file_path",
            old: "old_string",
            new: "new_string",
            all: "replace_all",
        },
    ),
    (
        "notebook_edit",
        Tool::Modify {
            path: "notebook_path",
        },
    ),
    (
        "agent",
        Tool::Agent {
            agent_type: "subagent_type",
            prompt: "prompt",
        },
    ),
];
