//! How pi is started from a shell.

use crate::domain::agent_cli::{AgentCli, HooksOff};

pub const CLI: AgentCli = AgentCli {
    name: "pi",
    programs: "pi pi-coding-agent",
    // `-ne` takes no value. It is here so that it is not read as `-n -e`.
    valued_flags: "-ne --agent-dir --api-key --append-system-prompt --exclude-tools --extension --fork --mode \
        --model --models --name --prompt-template --provider --session --session-dir --session-id --skill \
        --system-prompt --theme --thinking --tools",
    info_flags: "-h -v --export --list-models",
    prompt_flags: "-p --print",
    housekeeping: "auth config install list mcp remove uninstall update",
    model_flags: "--model",
    hooks_off: HooksOff {
        flags: "-ne --no-extensions --agent-dir",
        locations: "PI_CODING_AGENT_DIR",
        ..HooksOff::BLANK
    },
    ..AgentCli::BLANK
};
