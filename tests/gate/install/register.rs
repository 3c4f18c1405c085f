//! `gate register` and `gate unregister`, in Claude Code.

use std::fs;

use serde_json::{Value, json};

use super::{SETTINGS, commands, files_under, gate_at, group, json_in, run_line};
use crate::sandbox::{Answer, GATE, Sandbox, merged, run};

const MY_GATE: &str = r#""/v/bin/python" "/v/lib/python3.12/site-packages/gate/hook.py""#;

fn backups(sandbox: &Sandbox) -> Vec<String> {
    let names = files_under(&sandbox.path("~/.claude"))
        .into_iter()
        .filter(|name| name.contains(".bak-"));
    names
        .map(|name| sandbox.read(&format!("~/.claude/{name}")))
        .collect()
}

#[test]
fn the_settings_get_only_events_that_every_client_knows() {
    let sandbox = Sandbox::new();
    sandbox
        .gate(&["register"])
        .ok()
        .says("updated the hooks in");
    let events = |path| {
        json_in(&sandbox, path)["hooks"]
            .as_object()
            .unwrap()
            .keys()
            .cloned()
            .collect::<Vec<_>>()
    };
    assert_eq!(
        events(SETTINGS).join(" "),
        "PreToolUse PostToolUse PostToolUseFailure PermissionRequest SubagentStart SubagentStop Stop \
         SessionStart SessionEnd UserPromptSubmit UserPromptExpansion ConfigChange"
    );
    assert_eq!(
        events("~/.claude/skills/gate/hooks/recent.json"),
        ["PreSkillShellCommand", "Interrupt"]
    );
    let stand_in = sandbox.path("~/.claude/hooks/gate/inactive.sh");
    let line = format!(
        "[ -x {GATE} ] || exec {}; exec {GATE} hook",
        stand_in.display()
    );
    assert_eq!(
        commands(&json_in(&sandbox, SETTINGS)["hooks"]["PreToolUse"]),
        [line]
    );
}

#[test]
fn unregistering_gives_back_the_very_file_that_was_there() {
    let theirs = json!({"z": "héllo ✓", "hooks": {"Stop": [group("python3 /opt/delegate/hook.py")], "Setup": []}, "a": 1.5});
    let two_spaces = format!("{theirs:#}\n");
    let layouts = [
        two_spaces.replace("  ", "\t"),
        two_spaces.replace('\n', "\r\n"),
        format!("{theirs:#}"),
        two_spaces,
    ];
    for text in layouts {
        let sandbox = Sandbox::new();
        sandbox.write(SETTINGS, &text);
        sandbox.gate(&["register"]).ok().says("backup: ");
        let registered = sandbox.read(SETTINGS);
        assert_eq!(
            commands(&json_in(&sandbox, SETTINGS)["hooks"]["Stop"])[0],
            "python3 /opt/delegate/hook.py"
        );
        sandbox.gate(&["unregister"]).ok();
        assert_eq!(sandbox.read(SETTINGS), text);
        assert_eq!(backups(&sandbox), [text, registered]);
        assert_eq!(
            fs::read_dir(sandbox.path("~/.claude")).unwrap().count(),
            3,
            "the settings and two backups"
        );
    }
}

#[test]
fn registering_again_changes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.gate(&["register"]).ok();
    let tuned = sandbox.read(SETTINGS).replace(
        r#""type": "command","#,
        r#""type": "command", "timeout": 5,"#,
    );
    sandbox.write(SETTINGS, &tuned);
    sandbox.gate(&["register"]).ok().says("nothing to change");
    assert_eq!((sandbox.read(SETTINGS), backups(&sandbox)), (tuned, vec![]));
}

#[test]
fn my_gate_and_stale_entries_are_replaced_and_their_neighbours_stay() {
    let sandbox = Sandbox::new();
    let handlers =
        [MY_GATE, "./audit.sh"].map(|command| json!({"type": "command", "command": command}));
    let apart = json!({"hooks": [{"type": "command", "command": "/old/gate", "args": ["hook"]}]});
    let hooks = json!({
        "PreToolUse": [{"matcher": "Agent|Task|Workflow", "hooks": handlers}],
        "Stop": [group("/gone/gate hook"), group("./last.sh"), apart],
        "Notification": [group(MY_GATE)],
    });
    sandbox.write(SETTINGS, json!({"hooks": hooks}).to_string());
    sandbox.gate(&["register"]).ok();
    let hooks = &json_in(&sandbox, SETTINGS)["hooks"];
    let line = commands(&hooks["SessionStart"])[0];
    assert_eq!(commands(&hooks["PreToolUse"]), ["./audit.sh", line]);
    assert_eq!(commands(&hooks["Stop"]), [line, "./last.sh"]);
    assert!(hooks.get("Notification").is_none());
}

