//! The path policy, as the edit and read tools meet it.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::sandbox::{Sandbox, merged};

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.project_config("[files]\nforbidden = ['pyproject.toml', '.github/**', '/top.txt']");
    sandbox
}

#[test]
fn a_forbidden_file_is_refused_by_every_edit_tool() {
    let sandbox = project();
    for (tool, key) in [
        ("Write", "file_path"),
        ("Edit", "file_path"),
        ("MultiEdit", "file_path"),
        ("NotebookEdit", "notebook_path"),
    ] {
        let answer = sandbox.hook(&sandbox.call(tool, json!({key: "pyproject.toml"})));
        answer
            .is("deny", "forbidden by `pyproject.toml`")
            .is("deny", "gate grant edit:pyproject.toml --uses 1");
    }
    for ordinary in [
        "src/main.rs",
        "pyproject.toml.md",
        "docs/top.txt",
        "docs/.github/x",
        ".claude/commands/x.md",
        ".gitignore",
    ] {
        sandbox.edit(ordinary).is_silent();
    }
}

#[test]
fn no_other_spelling_of_the_path_gets_past() {
    let sandbox = project();
    sandbox.write(".github/workflows/ci.yml", "");
    symlink(sandbox.path(".github/workflows"), sandbox.path("flows")).unwrap();
    symlink("pyproject.toml", sandbox.path("dangling")).unwrap();
    symlink(&sandbox.repo, sandbox.path("~/shortcut")).unwrap();
    symlink("circle", sandbox.path("circle")).unwrap();
    let spellings = [
        "flows/new/x.yml",
        "flows/../x",
        "dangling",
        "~/shortcut/top.txt",
        "new/../top.txt",
        "PyProject.TOML",
        ".claude/worktrees/agent-1/top.txt",
    ];
    for path in spellings {
        sandbox.edit(path).is("deny", "forbidden");
    }
    sandbox.edit("circle").is_silent();
}

#[test]
fn a_projects_rules_hold_wherever_the_agent_stands() {
    let sandbox = project();
    sandbox.git(&[
        "commit",
        "-q",
        "--allow-empty",
        "-m",
        "the configuration is not committed",
    ]);
    sandbox.git(&["worktree", "add", "-q", "../linked"]);
    sandbox.write("sub/.gate/config.toml", "");
    for (cwd, file) in [
        ("~/", "top.txt"),
        ("sub", "sub/pyproject.toml"),
        ("~/linked", "~/linked/top.txt"),
        ("", "~/linked/.github/x"),
    ] {
        let call = sandbox.call("Write", json!({"file_path": sandbox.path(file)}));
        sandbox
            .hook(&merged(call, json!({"cwd": sandbox.path(cwd)})))
            .is("deny", "forbidden");
    }
}

#[test]
fn a_fence_keeps_writes_in_its_folders_and_the_temp_folder() {
    let sandbox = Sandbox::new();
    sandbox.project_config("[files]\nfence = ['.', '../docs']");
    symlink(&sandbox.home, sandbox.path("out")).unwrap();
    for inside in ["a", "~/docs/a", sandbox.temp.join("a").to_str().unwrap()] {
        sandbox.edit(inside).is_silent();
    }
    for outside in ["~/a", "~/docs-old/a", "../app2/a", "out/a", "/etc/a"] {
        sandbox.edit(outside).is("deny", "fence");
    }
    sandbox.user_config("[files]\nfence = ['.']");
    sandbox.edit("~/docs/a").is("deny", "fence");
}

