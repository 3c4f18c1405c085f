//! How Qwen Code is started from a shell.

use crate::domain::agent_cli::{AgentCli, HooksOff};

pub const CLI: AgentCli = AgentCli {
    name: "qwen",
    programs: "qwen qwen-code",
    valued_flags: "-e -i -m -o -p -r --add-dir --allowed-mcp-server-names --allowed-tools \
        --append-system-prompt --approval-mode --auth-type --core-tools --exclude-tools --extensions \
        --fallback-model --include-directories --input-format --json-schema --max-session-turns \
        --max-subagent-depth --max-tool-calls --max-wall-time --mcp-config --model --openai-api-key \
        --openai-base-url --output-format --prompt --prompt-interactive --resume --session-id --system-prompt",
    info_flags: "-h -l -v --list-extensions",
    housekeeping: "auth board extensions hooks mcp sessions update",
    model_flags: "-m --model",
    model_variables: "QWEN_MODEL OPENAI_MODEL",
    hooks_off: HooksOff {
        flags: "--bare --safe-mode",
        switches: "QWEN_CODE_SAFE_MODE QWEN_CODE_SIMPLE",
        locations: "QWEN_HOME QWEN_CODE_SYSTEM_DEFAULTS_PATH QWEN_CODE_SYSTEM_SETTINGS_PATH",
        loads_env_file: true,
        ..HooksOff::BLANK
    },
    ..AgentCli::BLANK
};