#[test]
fn a_file_that_gate_cannot_rewrite_faithfully_is_left_alone() {
    let cases: [(&[u8], &str); 5] = [
        (b"{\n\"a\": 1,\n}", "line 3"),
        (b"[]", "is not a JSON object"),
        (br#"{"hooks": []}"#, "`hooks` is not an object"),
        (br#"{"hooks": {"Stop": "x"}}"#, "`Stop` is not a list"),
        (b"{\"name\": \"caf\xe9\"}", "is not UTF-8"),
    ];
    for (content, cause) in cases {
        let sandbox = Sandbox::new();
        let path = sandbox.write(SETTINGS, content);
        sandbox
            .gate(&["register", "--harness", "all"])
            .exits(1)
            .says(cause)
            .says("droid: updated");
        assert_eq!(fs::read(path).unwrap(), content);
        assert_eq!(files_under(&sandbox.path("~/.claude")), ["settings.json"]);
    }
}

#[test]
fn a_blank_file_or_a_byte_order_mark_is_no_obstacle() {
    for (text, kept) in [
        ("", None),
        (" \n", None),
        ("\u{feff}{\"model\": \"opus\"}", Some("opus")),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(SETTINGS, text);
        sandbox.gate(&["register"]).ok();
        let registered = sandbox.read(SETTINGS);
        let settings: Value =
            serde_json::from_str(registered.trim_start_matches('\u{feff}')).unwrap();
        sandbox.gate(&["unregister"]).ok();
        assert_eq!(sandbox.read(SETTINGS), text);
        assert_eq!(
            (
                settings["model"].as_str(),
                commands(&settings["hooks"]["Stop"]).len()
            ),
            (kept, 1)
        );
    }
}

#[test]
#[cfg(unix)]
fn a_linked_private_file_stays_linked_and_private() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let sandbox = Sandbox::new();
    let real = sandbox.write("~/dotfiles/claude.json", "{}");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o600)).unwrap();
    fs::create_dir(sandbox.path("~/.claude")).unwrap();
    symlink(&real, sandbox.path(SETTINGS)).unwrap();
    sandbox.gate(&["register"]).ok();
    assert_eq!(fs::read_link(sandbox.path(SETTINGS)).unwrap(), real);
    assert!(
        sandbox
            .read("~/dotfiles/claude.json")
            .contains("PreToolUse")
    );
    for name in files_under(&sandbox.path("~/.claude"))
        .iter()
        .filter(|name| name.starts_with("settings"))
    {
        assert_eq!(
            sandbox
                .path("~/.claude")
                .join(name)
                .metadata()
                .unwrap()
                .permissions()
                .mode()
                & 0o777,
            0o600
        );
    }
}

#[test]
fn a_project_or_a_moved_folder_leaves_the_home_alone() {
    let sandbox = Sandbox::new().with_env("CLAUDE_CONFIG_DIR", "~/moved");
    sandbox.write("src/main.rs", "");
    sandbox.write("~/other/file", "");
    sandbox.gate(&["register"]).ok();
    run(
        sandbox
            .command(GATE)
            .args(["register", "--project"])
            .current_dir(sandbox.path("src")),
        "",
    )
    .ok();
    sandbox.gate(&["register", "--project", "../other"]).ok();
    sandbox
        .gate(&["register", "--project", "nowhere"])
        .exits(1)
        .says("is not a folder");
    for folder in ["~/moved", ".claude", "~/other/.claude"] {
        assert_eq!(
            commands(&json_in(&sandbox, &format!("{folder}/settings.json"))["hooks"]["Stop"]).len(),
            1
        );
    }
    assert!(!sandbox.path("~/.claude").exists());
}

#[test]
fn an_agent_may_only_make_a_dry_run() {
    let sandbox = Sandbox::new();
    sandbox
        .as_agent(GATE, &["register"])
        .exits(2)
        .says("is for a human");
    sandbox
        .as_agent(GATE, &["register", "--dry-run"])
        .ok()
        .says("would update the hooks");
    assert!(!sandbox.path("~/.claude").exists());
    sandbox.gate(&["register"]).ok();
    let before = (files_under(&sandbox.home), sandbox.read(SETTINGS));
    sandbox
        .as_agent(GATE, &["unregister"])
        .exits(2)
        .says("is for a human");
    sandbox
        .as_agent(GATE, &["unregister", "--dry-run"])
        .ok()
        .says("would remove");
    assert_eq!((files_under(&sandbox.home), sandbox.read(SETTINGS)), before);
}

