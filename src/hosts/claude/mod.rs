//! Claude Code.

mod adapter;
mod cli;
mod events;
mod install;
mod library;
mod models;
mod settings;
mod transcript;
mod usage;
mod worker;

use super::table::{Models, MovedBy, Table};
use super::tools::Tool;
use crate::domain::host::Capabilities;
use crate::rules::paths::Protected;

pub const TABLE: Table = Table {
    name: "claude",
    title: "Claude Code",
    can: Capabilities {
        chat_commands: true,
        reports_typed_commands: true,
        call_ids: true,
        adds_context_before_tools: true,
        sees_subagents: true,
        workflows: true,
        backgrounds_slow_commands: true,
        ..Capabilities::NONE
    },

    folder: ".claude",
    home_folder: ".claude",
    moved_by: MovedBy::Folder("CLAUDE_CONFIG_DIR"),
    protected: &[
        (".claude/settings.json", Protected::HostSettings),
        (".claude/settings.local.json", Protected::HostSettings),
        (".claude/hooks", Protected::HostHooks),
        (".claude/skills/gate", Protected::HostHooks),
    ],
    system_folders: &[
        "/etc/claude-code",
        "/Library/Application Support/ClaudeCode",
    ],
    agent_worktrees: Some(".claude/worktrees"),

    markers: &[
        "CLAUDECODE",
        "AI_AGENT",
        "CLAUDE_CODE_SESSION_ID",
        "CLAUDE_CODE_CHILD_SESSION",
    ],
    ide_marker: Some("CLAUDECODE"),
    session_variable: Some("CLAUDE_CODE_SESSION_ID"),
    project_variable: Some("CLAUDE_PROJECT_DIR"),

    tools: TOOLS,
    models: Models {
        heavy: &["opus", "fable"],
        light: &["sonnet", "haiku"],
        lightest: &["haiku"],
        downgrade_to: "sonnet",
    },
    default_agent_type: models::GENERAL_AGENT,

    adapter: &adapter::Claude,
    cli: cli::CLI,
    install: install::INSTALL,
    usage: usage::USAGE,
    worker: worker::WORKER,
};

const SHELL: Tool = Tool::Shell { command: "command" };

const REPLACE: Tool = Tool::Replace {
    path: "file_path",
    old: "old_string",
    new: "new_string",
    all: "replace_all",
};

const AGENT: Tool = Tool::Agent {
    agent_type: "subagent_type",
    prompt: "prompt",
};

const TOOLS: &[(&str, Tool)] = &[
    ("Bash", SHELL),
    ("Monitor", SHELL),
    ("PowerShell", Tool::PowerShell { command: "command" }),
    ("Read", Tool::Read { path: "file_path" }),
    (
        "Grep",
        Tool::Search {
            path: "path",
            glob: "glob",
        },
    ),
    (
        "Write",
        Tool::Write {
            path: "file_path",
            content: "content",
        },
    ),
    ("Edit", REPLACE),
    ("MultiEdit", REPLACE),
    (
        "NotebookEdit",
        Tool::Modify {
            path: "notebook_path",
        },
    ),
    ("Agent", AGENT),
    ("Task", AGENT),
    ("CronCreate", Tool::Schedule { prompt: "prompt" }),
    ("ScheduleWakeup", Tool::Schedule { prompt: "prompt" }),
];
