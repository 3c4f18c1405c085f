//! How Copilot CLI is started from a shell.

use crate::domain::agent_cli::{AgentCli, GATE_PLUGIN, HooksOff};

pub const CLI: AgentCli = AgentCli {
    name: "copilot",
    programs: "copilot",
    valued_flags: "-C -i -n -p --add-dir --additional-mcp-config --agent --allow-tool --allow-url \
        --attachment --context --deny-tool --deny-url --interactive --log-dir --log-level --mode --model \
        --name --output-format --plugin-dir --prompt --reasoning-effort --session-id --stream",
    info_flags: "-h -v",
    // From `deploy` on, they are those of the AWS tool that has the same name.
    housekeeping: "app completion config help instruction login lsp mcp memories plugin sandbox sessions \
        skill update version deploy docs env job pipeline run secret storage svc task",
    model_flags: "--model",
    model_variables: "COPILOT_MODEL",
    hooks_off: HooksOff {
        locations: "COPILOT_HOME",
        ..HooksOff::BLANK
    },
    removals: &[
        &["plugin", "uninstall remove disable", GATE_PLUGIN],
        &["plugin", "marketplace", "remove rm", "gate"],
        &["config", "disableAllHooks hooks hooks.* enabledPlugins*"],
    ],
    ..AgentCli::BLANK
};
