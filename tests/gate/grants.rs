//! Grants and approvals: only a person makes one, and it admits exactly what it says.

use serde_json::{Value, json};

use crate::sandbox::{Answer, GATE, SONNET, Sandbox, merged, run};

const FILE: &str = "~/.config/gate/grants.json";

impl Sandbox {
    fn opus_call(&self) -> Value {
        self.agent_call(SONNET, json!({"model": "opus"}))
    }

    fn opus(&self) -> Answer {
        self.hook(&self.opus_call())
    }

    fn typed(&self, name: &str, args: &str, source: &str) -> Answer {
        self.hook(&self.event(
            "UserPromptExpansion",
            json!({"command_name": name, "command_args": args, "command_source": source}),
        ))
    }
}

#[test]
fn forty_racing_hooks_spend_a_five_use_grant_exactly_five_times() {
    let sandbox = Sandbox::new();
    sandbox.gate(&["grant", "agent", "--uses", "5"]).ok();
    let calls: Vec<Value> = (0..40)
        .map(|n| merged(sandbox.opus_call(), json!({"session_id": n.to_string()})))
        .collect();
    assert_eq!(sandbox.race(&calls), 5);
    assert_eq!(sandbox.gate(&["grants", "--json"]).json(), json!([]));
    assert_eq!(
        sandbox.gate(&["grants", "--all", "--json"]).json()[0]["remaining"],
        0
    );
}

#[test]
fn one_call_spends_one_use_when_the_hook_is_installed_twice() {
    let sandbox = Sandbox::new();
    sandbox.project_config("[files]\nforbidden = ['a']");
    sandbox.gate(&["grant", "General-Purpose"]).ok();
    sandbox.gate(&["grant", "edit:a"]).ok();
    for call in [
        sandbox.opus_call(),
        sandbox.call("Write", json!({"file_path": "a"})),
    ] {
        assert_eq!(sandbox.race(&[call.clone(), call]), 2);
    }
    sandbox.opus().is("deny", "heavy");
    sandbox.edit("a").is("deny", "forbidden");
    assert_eq!(
        sandbox
            .journal()
            .iter()
            .filter(|entry| entry["outcome"] == "granted")
            .count(),
        2
    );
}

#[test]
fn a_grant_is_spent_only_on_a_refusal_that_it_covers() {
    let sandbox = Sandbox::new();
    for other in [
        &["workflow"][..],
        &["Explore"],
        &["agent", "--session", "another"],
        &["edit:**"],
    ] {
        sandbox.gate(&[&["grant"], other].concat()).ok();
    }
    sandbox.opus().is("deny", "heavy");
    sandbox.edit(".gate/config.toml").is("deny", "protected");
    sandbox
        .gate(&[
            "grant",
            "agent",
            "--session",
            "session-1",
            "--ttl",
            "1H 30M",
        ])
        .ok()
        .says("within 1h 30m");
    sandbox.launch(SONNET, json!({})).is_silent();
    sandbox.opus().is_silent();
    sandbox
        .gate(&["revoke", "EXPLORE"])
        .ok()
        .says("Revoked 1 grant");
}

#[test]
fn nothing_opens_the_grants_file_itself() {
    let sandbox = Sandbox::new();
    sandbox
        .gate(&["grant", "edit:~/.config/gate/**", "--uses", "9"])
        .ok();
    sandbox.edit("~/.config/gate/config.toml").is_silent();
    assert!(
        !sandbox
            .edit(FILE)
            .is("deny", "protected")
            .reason()
            .contains("gate approve")
    );
}

#[test]
fn my_gates_records_work_and_keep_their_unknown_fields() {
    let sandbox = Sandbox::new();
    let record = |expires: f64| json!({"pattern": "<unknown>", "remaining": 1, "expires_at": expires, "session_id": null, "note": "kept"});
    sandbox.write(
        FILE,
        format!("\u{feff}{:#}", json!([record(1.5), record(9e9)])).replace('\n', "\r\n"),
    );
    sandbox.opus().is_silent();
    let stored: Vec<Value> = serde_json::from_str(&sandbox.read(FILE)).unwrap();
    assert_eq!(
        (stored.len(), &stored[0]["remaining"], &stored[0]["note"]),
        (1, &json!(0), &json!("kept"))
    );
    assert!(sandbox.path("~/.config/gate/grants.lock").exists());
}

