//! Registering in Droid and Codex, which each load hooks in their own way.

use regex::Regex;
use serde_json::json;

use super::plugin::source_json;
use super::{commands, group, json_in};
use crate::sandbox::{Sandbox, merged};

const DROID: &[&str] = &["register", "--harness", "droid"];

#[test]
fn droid_gets_each_event_in_the_file_that_already_supplies_it() {
    let sandbox = Sandbox::new();
    let settings =
        json!({"hooks": {"PreToolUse": [group("./mine.sh")], "Stop": [group("./silenced.sh")]}});
    sandbox.write("~/.factory/settings.json", settings.to_string());
    sandbox.write(
        "~/.factory/hooks.json",
        json!({"Stop": [group("./stop.sh")]}).to_string(),
    );
    sandbox.gate(DROID).ok();
    let (hooks, after) = (
        json_in(&sandbox, "~/.factory/hooks.json"),
        json_in(&sandbox, "~/.factory/settings.json"),
    );
    let line = commands(&hooks["SessionStart"])[0];
    assert!(line.ends_with("gate hook --harness droid"));
    assert_eq!((hooks.get("PreToolUse"), hooks.get("hooks")), (None, None));
    assert_eq!(commands(&after["hooks"]["PreToolUse"]), ["./mine.sh", line]);
    assert_eq!(commands(&hooks["Stop"]), ["./stop.sh", line]);
    sandbox.gate(&["unregister", "--harness", "droid"]).ok();
    assert_eq!(json_in(&sandbox, "~/.factory/settings.json"), settings);
}

#[test]
fn droids_older_hook_file_is_not_silenced_by_a_new_one() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "~/.factory/hooks/hooks.json",
        json!({"Notification": [group("./mine.sh")]}).to_string(),
    );
    sandbox.gate(DROID).ok();
    assert!(!sandbox.path("~/.factory/hooks.json").exists());
    assert_eq!(
        commands(&json_in(&sandbox, "~/.factory/hooks/hooks.json")["PreToolUse"]).len(),
        1
    );
}

#[test]
fn registering_again_makes_way_for_a_droid_hook_added_since() {
    let sandbox = Sandbox::new();
    sandbox.gate(DROID).ok();
    sandbox.write(
        "~/.factory/settings.json",
        json!({"hooks": {"Stop": [group("./mine.sh")]}}).to_string(),
    );
    sandbox.gate(DROID).ok();
    assert_eq!(json_in(&sandbox, "~/.factory/hooks.json").get("Stop"), None);
    assert_eq!(
        commands(&json_in(&sandbox, "~/.factory/settings.json")["hooks"]["Stop"]).len(),
        2
    );
}

#[test]
fn my_gates_droid_entry_goes_with_the_wrapper_that_kept_it_from_loading() {
    let sandbox = Sandbox::new();
    let my_gate = group(r#""/v/bin/python" "/v/site-packages/gate/hook.py""#);
    sandbox.write(
        "~/.factory/hooks.json",
        json!({"hooks": {"PreToolUse": [my_gate]}}).to_string(),
    );
    sandbox.gate(DROID).ok();
    let hooks = json_in(&sandbox, "~/.factory/hooks.json");
    assert_eq!(
        (hooks.get("hooks"), commands(&hooks["PreToolUse"]).len()),
        (None, 1)
    );
}

#[test]
fn somebody_elses_skill_of_the_same_name_stays() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.agents/skills/loopgoal/SKILL.md", "theirs");
    sandbox.gate(DROID).ok().says("skills/loopgoal/ alone");
    sandbox.gate(&["unregister", "--harness", "droid"]).ok();
    assert_eq!(sandbox.read("~/.agents/skills/loopgoal/SKILL.md"), "theirs");
}

#[test]
fn codex_gets_its_hooks_last_and_its_user_hears_what_is_left_to_do() {
    let sandbox = Sandbox::new().with_env("CODEX_HOME", "~/codex");
    sandbox.write(
        "~/codex/hooks.json",
        json!({"hooks": {"PreToolUse": [group("./mine.sh")]}}).to_string(),
    );
    sandbox
        .gate(&["register", "--harness", "all"])
        .ok()
        .says("until you trust it");
    let file = json_in(&sandbox, "~/codex/hooks.json");
    assert_eq!(
        file.as_object().unwrap().len(),
        1,
        "Codex rejects a file with any other key"
    );
    let [mine, line] = commands(&file["hooks"]["PreToolUse"])[..] else {
        panic!("{file:#}")
    };
    assert!(mine == "./mine.sh" && line.ends_with("gate hook --harness codex"));
    assert!(sandbox.path("~/.agents/skills/loopgoal/SKILL.md").exists());
}

#[test]
fn a_hook_file_that_codex_would_reject_is_named_and_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.codex/hooks.json", r#"{"Stop": []}"#);
    sandbox
        .gate(&["register", "--harness", "codex"])
        .exits(1)
        .says("because of its key `Stop`");
    assert_eq!(sandbox.read("~/.codex/hooks.json"), r#"{"Stop": []}"#);
}

#[test]
fn all_leaves_out_a_codex_that_is_not_there() {
    let sandbox = Sandbox::new().with_env("PATH", "/nowhere");
    sandbox.gate(&["register", "--harness", "all"]).ok();
    assert_eq!(
        ["~/.claude", "~/.factory", "~/.codex"].map(|folder| sandbox.path(folder).exists()),
        [true, true, false]
    );
}

