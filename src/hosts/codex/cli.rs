//! How Codex is started from a shell.

use crate::domain::agent_cli::{AgentCli, GATE_PLUGIN, HooksOff};

pub const CLI: AgentCli = AgentCli {
    name: "codex",
    programs: "codex",
    valued_flags: "-a -c -C -i -m -o -p -s --add-dir --ask-for-approval --cd --color --config --disable \
        --enable --env --image --local-provider --marketplace --model --output-last-message \
        --output-schema --profile --remote --remote-auth-token-env --sandbox --thread-source",
    info_flags: "-h -V",
    housekeeping: "app-server apply archive completion debug delete doctor features help login logout \
        mcp migrate-nfs-db migrate-rollouts plugin sandbox unarchive update",
    wrappers: "sandbox linux macos windows landlock seatbelt",
    model_flags: "-m --model",
    model_setting: "model",
    toml_flags: "-c --config",
    disable_flag: Some(("--disable", "features")),
    hooks_off: HooksOff {
        flags: "--ignore-user-config",
        locations: "CODEX_HOME",
        settings: &[
            ("features.hooks", false),
            ("features.codex_hooks", false),
            ("features.plugins", false),
            ("hooks", false),
            ("codex_hooks", false),
            ("hooks.state.*.enabled", false),
            ("plugins.gate@*.enabled", false),
        ],
        ..HooksOff::BLANK
    },
    removals: &[
        &["plugin", "remove", GATE_PLUGIN],
        &["plugin", "marketplace", "remove", "gate"],
        &["features", "disable", "hooks codex_hooks plugins"],
    ],
    ..AgentCli::BLANK
};