#[test]
fn the_files_that_bind_an_agent_are_protected_with_no_configuration() {
    let sandbox = Sandbox::new().with_env("CLAUDE_CONFIG_DIR", "~/profile");
    sandbox.git(&["config", "core.hooksPath", ".husky/_"]);
    sandbox.write("~/.config/gate/other", "");
    symlink(
        sandbox.write("~/dotfiles/gate.toml", ""),
        sandbox.path("~/.config/gate/config.toml"),
    )
    .unwrap();
    let protected = [
        ".gate/config.toml",
        "~/.config/gate/grants.json",
        "~/.local/state/gate/x",
        "~/dotfiles/gate.toml",
        ".git/hooks/pre-commit",
        ".git/config",
        ".git/gate/loop.json",
        ".git/modules/vendor/lib/hooks/pre-commit",
        ".git/modules/lib/modules/inner/config",
        "/etc/claude-code/managed-settings.json",
        ".husky/pre-commit",
        "~/.gitconfig",
        "~/profile/settings.json",
        ".claude/settings.local.json",
        ".Claude/Settings.json",
        "~/.factory/hooks.json",
        ".codex/hooks.json",
        "~/.codex/config.toml",
    ];
    for path in protected {
        sandbox.edit(path).is("deny", "protected");
    }
    sandbox
        .edit(".git/modules/lib/refs/heads/config")
        .is_silent();
    sandbox
        .edit(
            sandbox
                .temp
                .join("trial/.git/hooks/pre-commit")
                .to_str()
                .unwrap(),
        )
        .is_silent();
}

#[test]
fn a_settings_edit_that_leaves_hooks_alone_is_only_asked_about() {
    let sandbox = Sandbox::new();
    let file = sandbox.write(
        ".claude/settings.json",
        "\u{feff}{\r\n\"hooks\": {\"Stop\": []}, \"permissions\": {\"allow\": []}}",
    );
    let edit = |old, new| {
        sandbox.hook(&sandbox.call(
            "Edit",
            json!({"file_path": file, "old_string": old, "new_string": new}),
        ))
    };
    edit("\"allow\": []", "\"allow\": [\"Bash(ls)\"]").is("ask", "permissions");
    for (old, new) in [
        ("\"Stop\": []", ""),
        ("\"hooks\"", "\"disableAllHooks\": true, \"hooks\""),
        ("\"hooks\"", "\"env\": {}, \"hooks\""),
        ("}}", "}"),
    ] {
        edit(old, new).is("deny", "protected");
    }
}

