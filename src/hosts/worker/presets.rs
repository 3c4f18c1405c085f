//! The built-in agents, each with the narrowest permissions that let it edit and test.

use super::Agent;
use crate::hosts::Host;

/// What a Claude Code worker may run, beside the checks and the commands that its host holds to be harmless.
pub(super) const GATE_COMMANDS: [&str; 4] =
    ["gate loop", "gate scan", "gate check", "gate preflight"];

/// These may run no command, or, in Codex's sandbox, cannot write the loop's state.
pub(super) const WITHOUT_GATE: [&str; 3] = ["agy", "codex", "gemini"];

/// OpenCode allows every tool unless it is told otherwise. Of its patterns, the last one that matches wins.
pub(super) const OPENCODE_WORKER: &str =
    r#"{"bash":{"*":"deny","gate *":"allow"},"webfetch":"deny","external_directory":"deny"}"#;
pub(super) const OPENCODE_VERIFIER: &str =
    r#"{"edit":"deny","bash":"deny","webfetch":"deny","external_directory":"deny"}"#;

struct Preset {
    name: &'static str,
    host: Option<Host>,
    /// The program and the arguments that both roles have.
    start: &'static str,
    worker: &'static str,
    verifier: &'static str,
}

const PRESETS: [Preset; 7] = [
    Preset {
        name: "claude",
        host: Some(Host::Claude),
        start: "claude -p --output-format stream-json --verbose",
        worker: "--permission-mode acceptEdits",
        verifier: "--permission-mode dontAsk --tools Read,Grep,Glob --model sonnet",
    },
    Preset {
        name: "codex",
        host: Some(Host::Codex),
        start: "codex exec --json",
        worker: "--sandbox workspace-write",
        verifier: "--sandbox read-only",
    },
    // At `low` the first test run would end the worker, and `high` allows a push.
    Preset {
        name: "droid",
        host: Some(Host::Droid),
        start: "droid exec --output-format stream-json",
        worker: "--auto medium",
        verifier: "",
    },
    Preset {
        name: "gemini",
        host: None,
        start: "gemini --output-format stream-json",
        worker: "--approval-mode auto_edit",
        verifier: "--approval-mode default",
    },
    Preset {
        name: "copilot",
        host: None,
        start: "copilot -p {prompt} --silent --no-ask-user",
        worker: "--allow-tool write --allow-tool shell(gate:*)",
        verifier: "--deny-tool write --deny-tool shell",
    },
    Preset {
        name: "opencode",
        host: None,
        start: "opencode run --format json",
        worker: "",
        verifier: "--agent plan",
    },
    // Left to itself, it gives up after five minutes.
    Preset {
        name: "agy",
        host: None,
        start: "agy -p {prompt} --output-format stream-json --print-timeout 24h",
        worker: "--mode accept-edits",
        verifier: "--mode plan",
    },
];

pub(super) fn all() -> impl Iterator<Item = Agent> {
    PRESETS.iter().map(|preset| {
        let with = |role: &str| {
            preset
                .start
                .split(' ')
                .chain(role.split_whitespace())
                .map(String::from)
                .collect()
        };
        let (command, verifier) = (with(preset.worker), with(preset.verifier));
        Agent {
            name: preset.name.to_owned(),
            command,
            verifier,
            model: None,
            owner: None,
            host: preset.host,
        }
    })
}
