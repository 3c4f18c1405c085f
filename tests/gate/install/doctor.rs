//! `gate doctor`

use std::fs;

use serde_json::json;

use super::{SETTINGS, edit_json, files_under, gate_at, group, install_plugin};
use crate::sandbox::{Ran, Sandbox, run};

fn registered(harness: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.gate(&["register", "--harness", harness]).ok();
    sandbox
}

fn doctor(sandbox: &Sandbox) -> Ran {
    sandbox.gate(&["doctor"])
}

#[test]
fn it_fails_when_nothing_is_installed() {
    let sandbox = Sandbox::new();
    let ran = doctor(&sandbox)
        .exits(1)
        .says("[FAIL] hosts: gate is not installed in any host");
    assert!(ran.stdout.ends_with("\n1 failure(s).\n"));
    assert_eq!(
        sandbox.gate(&["doctor", "--json"]).exits(1).json()["failures"],
        1
    );
}

#[test]
fn it_runs_each_hosts_line_and_leaves_no_trace() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.codex/config.toml", "");
    sandbox.user_config("notify_command = ['touch', 'notified']");
    sandbox.gate(&["register", "--harness", "all"]).ok();
    // The first command to read a valid config keeps a copy of it.
    sandbox.gate(&["status"]);
    let before = files_under(&sandbox.home);
    let ran = doctor(&sandbox)
        .ok()
        .says("gate has never fired")
        .says("until you trust it");
    assert_eq!(
        ran.stdout.matches("its hook ran, and refused").count(),
        3,
        "{}",
        ran.stdout
    );
    assert!(!ran.stdout.contains("[warn] claude"), "{}", ran.stdout);
    assert_eq!(
        (files_under(&sandbox.home), files_under(&sandbox.temp)),
        (before, vec![])
    );
}

#[test]
fn it_runs_the_plugins_line_if_the_plugin_is_on() {
    let sandbox = Sandbox::new();
    install_plugin(&sandbox, true);
    doctor(&sandbox)
        .ok()
        .says("[ok]   claude: installed as a plugin");
    install_plugin(&sandbox, false);
    doctor(&sandbox).exits(1).says("not installed in any host");
}

#[test]
fn it_fails_on_a_binary_that_is_gone_or_does_not_guard_until_register_mends_it() {
    let sandbox = Sandbox::new();
    let old = gate_at(&sandbox, "~/old/gate");
    run(sandbox.command(&old).arg("register"), "").ok();
    doctor(&sandbox)
        .ok()
        .says("is not as this gate would write it");
    fs::remove_file(&old).unwrap();
    doctor(&sandbox)
        .exits(1)
        .says("the program that its hooks run is missing");
    for (body, cause) in [
        ("true", "let an edit of gate's grants through"),
        ("echo no >&2; exit 2", "code 2: no"),
    ] {
        sandbox.script("~/old/gate", body);
        doctor(&sandbox).exits(1).says(cause);
    }
    sandbox.gate(&["register"]).ok();
    doctor(&sandbox).ok();
}

#[test]
fn it_never_runs_a_program_that_a_repository_names() {
    let sandbox = Sandbox::new();
    sandbox.gate(&["register", "--project"]).ok();
    doctor(&sandbox).ok().says("its hook ran");
    let planted = sandbox.script("bin/gate", "touch ~/ran");
    let line = format!("{} hook", planted.display());
    edit_json(&sandbox, ".claude/settings.json", |settings| {
        settings["hooks"]["PreToolUse"] = json!([group(&line)])
    });
    doctor(&sandbox).exits(1).says("which doctor does not run");
    assert!(!sandbox.path("~/ran").exists());
}

#[test]
fn it_fails_when_a_setting_turns_hooks_off() {
    let cases = [
        (
            "claude",
            ".claude/settings.local.json",
            r#"{"disableAllHooks": true}"#,
            "`disableAllHooks` in",
        ),
        (
            "droid",
            ".factory/hooks.json",
            r#"{"hooksDisabled": true}"#,
            "`hooksDisabled` in",
        ),
        (
            "codex",
            "~/.codex/config.toml",
            "[features]\nhooks = false",
            "`features.hooks` in",
        ),
        (
            "claude",
            ".claude/settings.json",
            "{,}",
            "is not a JSON object",
        ),
    ];
    for (harness, file, content, cause) in cases {
        let sandbox = registered(harness);
        sandbox.write(file, content);
        doctor(&sandbox).exits(1).says(cause);
    }
}

