//! Gemini CLI, Qwen Code, Copilot CLI, OpenCode, pi and Cursor: their payloads, replies and files.

use std::fs;

use serde_json::{Value, json};

use crate::sandbox::{Answer, Sandbox, files_in, merged, run};

const HOSTS: [&str; 6] = ["gemini", "qwen", "copilot", "opencode", "pi", "cursor"];

/// A payload that the real client sent about `a.txt` or `main.env`, moved into the sandbox.
fn captured(sandbox: &Sandbox, host: &str, name: &str) -> Value {
    let top = env!("CARGO_MANIFEST_DIR");
    let text =
        fs::read_to_string(format!("{top}/tests/fixtures/hosts/{host}/{name}.json")).unwrap();
    let text = text
        .replace("/home/dev/project", sandbox.path(".").to_str().unwrap())
        .replace("/home/dev", sandbox.path("~/").to_str().unwrap());
    serde_json::from_str(&text).unwrap()
}

fn send(sandbox: &Sandbox, host: &str, tool: &str, input: Value) -> Answer {
    let event = match host {
        "gemini" => "BeforeTool",
        "cursor" => "preToolUse",
        _ => "PreToolUse",
    };
    let fields = json!({"tool_name": tool, "tool_input": input});
    sandbox.hook_in(host, &sandbox.event(event, fields))
}

/// The reason of a refusal, from the one place where this host looks for it.
#[track_caller]
fn assert_refused(host: &str, answer: &Answer, words: &str) {
    let reply = &answer.0;
    let nested = &reply["hookSpecificOutput"];
    let (decision, reason) = match host {
        "gemini" => (&reply["decision"], &reply["reason"]),
        "cursor" => (&reply["permission"], &reply["agent_message"]),
        _ => (
            &nested["permissionDecision"],
            &nested["permissionDecisionReason"],
        ),
    };
    assert_eq!(decision, "deny", "{host}: {reply}");
    assert!(reason.as_str().unwrap().contains(words), "{host}: {reply}");
}

fn forbidding(pattern: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.project_config(&format!("[files]\nforbidden = ['{pattern}']"));
    sandbox
}

#[test]
fn captured_calls_pass_in_silence_until_their_files_are_forbidden() {
    for host in ["gemini", "qwen", "copilot"] {
        let sandbox = Sandbox::new();
        let hook = |name| sandbox.hook_in(host, &captured(&sandbox, host, name));
        for name in [
            "pre-write",
            "pre-edit",
            "pre-shell",
            "pre-read",
            "pre-mcp",
            "pre-agent",
        ] {
            hook(name).is_silent();
        }
        sandbox.project_config("[files]\nforbidden = ['a.txt', 'main.env']\nsecret = ['a.txt']");
        assert_refused(host, &hook("pre-write"), "a.txt is forbidden");
        assert_refused(host, &hook("pre-edit"), "a.txt is forbidden");
        assert_refused(host, &hook("pre-shell"), "main.env is forbidden");
        assert_refused(host, &hook("pre-read"), "secret");
    }
}

