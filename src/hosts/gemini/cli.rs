//! How Gemini CLI is started from a shell.

use crate::domain::agent_cli::{AgentCli, HooksOff};

pub const CLI: AgentCli = AgentCli {
    name: "gemini",
    programs: "gemini gemini-cli",
    valued_flags: "-e -i -m -o -p -r --admin-policy --allowed-mcp-server-names --allowed-tools \
        --approval-mode --delete-session --extensions --include-directories --model --output-format \
        --policy --prompt --prompt-interactive --resume --session-file --session-id",
    info_flags: "-h -l -v --delete-session --list-extensions --list-models --list-sessions",
    housekeeping: "extension extensions gemma hook hooks mcp models skill skills",
    model_flags: "-m --model",
    model_variables: "GEMINI_MODEL",
    hooks_off: HooksOff {
        locations: "GEMINI_CLI_HOME GEMINI_CLI_SYSTEM_DEFAULTS_PATH GEMINI_CLI_SYSTEM_SETTINGS_PATH",
        loads_env_file: true,
        ..HooksOff::BLANK
    },
    ..AgentCli::BLANK
};