#[test]
fn a_damaged_store_admits_nothing_and_is_left_as_it_is() {
    let sandbox = Sandbox::new();
    for damaged in [
        r#"[{"pattern": "agent", "remaining": null, "expires_at": 9e9}]"#,
        "[{",
        "{}",
    ] {
        sandbox.write(FILE, damaged);
        sandbox.opus().is("deny", "heavy");
        sandbox
            .gate(&["grant", "agent"])
            .exits(1)
            .says("grants.json is damaged");
        assert_eq!(sandbox.read(FILE), damaged);
    }
}

#[test]
fn bad_arguments_mint_nothing() {
    let sandbox = Sandbox::new();
    for (flag, value, code) in [
        ("--uses", "0", 2),
        ("--uses", "-3", 2),
        ("--agents", "3", 2),
        ("--ttl", "900", 1),
        ("--ttl", "0s", 1),
    ] {
        sandbox.gate(&["grant", "agent", flag, value]).exits(code);
    }
    assert!(!sandbox.path(FILE).exists());
}

#[test]
fn an_agents_shell_cannot_grant_approve_or_revoke() {
    let sandbox = Sandbox::new();
    let id = sandbox.opus().approval_id();
    for marker in [
        "CLAUDE_CODE_SESSION_ID",
        "CODEX_THREAD_ID",
        "GATE_AGENT",
        "RALPH_LOOP",
    ] {
        for args in [["grant", "agent"], ["approve", &id], ["revoke", "agent"]] {
            run(sandbox.command(GATE).args(args).env(marker, "1"), "")
                .exits(2)
                .says("for a human");
        }
    }
    sandbox.opus().is("deny", "heavy");
}

#[test]
fn a_person_can_type_a_grant_in_the_chat_and_the_model_cannot_fake_it() {
    let sandbox = Sandbox::new()
        .with_env("CLAUDECODE", "1")
        .with_env("CLAUDE_CODE_CHILD_SESSION", "1");
    sandbox
        .hook(&sandbox.event("UserPromptSubmit", json!({"prompt": "/gate:grant agent"})))
        .is_silent();
    sandbox
        .typed("gate:grant", "agent", "projectSettings")
        .is_silent();
    sandbox
        .hook(&sandbox.call("CronCreate", json!({"prompt": " /gate:grant agent"})))
        .is("deny", "human");
    let id = sandbox.opus().approval_id();
    sandbox
        .typed("gate:grant", "agent --uses x", "plugin")
        .is("block", "invalid value");
    sandbox
        .typed("gate:grant", "'agent' --uses 1", "plugin")
        .is("block", "Granted agent: 1 use");
    sandbox
        .typed("gate:approve", &id, "plugin")
        .is("block", "Approved");
    assert_eq!(
        [(); 3].map(|()| sandbox.opus().decision().to_owned()),
        ["allow", "allow", "deny"]
    );
}

#[test]
fn an_approval_admits_that_exact_call_in_that_folder_once() {
    let sandbox = Sandbox::new();
    sandbox.project_config("[files]\nforbidden = ['a']");
    let write = |content: &str| {
        sandbox.call(
            "Write",
            json!({"file_path": sandbox.path("a"), "content": content}),
        )
    };
    let id = sandbox.hook(&write("one")).approval_id();
    sandbox
        .gate(&["approve"])
        .ok()
        .says(&format!("{id}  edit a"));
    sandbox.gate(&["approve", &id]).ok();
    sandbox.gate(&["approve", &id]).exits(1).says("no request");
    sandbox.hook(&write("two")).is("deny", "forbidden");
    sandbox
        .hook(&merged(write("one"), json!({"cwd": sandbox.home})))
        .is("deny", "forbidden");
    let call = write("one");
    assert_eq!(sandbox.race(&[call.clone(), call]), 2);
    sandbox.hook(&write("one")).is("deny", &id);
    sandbox.gate(&["approve", &id, "--ttl", "1ms"]).ok();
    sandbox.hook(&write("one")).is("deny", "forbidden");
}