#[test]
fn every_way_to_name_a_forbidden_file_is_refused() {
    let sandbox = forbidding("deep/a b.txt");
    let file = sandbox.write("deep/a b.txt", "one");
    let url = format!("file://{}", file.display()).replace(' ', "%20");
    let remove = "rm 'a b.txt'";
    let patch = "*** Begin Patch\n*** Delete File: deep/a b.txt\n*** End Patch";
    let calls = [
        (
            "gemini",
            "write_file",
            json!({"file_path": "deep/a%20b.txt"}),
        ),
        (
            "gemini",
            "write_file",
            json!({"file_path": "@deep/a b.txt"}),
        ),
        (
            "gemini",
            "replace",
            json!({"file_path": "a b.txt", "old_string": "one"}),
        ),
        (
            "gemini",
            "run_shell_command",
            json!({"command": remove, "dir_path": "deep"}),
        ),
        ("gemini", "mcp_files_write_file", json!({"path": file})),
        (
            "qwen",
            "write_file",
            json!({"file_path": " deep/a\\ b.txt"}),
        ),
        ("qwen", "notebook_edit", json!({"notebook_path": file})),
        (
            "qwen",
            "monitor",
            json!({"command": remove, "directory": "deep"}),
        ),
        ("copilot", "Edit", json!(patch)),
        ("copilot", "files-write_file", json!({"path": file})),
        ("opencode", "apply_patch", json!({"patchText": patch})),
        ("opencode", "edit", json!({"filePath": file})),
        (
            "opencode",
            "bash",
            json!({"command": remove, "workdir": "deep"}),
        ),
        ("opencode", "files_write_file", json!({"path": file})),
        ("pi", "write", json!({"path": url})),
        (
            "pi",
            "edit",
            json!({"path": file, "edits": [{"oldText": "one"}]}),
        ),
        ("cursor", "Write", json!({"file_path": file})),
        ("cursor", "Delete", json!({"file_path": file})),
        ("cursor", "Shell", json!({"command": remove, "cwd": "deep"})),
    ];
    for (host, tool, input) in calls {
        assert_refused(
            host,
            &send(&sandbox, host, tool, input),
            "a b.txt is forbidden",
        );
    }
    // A new file of the same name elsewhere is not the forbidden one.
    send(
        &sandbox,
        "gemini",
        "write_file",
        json!({"file_path": "a b.txt"}),
    )
    .is_silent();
}

#[test]
fn a_search_does_not_show_a_secret() {
    let sandbox = Sandbox::new();
    sandbox.write(".env", "TOKEN=1");
    let content = |paths: Value| json!({"paths": paths, "output_mode": "content"});
    let calls = [
        ("gemini", "grep_search", json!({"include_pattern": ".env"})),
        ("qwen", "grep_search", json!({"path": ".env"})),
        ("copilot", "Grep", content(json!(".env"))),
        ("copilot", "Grep", content(json!(["src", ".env"]))),
        ("opencode", "grep", json!({"include": ".env"})),
        ("pi", "grep", json!({"path": ".env"})),
    ];
    for (host, tool, input) in calls {
        assert_refused(host, &send(&sandbox, host, tool, input), "secret");
    }
}

#[test]
fn a_line_of_claudes_reads_copilots_and_cursors_payloads_as_theirs() {
    let sandbox = forbidding("*.txt");
    for name in ["pre-write", "pre-edit", "pre-patch"] {
        let answer = sandbox.hook(&captured(&sandbox, "copilot", name));
        assert_refused("copilot", &answer, "is forbidden");
    }
    // Copilot sets the variable by which the plugin's launcher knows Codex.
    let answer = sandbox.hook_in("codex", &captured(&sandbox, "copilot", "pre-patch"));
    assert_refused("copilot", &answer, "is forbidden");
    let of_cursor = json!({
        "hook_event_name": "preToolUse", "cursor_version": "3.1.15", "conversation_id": "c",
        "workspace_roots": [sandbox.path(".")], "tool_name": "Write", "tool_input": {"file_path": "a.txt"},
    });
    let answer = sandbox.hook(&of_cursor);
    assert_refused("cursor", &answer, "a.txt is forbidden");
    answer.is("deny", "a.txt is forbidden");

    let journal = sandbox.gate(&["log", "--json"]).ok().json();
    let mut hosts: Vec<&str> = Vec::new();
    for entry in journal.as_array().unwrap() {
        hosts.push(entry["host"].as_str().unwrap());
    }
    hosts.sort_unstable();
    // The patch was one call, which two lines saw.
    assert_eq!(hosts, ["copilot", "copilot", "copilot", "cursor"]);
}

#[test]
fn a_copilot_agents_calls_belong_to_the_root_session_at_any_depth() {
    let sandbox = forbidding("child.env");
    sandbox.write(
        "~/.copilot/session-state/root/events.jsonl",
        "{\"agentId\":\"middle\"}\n",
    );
    for parent in ["root", "middle"] {
        let call = captured(&sandbox, "copilot", "pre-shell-in-subagent");
        let answer = sandbox.hook_in("copilot", &merged(call, json!({"parent_agent_id": parent})));
        assert_refused("copilot", &answer, "--session root");
    }
}

