//! What every hook promises, whatever it is sent and however its configuration is written.

use serde_json::json;

use crate::sandbox::{Answer, GATE, SONNET, Sandbox, merged, run};

#[test]
fn input_that_gate_does_not_recognise_gets_no_answer() {
    let sandbox = Sandbox::new();
    let deep = format!(
        r#"{{"hook_event_name": "PreToolUse", "tool_input": {}"#,
        "[".repeat(100_000)
    );
    let oversized = sandbox
        .call("Agent", json!({"model": "opus", "prompt": "PROMPT"}))
        .to_string()
        .replace("PROMPT", &"x".repeat(64 << 20));
    let odd_types =
        r#"{"hook_event_name": "PreToolUse", "tool_name": "Write", "cwd": 1, "tool_input": []}"#;
    for input in [
        "",
        "junk",
        "[]",
        "null",
        "{}",
        r#"{"hook_event_name": "New"}"#,
        odd_types,
        &deep,
        &oversized,
    ] {
        Answer::of(run(
            sandbox.command(GATE).args(["hook", "--new-flag"]),
            input,
        ))
        .is_silent();
    }
}

#[test]
fn one_odd_field_does_not_hide_a_call() {
    let sandbox = Sandbox::new();
    let call = merged(
        sandbox.agent_call(SONNET, json!({"model": "opus", "prompt": "HALF"})),
        json!({"session_id": 7, "agent_id": null}),
    );
    let payload = format!("\u{feff}{call}").replace("HALF", r"\ud83d");
    Answer::of(run(sandbox.command(GATE).arg("hook"), payload)).is("deny", "opus");
}

#[test]
fn mutated_payloads_never_crash_a_hook() {
    let sandbox = Sandbox::new();
    let mut random = fastrand::Rng::with_seed(11);
    let odd = [
        json!(null),
        json!(-1),
        json!(""),
        json!("../\0/\u{1b}"),
        json!([{}]),
        json!({"a": true}),
    ];
    let events = [
        "PreToolUse",
        "PostToolUse",
        "AgentSpawn",
        "SubagentStart",
        "SubagentStop",
        "Stop",
        "ConfigChange",
    ];
    for _ in 0..80 {
        let mut pick = || odd[random.usize(..odd.len())].clone();
        let input = json!({"file_path": pick(), "model": pick(), "name": pick(), "command": pick(), "skill": pick()});
        let fields = json!({"session_id": pick(), "agent_id": pick(), "transcript_path": pick(), "spawn": pick(), "file_path": pick()});
        let tool = random
            .choice(["Agent", "Workflow", "Edit", "Bash", "Skill", "Read"])
            .unwrap();
        let payload = merged(
            merged(sandbox.call(tool, input), fields),
            json!({"hook_event_name": random.choice(events)}),
        );
        let answer = sandbox.hook(&payload);
        assert!(!answer.reason().contains(['\0', '\u{1b}']), "{payload}");
    }
}

#[test]
fn a_broken_configuration_gives_the_defaults_and_says_so_once_per_session() {
    for (broken, says) in [
        ("notify = false\nallow = [oops]", ":2:"),
        ("superheavy_pattern = ''", "every model"),
        ("\n\nsuperheavy_pattern = '(?=a)'", ":3:"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.user_config(broken);
        let first = sandbox.launch(SONNET, json!({"model": "opus"}));
        let notice = first.is("deny", "opus").0["systemMessage"]
            .as_str()
            .unwrap();
        assert!(
            notice.contains("config.toml") && notice.contains(says),
            "{notice}"
        );
        sandbox
            .launch(SONNET, json!({"model": "haiku"}))
            .is_silent();
    }
}

#[test]
fn a_configuration_reads_the_same_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let text = "\u{feff}\r\n[files]\r\n\r\nforbidden = [\"A.txt \"]\r\n";
    for bytes in [
        text.as_bytes().to_vec(),
        text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ] {
        sandbox.write(".gate/config.toml", bytes);
        sandbox.edit("a.txt").is("deny", "forbidden");
    }
}

#[test]
fn the_starter_configuration_changes_nothing_and_is_not_overwritten() {
    let sandbox = Sandbox::new();
    let refusal = || sandbox.launch(SONNET, json!({"model": "opus"}));
    let before = refusal();
    sandbox.gate(&["init-config"]).ok();
    assert_eq!(refusal(), before);
    sandbox.gate(&["init-config"]).exits(1).says("--force");
    sandbox.gate(&["init-config", "--force"]).ok();
}

#[test]
fn the_journal_is_private_and_holds_no_prompt_or_content() {
    let sandbox = Sandbox::new();
    sandbox
        .launch(SONNET, json!({"model": "opus", "prompt": "PRIVATE"}))
        .is("deny", "");
    sandbox
        .hook(&sandbox.call(
            "Write",
            json!({"file_path": ".git/config", "content": "PRIVATE"}),
        ))
        .is("deny", "");
    assert_eq!(sandbox.journal().len(), 2);
    assert!(
        !sandbox
            .read("~/.local/state/gate/journal.jsonl")
            .contains("PRIVATE")
    );
    for path in ["~/.local/state/gate", "~/.local/state/gate/journal.jsonl"] {
        assert_eq!(
            std::os::unix::fs::MetadataExt::mode(&sandbox.path(path).metadata().unwrap()) & 0o077,
            0
        );
    }
}

#[test]
fn the_selftest_passes_and_leaves_nothing_behind() {
    let sandbox = Sandbox::new();
    sandbox
        .gate(&["selftest"])
        .ok()
        .says("[ok] grant spent: deny\n")
        .says("\n0 failure(s).\n");
    assert!(!sandbox.path("~/.local").exists() && !sandbox.path("~/.config").exists());
    assert_eq!(
        sandbox.gate(&["--version"]).stdout,
        concat!(env!("CARGO_PKG_VERSION"), "\n")
    );
}

#[test]
fn a_message_that_the_client_would_drop_waits_for_the_next_prompt() {
    let sandbox = Sandbox::new();
    sandbox.user_config("on_heavy = 'downgrade'");
    let file = sandbox.write(".claude/settings.json", r#"{"disableAllHooks": true}"#);
    for _ in 0..2 {
        sandbox
            .hook(&sandbox.event("ConfigChange", json!({"file_path": file})))
            .is("block", "restart");
    }
    sandbox.hook(&merged(
        sandbox.call("Agent", json!({"model": "opus"})),
        json!({"agent_id": "a1"}),
    ));

    let prompt = || sandbox.hook(&sandbox.event("UserPromptSubmit", json!({"prompt": "Go on."})));
    let shown = prompt().0["systemMessage"].to_string();
    assert_eq!(
        (
            shown.matches("restart").count(),
            shown.matches("downgraded").count()
        ),
        (1, 1),
        "{shown}"
    );
    prompt().is_silent();
}
