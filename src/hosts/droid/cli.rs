//! How Factory Droid is started from a shell.

use crate::domain::agent_cli::{AgentCli, GATE_PLUGIN, HooksOff};

pub const CLI: AgentCli = AgentCli {
    name: "droid",
    programs: "droid",
    valued_flags: "-f -m -o -r -s --add-tools --append-system-prompt --append-system-prompt-file --auto \
        --cwd --file --fork --input-format --model --only-tools --output-format --reasoning-effort \
        --remove-tools --scope --session-id --settings --spec-model --tag",
    info_flags: "-h -v --list-tools",
    housekeeping: "computer doctor find help mcp plugin search update",
    model_flags: "-m --model",
    json_flags: "--settings",
    hooks_off: HooksOff {
        locations: "FACTORY_HOME_OVERRIDE",
        settings: &[("hooksDisabled", true), ("enabledPlugins.gate@*", false)],
        ..HooksOff::BLANK
    },
    removals: &[
        &["plugin", "uninstall remove", GATE_PLUGIN],
        &["plugin", "marketplace", "remove", "gate"],
    ],
    ..AgentCli::BLANK
};