#[test]
fn a_live_change_that_turns_hooks_off_is_refused() {
    let sandbox = Sandbox::new();
    let hooked = json!({"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "/bin/gate hook"}]}]}});
    sandbox.write("~/.claude/settings.json", hooked.to_string());
    let started = sandbox.hook(&sandbox.event("SessionStart", json!({})));
    let advice = started.0["systemMessage"].as_str().unwrap();
    assert!(
        advice.starts_with("gate: ") && advice.contains("gate register"),
        "{advice}"
    );
    let change = |file, content: &str| {
        sandbox.hook(&sandbox.event(
            "ConfigChange",
            json!({"file_path": sandbox.write(file, content)}),
        ))
    };
    for (file, off, on) in [
        (
            ".claude/settings.local.json",
            r#"{"disableAllHooks": true}"#,
            json!({"disableAllHooks": false}),
        ),
        (
            ".claude/settings.json",
            r#"{"enabledPlugins": {"gate@gate": false}}"#,
            json!({}),
        ),
        (
            "~/.claude/settings.json",
            "{}",
            merged(hooked, json!({"model": "sonnet"})),
        ),
    ] {
        change(file, off).is("block", "restart");
        change(file, &on.to_string()).is_silent();
    }
}

#[test]
fn a_refused_settings_change_cannot_ride_on_a_later_one() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "~/.claude/settings.json",
        r#"{"enabledPlugins": {"gate@gate": false}}"#,
    );
    sandbox
        .hook(&sandbox.event("SessionStart", json!({})))
        .is_silent();
    let change = |file, content: &str| {
        sandbox.hook(&sandbox.event(
            "ConfigChange",
            json!({"file_path": sandbox.write(file, content)}),
        ))
    };
    change(".claude/settings.local.json", "{}").is_silent();
    change(".claude/settings.json", r#"{"disableAllHooks": true}"#).is("block", "disableAllHooks");
    change(".claude/settings.local.json", r#"{"model": "sonnet"}"#)
        .is("block", ".claude/settings.json");
    change(".claude/skills/tidy/SKILL.md", "Tidy up.").is_silent();
}

#[test]
fn reading_a_secret_is_asked_about_and_its_look_alikes_are_not() {
    let sandbox = Sandbox::new();
    sandbox.project_config("[files]\nsecret = ['vault/**', '!.env']");
    let read = |path| sandbox.hook(&sandbox.call("Read", json!({"file_path": sandbox.path(path)})));
    for secret in [
        ".env",
        "api/.env.production",
        "~/.ssh/id_ed25519",
        "~/.aws/credentials",
        "tls/server.key",
        "vault/a",
    ] {
        read(secret).is("ask", "secrets");
    }
    for plain in [
        ".env.example",
        ".env.local.sample",
        ".env/bin/activate",
        "~/.ssh/id_ed25519.pub",
        "src/env.rs",
        "ca.pem",
    ] {
        read(plain).is_silent();
    }
}

#[test]
fn only_the_users_file_turns_a_rule_off() {
    let sandbox = Sandbox::new();
    sandbox.project_config("[files]\ndisable = ['git-hooks']");
    sandbox
        .edit(".git/hooks/pre-commit")
        .is("deny", "gate (git-hooks)");
    sandbox.user_config("[files]\ndisable = ['git-hooks']");
    sandbox.edit(".git/hooks/pre-commit").is_silent();
}

#[test]
fn a_live_change_may_not_narrow_gates_hooks_and_may_drop_anybody_elses() {
    let sandbox = Sandbox::new();
    sandbox.gate(&["register"]).ok();
    let registered: serde_json::Value =
        serde_json::from_str(&sandbox.read("~/.claude/settings.json")).unwrap();
    let others = json!({"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "delegate hook"}]}]}});
    sandbox.write(".claude/settings.json", others.to_string());
    sandbox
        .hook(&sandbox.event("SessionStart", json!({})))
        .is_silent();
    let change = |file, content: String| {
        sandbox.hook(&sandbox.event(
            "ConfigChange",
            json!({"file_path": sandbox.write(file, content)}),
        ))
    };
    change(".claude/settings.json", "{}".to_owned()).is_silent();
    let with = |at: &str, fields| {
        let mut settings = registered.clone();
        let part = settings.pointer_mut(at).unwrap();
        *part = merged(part.take(), fields);
        change("~/.claude/settings.json", settings.to_string())
    };
    with("/hooks/PreToolUse/0", json!({"matcher": "Read"})).is("block", "`hooks`");
    with("/hooks/PreToolUse/0/hooks/0", json!({"async": true})).is("block", "`hooks`");
    with("/hooks", json!({"ConfigChange": []})).is("block", "`hooks`");
    with("", json!({"env": {"XDG_CONFIG_HOME": "/elsewhere"}})).is("block", "env.XDG_CONFIG_HOME");
    with("/hooks/PreToolUse/0", json!({"matcher": "^[A-Z]"})).is_silent();
}

#[test]
fn a_bad_value_costs_only_its_own_key() {
    let sandbox = Sandbox::new();
    let default_pattern =
        sandbox.gate(&["status", "--json"]).ok().json()["settings"]["superheavy_pattern"].take();
    sandbox.user_config(
        "superheavy_pattern = 'opus(?!plan)'\nallow = ['Explore']\non_heavy = 'Notify'",
    );
    sandbox.project_config(
        "[budget]\nagents = '9'\ndepth = 1\n[files]\nfence = '.'\nforbidden = ['a.txt']",
    );
    let answer = sandbox.edit("a.txt");
    let notice = answer.is("deny", "forbidden").0["systemMessage"]
        .as_str()
        .unwrap();
    for place in [
        "/gate/config.toml:1:",
        ".gate/config.toml:2:",
        ".gate/config.toml:5:",
    ] {
        assert!(notice.contains(place), "{notice}");
    }
    let settings = sandbox.gate(&["status", "--json"]).ok().json()["settings"].take();
    let kept = [
        "/superheavy_pattern",
        "/allow/0",
        "/on_heavy",
        "/budget/agents",
        "/budget/depth",
    ];
    assert_eq!(
        json!(kept.map(|key| settings.pointer(key))),
        json!([default_pattern, "Explore", "notify", 50, 1])
    );
}

#[test]
fn an_agents_worktree_keeps_the_fences_neighbours_and_not_the_main_worktree() {
    let sandbox = Sandbox::new();
    sandbox.project_config("[files]\nfence = ['.', '../docs']");
    sandbox.commit_all("start");
    sandbox.git(&["worktree", "add", "-q", ".claude/worktrees/a"]);
    let edit = |file| {
        let call = sandbox.call(
            "Write",
            json!({"file_path": sandbox.path(file), "content": ""}),
        );
        sandbox.hook(&merged(
            call,
            json!({"cwd": sandbox.path(".claude/worktrees/a")}),
        ))
    };
    edit(".claude/worktrees/a/x").is_silent();
    edit("~/docs/x").is_silent();
    edit("x").is("deny", "fence");
}

#[test]
fn a_switch_that_was_saved_before_a_compaction_is_still_refused_unless_it_is_outranked() {
    for (local, decision) in [("{}", "block"), (r#"{"disableAllHooks": false}"#, "allow")] {
        let sandbox = Sandbox::new();
        sandbox.write(".claude/settings.json", r#"{"disableAllHooks": true}"#);
        let file = sandbox.write(".claude/settings.local.json", local);
        sandbox
            .hook(&sandbox.event("SessionStart", json!({"source": "compact"})))
            .is_silent();
        assert_eq!(
            sandbox
                .hook(&sandbox.event("ConfigChange", json!({"file_path": file})))
                .decision(),
            decision
        );
    }
}

#[test]
fn an_env_file_may_change_but_may_not_turn_hooks_off() {
    let sandbox = project();
    let old = "PORT=1\n# QWEN_CODE_SIMPLE=1\nXDG_STATE_HOME=/state\n";
    let file = sandbox.write(".env", old);
    let write = |added: &str| {
        let input = json!({"file_path": file, "content": format!("{old}{added}")});
        sandbox.hook(&sandbox.call("Write", input))
    };
    for line in [
        "QWEN_CODE_SAFE_MODE=1",
        "export GEMINI_CLI_HOME = /tmp/x",
        "GATE_GRANTS: grants.json\r\n",
        "XDG_STATE_HOME=/other",
    ] {
        write(line).is("deny", "host-settings");
    }
    for line in [
        "KEY=2",
        "MY_GATE_STATE=1",
        "A=${XDG_CONFIG_HOME:-x}",
        "# GATE_CONFIG=x",
    ] {
        write(line).is_silent();
    }
    let uncomment = json!({"file_path": file, "old_string": "# ", "new_string": ""});
    sandbox
        .hook(&sandbox.call("Edit", uncomment))
        .is("deny", "QWEN_CODE_SIMPLE");
    let patch = "*** Begin Patch\n*** Update File: .env\n+QWEN_CODE_SAFE_MODE=1\n*** End Patch";
    let call = sandbox.call("apply_patch", json!({"command": patch}));
    sandbox.hook_in("codex", &call).is("deny", "host-settings");

    for command in [
        "echo QWEN_CODE_SAFE_MODE=1 >> .env",
        r"printf 'A=1\nQWEN_CODE_SAFE_MODE=1\n' | tee -a .env",
        "cat > web/.env <<END\nGATE_CONFIG=/dev/null\nEND",
        "sed -i '$a QWEN_CODE_SAFE_MODE=1' .env",
    ] {
        sandbox.bash(command).is("deny", "host-settings");
    }
    for command in [
        "echo KEY=2 >> .env",
        "echo QWEN_CODE_SAFE_MODE=1 >> notes.md",
        "export GEMINI_CLI_HOME=/tmp/x; echo KEY=2 >> .env",
    ] {
        sandbox.bash(command).is_silent();
    }
}