#[test]
fn an_edited_bundled_file_is_never_lost() {
    let sandbox = Sandbox::new();
    let skill = "~/.claude/skills/gate/skills/loopgoal/SKILL.md";
    sandbox.gate(&["register"]).ok();
    let shipped = sandbox.read(skill);
    sandbox.write(skill, "mine");
    sandbox
        .gate(&["register"])
        .ok()
        .says("replaced your edited");
    assert_eq!(
        (sandbox.read(skill), backups(&sandbox)),
        (shipped, vec!["mine".to_owned()])
    );
    sandbox.write(skill, "mine again");
    sandbox.gate(&["unregister"]).ok().says("alone");
    assert_eq!(sandbox.read(skill), "mine again");
    assert!(!sandbox.path("~/.claude/skills/gate/hooks").exists());
}

#[test]
fn a_missing_binary_is_reported_once_a_session_and_blocks_nothing() {
    let sandbox = Sandbox::new().with_env("CLAUDE_CONFIG_DIR", "~/it's $HOME");
    let gate = gate_at(&sandbox, "~/my \"tools\"/gate");
    run(sandbox.command(&gate).arg("register"), "").ok();
    fs::remove_file(gate).unwrap();
    let settings = json_in(&sandbox, "~/it's $HOME/settings.json");
    let answer = |session: &str| {
        let call = merged(
            sandbox.call("Bash", json!({"command": "ls"})),
            json!({"session_id": session}),
        );
        Answer::of(run_line(
            &sandbox,
            commands(&settings["hooks"]["PreToolUse"])[0],
            &call,
        ))
    };
    for session in ["first", "second"] {
        assert!(
            answer(session).0["systemMessage"]
                .as_str()
                .unwrap()
                .starts_with("gate is not active")
        );
        answer(session).is_silent();
    }
}

#[test]
fn my_gates_first_folder_is_taken_over_unless_there_is_a_newer_one() {
    let sandbox = Sandbox::new();
    for allowed in ["Explore", "Plan"] {
        sandbox.write(
            "~/.config/superheavy-gate/config.toml",
            format!("allow = ['{allowed}']"),
        );
        sandbox.gate(&["register"]).ok();
        assert_eq!(
            sandbox.read("~/.config/gate/config.toml"),
            "allow = ['Explore']"
        );
    }
}

#[test]
fn the_default_configuration_replaces_the_users_only_by_force_and_with_a_copy() {
    let sandbox = Sandbox::new();
    let defaults = sandbox.gate(&["status", "--json"]).ok().json()["settings"].take();
    sandbox.user_config("allow = ['Explore']");
    sandbox.gate(&["init-config"]).exits(1);
    let said = sandbox.gate(&["init-config", "--force"]).ok().stdout;
    let backup = said
        .split_once("(backup: ")
        .unwrap()
        .1
        .trim_end_matches([')', '.', '\n']);
    assert_eq!(sandbox.read(backup), "allow = ['Explore']");
    let status = sandbox.gate(&["status", "--json"]).ok().json();
    assert_eq!(
        (&status["settings"], &status["problems"]),
        (&defaults, &json!([]))
    );
}

#[test]
fn a_projects_line_does_nothing_on_a_machine_that_lacks_its_paths() {
    let author = Sandbox::new();
    let gate = gate_at(&author, "~/bin/gate");
    run(author.command(&gate).args(["register", "--project"]), "").ok();
    let settings = json_in(&author, ".claude/settings.json");
    let line = commands(&settings["hooks"]["PreToolUse"])[0];
    let call = author.call("Bash", json!({"command": "ls"}));
    fs::remove_file(gate).unwrap();
    run_line(&author, line, &call)
        .ok()
        .says("gate is not active");
    drop(author);

    let teammate = Sandbox::new();
    teammate.write(".claude/settings.json", settings.to_string());
    Answer::of(run_line(&teammate, line, &call)).is_silent();
    assert_eq!(teammate.gate(&["status", "--line"]).stdout, "gate off\n");
    teammate
        .gate(&["status"])
        .says("the program that it names is missing");
}

#[test]
fn a_projects_backup_is_not_left_where_git_would_add_it() {
    let sandbox = Sandbox::new();
    let settings = r#"{"env": {"TOKEN": "private"}}"#;
    sandbox.write(".claude/settings.json", settings);
    sandbox.gate(&["register", "--project"]).ok();
    let in_project = files_under(&sandbox.path(".claude"));
    assert!(!in_project.iter().any(|name| name.contains(".bak-")));
    let folder = "~/.local/state/gate/backups";
    let backup = &files_under(&sandbox.path(folder))[0];
    assert_eq!(sandbox.read(&format!("{folder}/{backup}")), settings);
}
