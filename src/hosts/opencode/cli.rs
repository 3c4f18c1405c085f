//! How OpenCode is started from a shell.

use crate::domain::agent_cli::{AgentCli, HooksOff};

pub const CLI: AgentCli = AgentCli {
    name: "opencode",
    programs: "opencode opencode-ai",
    valued_flags: "-f -m -p -s -u --agent --attach --command --dir --file --format --hostname --log-level \
        --model --password --port --prompt --session --title --username --variant",
    info_flags: "-h -v",
    housekeeping: "agent auth completion db debug export import mcp models plug plugin providers session \
        stats uninstall upgrade",
    model_flags: "-m --model",
    hooks_off: HooksOff {
        flags: "--pure",
        switches: "OPENCODE_PURE OPENCODE_DISABLE_PROJECT_CONFIG",
        locations: "XDG_CONFIG_HOME OPENCODE_TEST_HOME",
        ..HooksOff::BLANK
    },
    removals: &[&["uninstall"]],
    ..AgentCli::BLANK
};
