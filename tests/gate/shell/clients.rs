//! The ways to switch gate off in an agent's client. The spellings are those of each pinned client's `--help`.

use crate::sandbox::Sandbox;

#[test]
fn removing_gate_from_a_client_is_for_a_person() {
    let sandbox = Sandbox::new();
    let removals = [
        "claude plugin uninstall -s user NAME",
        "claude plugins remove --scope=project NAME@NAME -y",
        "claude plugin disable NAME",
        "claude plugin marketplace remove NAME",
        "claude plugin marketplace rm --scope user NAME",
        "droid plugin uninstall -s user NAME@NAME",
        "droid plugin remove NAME",
        "droid plugin marketplace remove NAME",
        "codex plugin remove NAME@NAME",
        "codex -c a=1 plugin remove -m NAME NAME",
        "codex plugin marketplace remove NAME",
    ];
    for removal in removals {
        sandbox
            .bash(&removal.replace("NAME", "gate"))
            .is("deny", "plugin");
        sandbox
            .bash(&removal.replace("NAME", "gateway"))
            .is_silent();
    }
    sandbox
        .bash("claude plugin disable -a")
        .is("deny", "plugin");
    sandbox
        .bash("codex features disable hooks")
        .is("deny", "features");
    for command in [
        "claude plugin list",
        "claude plugin update gate",
        "claude plugin uninstall gate --help",
        "codex features enable hooks",
    ] {
        sandbox.bash(command).is_silent();
    }
}

#[test]
fn a_client_may_not_be_started_without_its_hooks() {
    let sandbox = Sandbox::new();
    sandbox.write("off.json", "\u{FEFF}{\"hooksDisabled\": true}\r\n");
    let unhooked = [
        "CLAUDE_CODE_SAFE_MODE=1 claude -p hi",
        "export CLAUDE_CODE_SIMPLE=true; claude -p hi",
        "env CLAUDE_CONFIG_DIR=/tmp/c claude -p hi",
        "claude --safe-mode -p hi",
        "claude --restricted -p hi",
        "claude --setting-sources project,local -p hi",
        r#"claude --settings '{"enabledPlugins": {"gate@gate": false}}' -p hi"#,
        r#"claude --settings '{"env": {"CLAUDE_CODE_SAFE_MODE": "1"}}' -p hi"#,
        "CLAUDE_CODE_SAFE_MODE=1 gate run claude",
        "droid exec --settings off.json hi",
        "FACTORY_HOME_OVERRIDE=/tmp/f droid exec hi",
        "codex exec --ignore-user-config hi",
        "codex exec --disable plugins hi",
        "codex exec -c features.hooks=false hi",
        "codex exec -c 'features = { hooks = false }' hi",
        r#"codex exec -c 'plugins."gate@gate".enabled=false' hi"#,
        "CODEX_HOME=/tmp/c codex exec hi",
    ];
    for command in unhooked {
        sandbox.bash(command).is("deny", "hooks");
    }
    let hooked = [
        "CLAUDE_CODE_SAFE_MODE=0 claude -p --model haiku hi",
        "claude --setting-sources user -p --model haiku hi",
        "claude -p --model haiku 'what does --bare do?'",
        "claude -p --model haiku plugin remove gate",
        "CLAUDE_CODE_SAFE_MODE=1 claude --version",
    ];
    for command in hooked {
        sandbox.bash(command).is_silent();
    }
}

#[test]
fn a_model_in_the_settings_is_the_model_of_the_launch() {
    Sandbox::new()
        .bash(r#"claude -p --settings '{"model": "opus"}' hi"#)
        .is("deny", "opus");
}

#[test]
fn deleting_snapshots_is_for_a_person() {
    let sandbox = Sandbox::new();
    sandbox
        .bash("gate snapshots --delete all")
        .is("deny", "snapshots --delete");
    sandbox.bash("gate snapshots").is_silent();
}
