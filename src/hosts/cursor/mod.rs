//! Cursor. This follows its documented contract: no Cursor client has run it.

mod adapter;
mod install;

use super::table::{Models, MovedBy, Table};
use super::tools::Tool;
use super::usage::UsageRecords;
use super::worker::Worker;
use crate::domain::agent_cli::AgentCli;
use crate::domain::host::Capabilities;
use crate::rules::paths::Protected;

pub const TABLE: Table = Table {
    name: "cursor",
    title: "Cursor",
    can: Capabilities {
        max_continuations: Some(5),
        ..Capabilities::NONE
    },

    folder: ".cursor",
    home_folder: ".cursor",
    moved_by: MovedBy::Nothing,
    protected: &[
        (".cursor/cli.json", Protected::HostSettings),
        (".cursor/cli-config.json", Protected::HostSettings),
        (".cursor/hooks.json", Protected::HostHooks),
        (".cursor/hooks", Protected::HostHooks),
    ],
    system_folders: &[
        "/etc/cursor",
        "/Library/Application Support/Cursor/hooks.json",
    ],
    agent_worktrees: None,

    markers: &["CURSOR_AGENT", "CURSOR_CONVERSATION_ID"],
    ide_marker: None,
    session_variable: Some("CURSOR_CONVERSATION_ID"),
    project_variable: Some("CURSOR_PROJECT_DIR"),

    tools: TOOLS,
    models: Models::of_others("sonnet"),
    default_agent_type: "generalPurpose",

    adapter: &adapter::Cursor,
    cli: CLI,
    install: install::INSTALL,
    usage: UsageRecords::NONE,
    // Its only way to let a worker edit allows every command too, so there is no preset.
    worker: Worker::PLAIN,
};

const TOOLS: &[(&str, Tool)] = &[
    (
        "Shell",
        Tool::ShellIn {
            command: "command",
            folder: "cwd",
            is_powershell: cfg!(windows),
        },
    ),
    ("Read", Tool::Read { path: "file_path" }),
    (
        "Write",
        Tool::Write {
            path: "file_path",
            content: "content",
        },
    ),
    ("Delete", Tool::Modify { path: "file_path" }),
    (
        "Task",
        Tool::Agent {
            agent_type: "subagent_type",
            prompt: "prompt",
        },
    ),
];

/// It is also installed as `agent`, a name that too many other programs have.
const CLI: AgentCli = AgentCli {
    name: "cursor",
    programs: "cursor-agent",
    valued_flags: "-m --api-key --mode --model --output-format --workspace",
    info_flags: "-h -v --list-models",
    prompt_flags: "-p --print",
    housekeeping: "about help login logout ls mcp models status update whoami",
    model_flags: "-m --model",
    ..AgentCli::BLANK
};