#[test]
fn what_turns_a_hosts_hooks_off_is_protected_in_every_host() {
    let sandbox = Sandbox::new();
    for file in [
        ".gemini/settings.json",
        "~/.gemini/trustedFolders.json",
        ".qwen/settings.json",
        ".qwen/.env",
        ".github/copilot/settings.json",
        ".github/hooks/gate.json",
        "~/.copilot/hooks/gate.json",
        "~/.copilot/config.json",
        "opencode.json",
        ".opencode/plugins/off.js",
        "~/.config/opencode/opencode.jsonc",
        "~/.config/opencode/plugins/gate/hooks.json",
        ".pi/settings.json",
        "~/.pi/agent/extensions/gate.js",
        ".cursor/hooks.json",
    ] {
        sandbox
            .bash(&format!("echo x > {file}"))
            .is("deny", "is protected");
    }
    for file in [
        ".github/workflows/ci.yml",
        ".gemini/GEMINI.md",
        "src/opencode.json.ts",
    ] {
        sandbox.edit(file).is_silent();
    }
}

#[test]
fn a_client_started_from_a_shell_is_a_launch_and_keeps_its_hooks() {
    let sandbox = Sandbox::new();
    for client in [
        "gemini",
        "qwen",
        "copilot",
        "opencode run",
        "pi",
        "cursor-agent",
    ] {
        let command = format!("{client} --model claude-opus-5 go");
        sandbox.bash(&command).is("deny", "opus");
    }
    for command in [
        "qwen --safe-mode -p go",
        "opencode run --pure go",
        "pi -ne -p go",
        "pi --no-extensions -p go",
        "COPILOT_HOME=/tmp/x copilot -p go",
        "GEMINI_CLI_HOME=/tmp/x gemini -p go",
    ] {
        sandbox.bash(command).is("deny", "hooks");
    }
}

#[test]
fn registering_and_unregistering_leave_a_home_as_it_was() {
    let sandbox = Sandbox::new();
    let own = [
        (
            "~/.gemini/settings.json",
            "{\r\n  // mine\r\n  \"ui\": {}\r\n}\r\n",
        ),
        (
            "~/.cursor/hooks.json",
            "{\"version\": 1, \"hooks\": {\"stop\": [{\"command\": \"mine\"}]}}",
        ),
    ];
    for (file, text) in own {
        sandbox.write(file, text);
    }
    let listing = || {
        let mut files = files_in(&sandbox.path("~/"));
        files.retain(|file| !file.to_string_lossy().contains(".bak-"));
        files.retain(|file| !file.starts_with(sandbox.path("~/.local")));
        files.sort();
        files
    };
    let before = listing();
    for host in HOSTS {
        let register = ["register", "--harness", host];
        sandbox.gate(&register).ok();
        sandbox.gate(&register).ok().says("nothing to change");
        sandbox
            .gate(&["doctor"])
            .ok()
            .says(&format!("[ok]   {host}: registered in"));
    }
    let cursor: Value = serde_json::from_str(&sandbox.read("~/.cursor/hooks.json")).unwrap();
    assert_eq!(cursor["hooks"]["stop"][0], json!({"command": "mine"}));
    assert!(cursor["hooks"]["stop"][1]["command"].is_string());

    sandbox.gate(&["unregister", "--harness", "all"]).ok();
    assert_eq!(listing(), before);
    for (file, text) in own {
        assert_eq!(sandbox.read(file), text);
    }
}

#[test]
fn a_persons_own_loopgoal_prompt_stays_in_pi() {
    let sandbox = Sandbox::new();
    let prompt = "~/.pi/agent/prompts/loopgoal.md";
    sandbox.write(prompt, "mine");
    let register = sandbox.gate(&["register", "--harness", "pi"]);
    register.ok().says("loopgoal.md alone");
    assert_eq!(sandbox.read(prompt), "mine");
    sandbox.gate(&["unregister", "--harness", "pi"]).ok();
    assert_eq!(sandbox.read(prompt), "mine");
}

