//! How Claude Code is started from a shell.

use crate::domain::agent_cli::{AgentCli, GATE_PLUGIN, HooksOff};

pub const CLI: AgentCli = AgentCli {
    name: "claude",
    programs: "claude claude-code",
    valued_flags: "-n -s --add-dir --agent --agents --allowed-tools --allowedTools --append-system-prompt \
        --append-system-prompt-file --autocompact --betas --debug-file --disallowed-tools --disallowedTools \
        --effort --environment --fallback-model --file --input-format --json-schema --max-budget-usd \
        --max-turns --mcp-config --model --name --output-format --permission-mode --permission-prompts \
        --plugin-dir --plugin-url --scope --session-id --setting-sources --settings --system-prompt \
        --system-prompt-file --tools",
    info_flags: "-h -v",
    prompt_flags: "-p --print",
    housekeeping: "accept-program agents auth auto-mode config doctor import install kill logs mcp plugin \
        plugins purge rm setup-token stop update upgrade",
    model_flags: "--model",
    model_variables: "ANTHROPIC_MODEL",
    model_setting: "model",
    json_flags: "--settings",
    hooks_off: HooksOff {
        flags: "--bare --safe-mode --restricted",
        list_without: Some(("--setting-sources", "user")),
        switches: "CLAUDE_CODE_SIMPLE CLAUDE_CODE_SAFE_MODE CLAUDE_CODE_RESTRICTED",
        locations: "CLAUDE_CONFIG_DIR CLAUDE_CODE_PLUGIN_CACHE_DIR",
        loads_env_file: false,
        settings: &[("disableAllHooks", true), ("enabledPlugins.gate@*", false)],
    },
    removals: &[
        &["plugin plugins", "uninstall remove disable", GATE_PLUGIN],
        &["plugin plugins", "disable", "-a --all"],
        &["plugin plugins", "marketplace", "remove rm", "gate"],
    ],
    ..AgentCli::BLANK
};