#[test]
fn it_fails_when_an_event_is_missing_narrowed_or_silenced() {
    let sandbox = registered("claude");
    edit_json(&sandbox, SETTINGS, |settings| {
        settings["hooks"]["PreToolUse"][0]["matcher"] = json!("Agent");
        settings["hooks"]["Stop"] = json!([]);
    });
    doctor(&sandbox)
        .exits(1)
        .says("but not for PreToolUse, Stop;");

    let sandbox = Sandbox::new();
    sandbox.write(
        "~/.factory/settings.json",
        json!({"hooks": {"Stop": [group("true")]}}).to_string(),
    );
    sandbox.gate(&["register", "--harness", "droid"]).ok();
    edit_json(&sandbox, "~/.factory/hooks.json", |hooks| {
        hooks["Stop"] = json!([group("true")])
    });
    doctor(&sandbox).exits(1).says("but not for Stop;");
}

#[test]
fn it_says_when_gate_last_fired_and_at_which_level() {
    let sandbox = registered("claude");
    doctor(&sandbox)
        .ok()
        .says("by command hooks until the agent.spawn module first fires");
    let transcript = sandbox.write(
        "~/agent.jsonl",
        include_str!("../../captures/claude/agent.jsonl"),
    );
    let agent =
        json!({"agent_id": "a1", "agent_type": "Explore", "agent_transcript_path": transcript});
    sandbox.hook(&sandbox.event("SubagentStop", agent));
    doctor(&sandbox)
        .ok()
        .says("gate last fired at")
        .says("agents have run and the agent.spawn module never has");
    sandbox.hook(&sandbox.event(
        "AgentSpawn",
        json!({"spawn": {"subagentType": "Explore", "model": "haiku"}}),
    ));
    doctor(&sandbox).ok().says("enforcement is at run time");
    fs::remove_dir_all(sandbox.path("~/.claude/skills")).unwrap();
    doctor(&sandbox)
        .ok()
        .says("module is missing or turned off");
}

#[test]
fn it_names_what_is_wrong_in_gates_own_files() {
    let sandbox = registered("claude");
    sandbox.user_config("notify_command = ['no-such-notifier']\n[budget]\nagnets = 3");
    doctor(&sandbox)
        .ok()
        .says("config.toml:3: unknown key `agnets`; the nearest is `agents`")
        .says("no such program");
    sandbox.project_config("\n[files");
    sandbox.write(
        "~/.config/gate/grants.json",
        r#"[{"pattern": "agent", "remaining": null, "expires_at": 1}]"#,
    );
    sandbox.write("~/.local/state", "a file in the way");
    let ran = doctor(&sandbox)
        .exits(1)
        .says(".gate/config.toml:2:")
        .says("admits nothing")
        .says("cannot be written");
    assert!(ran.stdout.ends_with("\n3 failure(s).\n"), "{}", ran.stdout);
}

#[test]
fn it_warns_of_my_gate_and_of_a_second_installation() {
    let sandbox = Sandbox::new();
    install_plugin(&sandbox, true);
    sandbox.gate(&["register"]).ok();
    edit_json(&sandbox, SETTINGS, |settings| {
        settings["enabledPlugins"]["my-gate@my-gate"] = json!(true)
    });
    doctor(&sandbox)
        .ok()
        .says("my-gate still runs from the plugin my-gate@my-gate")
        .says("installed more than once");
}

#[test]
fn it_says_whether_git_calls_gate() {
    let sandbox = registered("claude");
    doctor(&sandbox)
        .ok()
        .says("[info] git: gate is not called by pre-commit, prepare-commit-msg, pre-push");
    sandbox.gate(&["init"]).ok();
    doctor(&sandbox).ok().says("[ok]   git:");
    fs::remove_file(sandbox.path(".git/hooks/pre-push")).unwrap();
    doctor(&sandbox)
        .ok()
        .says("[warn] git: gate is not called by pre-push;");
}

#[test]
fn it_warns_of_a_bad_tint_and_of_a_desktop_that_is_not_there() {
    let sandbox = registered("claude");
    let bus = format!("unix:path={}/no-bus", sandbox.temp.display());
    let sandbox = sandbox.with_env("DBUS_SESSION_BUS_ADDRESS", &bus);
    sandbox.write("~/.config/gate/tint.toml", "base_color = 'plaid'");
    let ran = doctor(&sandbox).ok().says("[warn] tint:").says("plaid");
    if cfg!(target_os = "linux") {
        ran.says("[warn] notify: the desktop did not take");
    }
}