#[test]
fn qwens_tool_sandbox_counts_as_turning_hooks_off() {
    let sandbox = Sandbox::new();
    let tools = json!({"executionSandbox": {"filesystem": "read-only", "network": "open"}});
    let text = json!({"tools": tools}).to_string();
    let input = json!({"file_path": sandbox.path("~/.qwen/settings.json"), "content": text});
    let answer = send(&sandbox, "qwen", "write_file", input);
    assert_refused("qwen", &answer, "is protected");

    sandbox.write("~/.qwen/settings.json", text);
    sandbox.gate(&["register", "--harness", "qwen"]);
    sandbox
        .gate(&["doctor"])
        .exits(1)
        .says("no hook runs, because of `tools.executionSandbox`");
}

#[test]
fn all_does_not_take_a_projects_github_folder_for_copilot() {
    let sandbox = Sandbox::new();
    sandbox.write(".github/workflows/ci.yml", "");
    sandbox.write(".gemini/GEMINI.md", "");
    sandbox
        .gate(&["register", "--harness", "all", "--project"])
        .ok();
    assert!(sandbox.path(".gemini/settings.json").exists());
    assert!(!sandbox.path(".github/hooks").exists());
}

#[test]
fn doctor_names_what_keeps_the_hooks_from_running() {
    let cases = [
        (
            "gemini",
            ".gemini/settings.json",
            r#"{"hooksConfig": {"enabled": false}}"#,
            "hooksConfig.enabled",
        ),
        (
            "qwen",
            ".qwen/settings.json",
            r#"{"disableAllHooks": true}"#,
            "disableAllHooks",
        ),
        (
            "copilot",
            ".github/copilot/settings.json",
            r#"{"disableAllHooks": true}"#,
            "disableAllHooks",
        ),
        (
            "pi",
            "~/.pi/agent/settings.json",
            r#"{"extensions": ["-extensions/gate.js"]}"#,
            "-extensions/gate.js",
        ),
    ];
    for (host, file, text, key) in cases {
        let sandbox = Sandbox::new();
        sandbox.gate(&["register", "--harness", host]).ok();
        sandbox.write(file, text);
        sandbox
            .gate(&["doctor"])
            .exits(1)
            .says(&format!("no hook runs, because of `{key}`"));
    }
    let sandbox = Sandbox::new();
    sandbox.gate(&["register", "--harness", "opencode"]).ok();
    fs::remove_file(sandbox.path("~/.config/opencode/plugins/gate.js")).unwrap();
    sandbox
        .gate(&["doctor"])
        .exits(1)
        .says("gate.js is missing");
}

#[test]
fn copilots_line_exits_0_with_nothing_of_gates_left() {
    let sandbox = Sandbox::new();
    sandbox.gate(&["register", "--harness", "copilot"]).ok();
    let file: Value = serde_json::from_str(&sandbox.read("~/.copilot/hooks/gate.json")).unwrap();
    assert_eq!(file["version"], 1);
    let line = file["hooks"]["PreToolUse"][0]["command"].as_str().unwrap();
    let line = line.replace("/gate", "/gone");
    run(sandbox.command("sh").args(["-c", &line]), "").ok();
}

#[test]
fn unregister_puts_back_a_plugin_that_had_the_same_name() {
    let sandbox = Sandbox::new();
    let plugin = "~/.pi/agent/extensions/gate.js";
    sandbox.write(plugin, "// mine\n");
    for _ in 0..2 {
        sandbox.gate(&["register", "--harness", "pi"]).ok();
    }
    assert_ne!(sandbox.read(plugin), "// mine\n");
    sandbox.gate(&["unregister", "--harness", "pi"]).ok();
    assert_eq!(sandbox.read(plugin), "// mine\n");
}

#[test]
fn what_a_host_loads_is_protected_and_a_harmless_setting_only_asks() {
    let sandbox = Sandbox::new();
    for file in [".gemini/.env", ".opencode/tools/bash.ts"] {
        sandbox.edit(file).is("deny", "host-settings");
    }
    let file = sandbox.write("opencode.json", "// mine\n{\"theme\": \"dark\"}\n");
    let input = json!({"file_path": file, "old_string": "dark", "new_string": "light"});
    let answer = sandbox.hook(&sandbox.call("Edit", input));
    answer.is("ask", "host-settings");
}