#[test]
fn droids_comments_are_read_past_and_never_lost() {
    let sandbox = Sandbox::new();
    let settings = "{\n  // Mine\n  \"model\": \"a\"\n}";
    let hooks = format!(
        "// My hooks\n{:#}\n",
        json!({"Stop": [group("curl http://localhost")]})
    );
    sandbox.write("~/.factory/settings.json", settings);
    sandbox.write("~/.factory/hooks.json", &hooks);
    sandbox.gate(&["register", "--harness", "droid"]).ok();
    sandbox.gate(&["doctor"]).ok();
    let edit = json!({"file_path": "~/.factory/settings.json", "old_string": "\"a\"", "new_string": "\"b\""});
    sandbox
        .hook(&sandbox.call("Edit", edit))
        .is("ask", "own settings");
    sandbox.gate(&["unregister", "--harness", "droid"]).ok();
    assert_eq!(
        [
            sandbox.read("~/.factory/settings.json"),
            sandbox.read("~/.factory/hooks.json")
        ],
        [settings, &hooks]
    );

    sandbox.write("~/.factory/hooks.json", "{ /* None yet */ }");
    sandbox.gate(DROID).ok();
    sandbox.gate(&["doctor"]).ok();
    sandbox.gate(&["unregister", "--harness", "droid"]).ok();
    assert_eq!(sandbox.read("~/.factory/hooks.json"), "{ /* None yet */ }");
}

#[test]
fn the_skill_is_where_other_hosts_look_until_the_last_host_is_unregistered() {
    for (scope, skill) in [
        (&[][..], "~/.agents/skills/loopgoal"),
        (&["--project"], ".agents/skills/loopgoal"),
    ] {
        let sandbox = Sandbox::new();
        let gate = |verb, host| {
            sandbox
                .gate(&[&[verb, "--harness", host], scope].concat())
                .ok()
        };
        gate("register", "claude").says(".agents");
        assert!(
            sandbox
                .read(&format!("{skill}/SKILL.md"))
                .contains("name: loopgoal")
        );
        gate("register", "droid");
        gate("unregister", "claude");
        assert!(sandbox.path(skill).join("SKILL.md").exists());
        gate("unregister", "droid");
        assert!(!sandbox.path(skill).exists());
    }
}

#[test]
fn droids_moved_home_is_where_gate_goes() {
    let sandbox = Sandbox::new();
    let moved = sandbox.path("~/moved");
    let sandbox = sandbox.with_env("FACTORY_HOME_OVERRIDE", moved.to_str().unwrap());
    sandbox.gate(DROID).ok();
    assert!(moved.join(".factory/hooks.json").exists());
    assert!(!sandbox.path("~/.factory").exists());
    sandbox
        .gate(&["doctor"])
        .ok()
        .says("[ok]   droid: registered");
    sandbox.gate(&["unregister", "--harness", "droid"]).ok();
    assert!(!moved.join(".factory/hooks.json").exists());
}

#[test]
fn every_host_reports_shell_edit_and_mcp_calls_by_either_route() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.codex/config.toml", "");
    sandbox.gate(&["register", "--harness", "all"]).ok();
    let claude = json_in(&sandbox, "~/.claude/settings.json")["hooks"].take();
    let droid = json_in(&sandbox, "~/.factory/hooks.json");
    let codex = json_in(&sandbox, "~/.codex/hooks.json")["hooks"].take();
    let plugin = source_json("hooks/hooks.json")["hooks"].take();
    let around = "PreToolUse PostToolUse";
    let cases = [
        (
            &claude,
            around,
            "Bash Monitor Write Edit mcp__fs__write_file",
        ),
        (
            &claude,
            "PostToolUseFailure",
            "Bash Edit mcp__fs__write_file",
        ),
        (
            &droid,
            around,
            "Execute Create Edit ApplyPatch fs___write_file",
        ),
        (&codex, around, "Bash apply_patch mcp__fs__write_file"),
        (
            &codex,
            "PreToolUse",
            "followup_task collaborationfollowup_task",
        ),
    ];
    for (registered, events, tools) in cases {
        for hooks in [registered, &plugin] {
            assert!(hooks["UserPromptSubmit"].is_array() && hooks["Stop"].is_array());
            for event in events.split(' ') {
                let matcher = Regex::new(hooks[event][0]["matcher"].as_str().unwrap()).unwrap();
                for tool in tools.split(' ') {
                    assert!(matcher.is_match(tool), "{event} misses {tool}");
                }
            }
        }
    }
}

/// The real-client tests hold gate's hashes to Codex's own.
#[test]
fn a_codex_hook_is_trusted_only_as_it_was_reviewed() {
    let sandbox = Sandbox::new();
    let write_hook = |matcher: &str| {
        let hook = merged(group("gate hook"), json!({"matcher": matcher}));
        let hooks = json!({"hooks": {"PreToolUse": [hook]}});
        sandbox.write("~/.codex/hooks.json", hooks.to_string())
    };
    let file = write_hook(".*");
    let review = format!(
        "[hooks.state.'{}:pre_tool_use:0:0']\ntrusted_hash = 'sha256:5d2bdc07f334a668dbad71aa693b847802f19e2210b1f02f665cc4c4cd87849e'",
        file.display()
    );
    sandbox.write("~/.codex/config.toml", review);
    sandbox
        .gate(&["doctor"])
        .says("you have trusted gate's hooks");
    write_hook("Bash");
    sandbox.gate(&["doctor"]).says("until you trust it");
    sandbox
        .gate(&["status"])
        .says("skipped until you trust its hooks");
}