#[test]
fn ask_is_a_denial_with_an_id_wherever_the_prompt_would_not_hold() {
    let read = |sandbox: &Sandbox| sandbox.call("Read", json!({"file_path": ".env"}));
    let (attended, headless) = (
        Sandbox::new(),
        Sandbox::new().with_env("CLAUDE_CODE_ENTRYPOINT", "sdk-cli"),
    );
    attended.hook(&read(&attended)).is("ask", ".env");
    attended
        .hook(&merged(
            read(&attended),
            json!({"permission_mode": "bypassPermissions"}),
        ))
        .is("deny", "gate approve");
    attended
        .hook_in("droid", &read(&attended))
        .is("deny", "gate approve");
    headless.hook(&read(&headless)).is("deny", "gate approve");
}

#[test]
fn a_session_that_an_agent_started_takes_no_typed_grant() {
    let outer = Sandbox::new();
    outer.hook(&outer.event(
        "SessionStart",
        json!({"CLAUDE_ENV_FILE": outer.path("~/env.sh")}),
    ));
    assert!(outer.read("~/env.sh").contains("export GATE_AGENT=1\n"));
    for marker in ["GATE_AGENT", "CODEX_THREAD_ID", "RALPH_LOOP"] {
        let sandbox = Sandbox::new().with_env(marker, "1");
        let id = sandbox.opus().approval_id();
        sandbox
            .typed("gate:grant", "agent", "plugin")
            .is("block", "is for a human");
        sandbox
            .typed("gate:approve", &id, "plugin")
            .is("block", marker);
        sandbox.opus().is("deny", "opus");
    }
}

#[test]
fn a_grant_can_name_files_outside_the_project() {
    let sandbox = Sandbox::new();
    sandbox.project_config("[files]\nfence = ['.']");
    for subject in ["edit:../other/*", "edit:~/other/"] {
        sandbox.gate(&["grant", subject]).ok();
        sandbox.edit("~/another/a").is("deny", "fence");
        sandbox.edit("~/other/a").is_silent();
        sandbox.edit("~/other/a").is("deny", "fence");
    }
}

#[test]
fn a_grant_outside_the_project_is_revoked_by_the_words_that_made_it() {
    let sandbox = Sandbox::new();
    for subject in ["edit:~/.claude/settings.json", "edit:../other/**"] {
        sandbox.gate(&["grant", subject]).ok();
        sandbox.gate(&["revoke", subject]).says("Revoked 1 grant");
    }
}

#[test]
fn status_shows_a_standing_approval_as_one() {
    let sandbox = Sandbox::new();
    sandbox.bash("sudo ls");
    let waiting = sandbox.gate(&["approve", "--json"]).json();
    let id = waiting[0]["id"].as_str().unwrap();
    sandbox.gate(&["approve", id, "--always"]).ok();
    sandbox
        .gate(&["status"])
        .says("sudo ls: any number of uses until it is revoked");
}

#[test]
fn the_start_of_a_sessions_id_names_it_unless_another_starts_so_too() {
    let sandbox = Sandbox::new();
    let call_in = |id: &str| sandbox.hook(&merged(sandbox.opus_call(), json!({"session_id": id})));
    let grant = ["grant", "agent", "--session", "aaaa1111"];
    call_in("aaaa1111-0000").is("deny", "heavy");
    sandbox.gate(&grant).ok();
    call_in("aaaa1111-9999").is("deny", "heavy");
    call_in("aaaa1111-0000").is_silent();
    sandbox.gate(&grant).exits(2).says("aaaa1111-9999");
}
