//! Droid and Codex: their own tools, model resolution and replies.

use serde_json::{Value, json};

use crate::sandbox::{Answer, GATE, Sandbox, merged};

const PATCH: &str = "*** Begin Patch\n*** Add File: new.txt\n+hi\n*** Update File: old.txt\n*** Move to: locked/moved.txt\n*** End Patch\n";

impl Sandbox {
    fn droid(&self, tool: &str, input: Value) -> Answer {
        let fields = json!({"transcript_path": self.path("~/s.jsonl"), "tool_name": tool, "tool_input": input});
        self.hook_in("droid", &self.event("PreToolUse", fields))
    }

    fn codex(&self, tool: &str, input: Value) -> Answer {
        self.hook_in(
            "codex",
            &merged(self.call(tool, input), json!({"model": "gpt-6-sol"})),
        )
    }
}

#[test]
fn a_patch_is_judged_by_every_file_that_it_names() {
    let sandbox = Sandbox::new();
    sandbox
        .droid("ApplyPatch", json!({"input": PATCH}))
        .is_silent();
    sandbox.project_config("[files]\nforbidden = ['locked/']");
    sandbox
        .droid("ApplyPatch", json!({"input": PATCH}))
        .is("deny", "locked/moved.txt");
    sandbox
        .droid("Create", json!({"file_path": "locked/a", "content": ""}))
        .is("deny", "locked/a");
    let answer = sandbox.codex("apply_patch", json!({"command": PATCH}));
    let only_known_fields = json!({"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": answer.reason()});
    assert_eq!(answer.0, json!({"hookSpecificOutput": only_known_fields}));
}

#[test]
fn a_custom_droid_model_is_numbered_among_its_namesakes() {
    let sandbox = Sandbox::new();
    let customs = json!([
        {"model": "small", "displayName": "Cheap"},
        {"model": "opus-a", "displayName": " Team  Pick "},
        {"model": "tiny", "displayName": "Team Pick"},
        {"model": "vendor/opus-b"},
    ]);
    sandbox.write(
        "~/.factory/settings.json",
        json!({"customModels": customs}).to_string(),
    );
    let pinned_to = |id: &str| {
        sandbox.write(
            ".factory/droids/pinned.md",
            format!("---\nname: pinned\nmodel: custom:{id}\n---\n"),
        );
        sandbox.droid("Task", json!({"subagent_type": "pinned", "prompt": id}))
    };
    pinned_to("Team-Pick-0").is("deny", "opus-a");
    pinned_to("vendor/opus-b-0").is("deny", "vendor/opus-b");
    pinned_to("Team-Pick-1").is_silent();
    pinned_to("Unknown-1").is_silent();
}

#[test]
fn droid_resolves_a_definition_then_a_tier_then_the_session() {
    let sandbox = Sandbox::new();
    let customs = json!([{"model": "small", "displayName": "Cheap"}, {"model": "claude-opus-5", "displayName": "Big One"}]);
    let settings = json!({"customModels": customs, "subagentModelSettings": {"heavyModel": "custom:Big-One-1", "lightModel": "custom:Cheap-0"}});
    sandbox.write(
        "~/.factory/settings.json",
        format!("// Droid allows comments.\n{settings}"),
    );
    sandbox.write("~/s.settings.json", r#"{"model": "custom:Big-One-1"}"#);
    sandbox.write(
        ".factory/droids/pinned.md",
        "---\nname: pinned\nmodel: claude-fable-5.1\n---\n",
    );
    sandbox.user_config("on_heavy = 'downgrade'\n[budget]\nheavy_agents = 1");
    let task = |agent_type: &str, more| {
        sandbox.droid("Task", merged(json!({"subagent_type": agent_type}), more))
    };
    task("pinned", json!({"complexity": "light"})).is("deny", "pinned.md");
    task("worker", json!({"complexity": "heavy"})).is("deny", "claude-opus-5");
    task("explorer", json!({})).is_silent();
    task("worker", json!({"prompt": "one"})).is_silent();
    task("worker", json!({"prompt": "two"})).is("deny", "heavy_agents");
}

#[test]
fn droids_call_is_known_again_by_the_id_in_its_transcript() {
    let sandbox = Sandbox::new();
    sandbox.project_config("[files]\nforbidden = ['a']");
    let input = json!({"file_path": "a", "content": ""});
    let turn = |id: &str| {
        let line = json!({"message": {"modelId": "m", "content": [{"type": "tool_use", "id": id, "input": input}]}});
        sandbox.write(
            "~/s.jsonl",
            format!(
                "{}{line}\n",
                include_str!("../captures/droid/session.jsonl")
            ),
        );
    };
    turn("first");
    sandbox.gate(&["grant", "edit:a"]).ok();
    sandbox.droid("Create", input.clone()).is_silent();
    sandbox.droid("Create", input.clone()).is_silent();
    turn("second");
    sandbox
        .droid("Create", input.clone())
        .is("deny", "forbidden");
}

#[test]
fn equal_droid_launches_in_one_turn_each_count_once() {
    let sandbox = Sandbox::new();
    sandbox.user_config("[budget]\nagents = 4");
    let input = json!({"subagent_type": "worker", "prompt": "same"});
    let turn = |ids: [&str; 3]| {
        let calls = ids.map(|id| json!({"type": "tool_use", "id": id, "input": input}));
        sandbox.write(
            "~/s.jsonl",
            format!(
                "{}\n",
                json!({"message": {"modelId": "m", "content": calls}})
            ),
        );
    };
    turn(["a", "b", "c"]);
    for _ in 0..6 {
        sandbox.droid("Task", input.clone()).is_silent();
    }
    turn(["d", "e", "f"]);
    let decisions = [(); 3].map(|()| sandbox.droid("Task", input.clone()).decision().to_owned());
    assert_eq!(decisions, ["allow", "deny", "deny"]);
}

#[test]
fn droids_shell_children_get_a_marker() {
    let sandbox = Sandbox::new();
    let file = sandbox.write("~/env.sh", "export OWN=kept");
    sandbox.hook_in(
        "droid",
        &sandbox.event(
            "SessionStart",
            json!({"session_id": "a $(x)", "CLAUDE_ENV_FILE": file}),
        ),
    );
    let script = r#". ~/env.sh; echo "$OWN $GATE_SESSION"; gate grant agent"#;
    crate::sandbox::run(sandbox.command("sh").args(["-c", script]), "")
        .exits(2)
        .says("kept a $(x)\n");
}

#[test]
fn droid_is_given_a_path_that_needs_no_shell_to_read() {
    let sandbox = Sandbox::new().with_env("PATH", "/my tools:/bin");
    let fields =
        json!({"session_id": "it's\nexport X=1", "CLAUDE_ENV_FILE": sandbox.path("~/env.sh")});
    sandbox.hook_in("droid", &sandbox.event("SessionStart", fields));
    let folder = std::path::Path::new(GATE).canonicalize().unwrap();
    let path = format!("/my tools:/bin:{}", folder.parent().unwrap().display());
    assert_eq!(
        sandbox.read("~/env.sh"),
        format!("\nexport GATE_AGENT='1'\nexport PATH='{path}'\n")
    );
}

#[test]
fn a_codex_role_beats_the_call_and_a_downgrade_needs_a_model_of_its_own() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.codex/agents/pinned.toml", "model = 'gpt-6-astra'");
    let spawn = |input| sandbox.codex("collaborationspawn_agent", input);
    let (by_role, by_call) = (
        json!({"agent_type": "pinned", "model": "gpt-6-luna"}),
        json!({"message": "m", "model": "gpt-6-astra"}),
    );
    spawn(by_call.clone()).is("deny", "gpt-6-luna");
    sandbox.user_config("superheavy_pattern = 'opus'");
    spawn(by_role.clone()).is_silent();
    sandbox.user_config("on_heavy = 'downgrade'\ndowngrade_to = 'sonnet'");
    spawn(by_call.clone()).is("deny", "gpt-6-astra");
    sandbox.user_config("on_heavy = 'downgrade'");
    spawn(by_role).is("deny", "pinned.toml");
    assert_eq!(
        spawn(by_call).0["hookSpecificOutput"]["updatedInput"],
        json!({"message": "m", "model": "gpt-6-luna"})
    );
}

#[test]
fn a_codex_agents_depth_and_tokens_come_from_its_rollout() {
    let sandbox = Sandbox::new();
    let rollout =
        include_str!("../captures/codex/subagent.jsonl").replace("\"depth\": 1", "\"depth\": 2");
    let file = sandbox.write("~/rollout.jsonl", rollout);
    let inside = json!({"agent_id": "a", "agent_type": "pinned", "transcript_path": file, "agent_transcript_path": file});
    sandbox
        .hook_in(
            "codex",
            &merged(sandbox.call("spawn_agent", json!({})), inside.clone()),
        )
        .is("deny", "budget.depth");
    sandbox
        .hook_in("codex", &sandbox.event("SubagentStop", inside))
        .is_silent();
    let entry = sandbox.journal().pop().unwrap();
    assert_eq!(
        (&entry["model"], &entry["usage"]["input_tokens"]),
        (&json!("gpt-6-astra"), &json!(100))
    );
}
