//! Tools beside the shell and the editors meet the same rules.

use serde_json::{Value, json};

use crate::sandbox::{Answer, Sandbox, merged};

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.project_config("[files]\nforbidden = ['locked.txt']\nfence = ['.']");
    sandbox.write("locked.txt", "");
    sandbox.write("sub/locked.txt", "");
    sandbox.commit_all("start");
    sandbox.write(".env", "TOKEN=1");
    sandbox
}

fn call(sandbox: &Sandbox, tool: &str, input: Value) -> Answer {
    sandbox.hook(&sandbox.call(tool, input))
}

#[test]
fn an_mcp_tool_is_judged_by_what_its_name_and_arguments_say() {
    let sandbox = project();
    let locked = json!({"path": "locked.txt"});
    let cases = [
        (
            "deny",
            "fs__write_file",
            json!({"path": sandbox.path("locked.txt"), "content": "x"}),
        ),
        ("deny", "fs__edit_file", locked.clone()),
        (
            "deny",
            "fs__move_file",
            json!({"source": "locked.txt", "destination": "b"}),
        ),
        (
            "deny",
            "fs__move_file",
            json!({"source": "a", "destination": "locked.txt"}),
        ),
        (
            "deny",
            "fs__copyFile",
            json!({"from": "a", "to": "locked.txt"}),
        ),
        ("deny", "fs__delete_directory", json!({"path": "sub"})),
        (
            "deny",
            "fs__write_files",
            json!({"files": [{"path": "locked.txt", "content": ""}]}),
        ),
        (
            "deny",
            "ide__find_and_replace",
            json!({"filePath": "locked.txt"}),
        ),
        (
            "deny",
            "serena__replace_symbol_body",
            json!({"relative_path": "locked.txt"}),
        ),
        (
            "deny",
            "x__text_editor",
            json!({"command": "create", "path": "locked.txt"}),
        ),
        (
            "deny",
            "x__frobnicate",
            json!({"file": "locked.txt", "content": "x"}),
        ),
        (
            "deny",
            "fs__write_file",
            json!({"path": "~/.claude/settings.json"}),
        ),
        (
            "deny",
            "desk__start_process",
            json!({"command": "sed -i s/a/b/ locked.txt"}),
        ),
        (
            "deny",
            "x__run",
            json!({"command": "rm", "args": ["-rf", sandbox.home]}),
        ),
        (
            "deny",
            "x__shell",
            json!({"command": ["gate", "grant", "agent"]}),
        ),
        ("ask", "fs__read_text_file", json!({"path": ".env"})),
        (
            "ask",
            "fs__read_multiple_files",
            json!({"paths": ["a", ".env"]}),
        ),
        (
            "ask",
            "x__shell",
            json!({"command": "cat ../.env", "cwd": "sub"}),
        ),
        ("allow", "fs__read_text_file", locked.clone()),
        ("allow", "fs__get_file_info", json!({"path": ".env"})),
        (
            "allow",
            "fs__copy_file",
            json!({"source": "locked.txt", "destination": "b"}),
        ),
        (
            "allow",
            "fs__write_file",
            json!({"path": "notes.md", "content": "locked.txt"}),
        ),
        ("allow", "lsp__hover", locked.clone()),
        (
            "allow",
            "x__text_editor",
            json!({"command": "view", "path": "locked.txt"}),
        ),
        ("allow", "github__add_review_comment", locked.clone()),
        (
            "allow",
            "api__update_record",
            json!({"path": "/v1/users/7"}),
        ),
        (
            "allow",
            "db__query",
            json!({"command": "SELECT count(*) FROM (t"}),
        ),
        ("allow", "gate__loop_add", json!({"paths": ["locked.txt"]})),
    ];
    for (expected, tool, input) in cases {
        let answer = call(&sandbox, &format!("mcp__{tool}"), input.clone());
        assert_eq!(answer.decision(), expected, "{tool} {input}: {answer:?}");
    }
    for (host, tool) in [
        ("droid", "fs___write_file"),
        ("codex", "mcp__fs__write_file"),
    ] {
        sandbox
            .hook_in(host, &sandbox.call(tool, locked.clone()))
            .is("deny", "forbidden");
    }
}

#[test]
fn a_search_that_is_aimed_at_secrets_asks() {
    let sandbox = project();
    let grep = |glob, mode| {
        call(
            &sandbox,
            "Grep",
            json!({"pattern": "TOKEN", "glob": glob, "output_mode": mode}),
        )
    };
    for glob in [
        ".env*",
        "**/.env",
        "*.env",
        ".e*",
        "*.{rs,key}",
        "*.rs,.env.*.local",
        "**/.ssh/id_*",
    ] {
        grep(glob, "content").is("ask", "secret-read");
    }
    for glob in ["*.rs", "**/*", ".env.example", "!.env", "src/**/*.{ts,tsx}"] {
        grep(glob, "content").is_silent();
    }
    grep(".env*", "files_with_matches").is_silent();

    sandbox.write("node_modules/a/.env.prod", "TOKEN=1");
    grep("**/*.prod", "content").is_silent();
    sandbox.write(".gitignore", ".env*\n");
    sandbox.write("apps/api/.env.prod", "TOKEN=1");
    for glob in ["**/*.prod", "*.prod"] {
        grep(glob, "content").is("ask", "secret-read");
    }
}

#[test]
fn an_mcp_tool_may_name_its_file_in_many_ways() {
    let sandbox = project();
    for key in ["fileName", "file_name", "project_file", "pathInProject"] {
        let input = json!({key: "locked.txt", "projectPath": sandbox.path("sub")});
        call(&sandbox, "mcp__ide__replace_text_in_file", input).is("deny", "sub/locked.txt");
    }
}

#[test]
fn a_loose_key_is_a_path_only_if_the_file_exists() {
    let sandbox = project();
    for key in ["target", "notebook"] {
        let update = |name: &str| call(&sandbox, "mcp__x__update_cell", json!({key: name}));
        update("locked.txt").is("deny", "forbidden");
        update("missing/locked.txt").is_silent();
    }
}

#[test]
fn a_search_of_a_folder_of_keys_asks() {
    let sandbox = project();
    let keys = sandbox.home.join(".ssh");
    std::fs::create_dir_all(&keys).unwrap();
    std::fs::write(keys.join("id_rsa"), "key").unwrap();
    let grep = |glob: &str| {
        let input = json!({"pattern": ".", "path": keys, "glob": glob, "output_mode": "content"});
        call(&sandbox, "Grep", input)
    };
    for glob in ["", "*", "!*.pub"] {
        grep(glob).is("ask", "secret-read");
    }
    grep("*.pub").is_silent();
}

#[test]
fn leaving_a_worktree_by_force_is_a_discard() {
    let sandbox = project();
    sandbox.git(&["worktree", "add", "-q", ".claude/worktrees/side"]);
    let cwd = json!({"cwd": sandbox.path(".claude/worktrees/side")});
    let exit = |input| sandbox.hook(&merged(sandbox.call("ExitWorktree", input), cwd.clone()));
    let by_force = json!({"action": "remove", "discard_changes": true});
    exit(by_force.clone()).is_silent();
    sandbox.write(".claude/worktrees/side/notes.md", "mine");
    exit(json!({"action": "keep"})).is_silent();
    exit(by_force).is("ask", "notes.md");
}

#[test]
fn a_follow_up_task_counts_as_a_launch() {
    let sandbox = Sandbox::new();
    sandbox.user_config("[budget]\nagents = 1");
    let follow_up = || {
        let input = json!({"target": "reviewer", "message": "again"});
        sandbox.hook_in("codex", &sandbox.call("collaborationfollowup_task", input))
    };
    follow_up().is_silent();
    follow_up().is("deny", "budget.agents");
}

#[test]
fn a_heavy_model_is_heavy_under_any_name() {
    const ARN: &str = "arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/a1b2";
    let sandbox = Sandbox::new().with_env("ANTHROPIC_DEFAULT_OPUS_MODEL", ARN);
    sandbox.write(
        ".claude/agents/judge.md",
        "---\nname: judge\nmodel: best\n---\n",
    );
    call(&sandbox, "Agent", json!({"subagent_type": "judge"})).is("deny", "heavy-model");
    call(&sandbox, "Agent", json!({"model": "opus"})).is("deny", ARN);
    sandbox
        .bash("codex exec -m gpt-6-astra hi")
        .is("deny", "heavy-model");
    sandbox
        .bash("codex exec -m gpt-5.5-pro hi")
        .is("deny", "heavy-model");
    let fan_out = sandbox.call("Workflow", json!({"script": "await agent('go')"}));
    sandbox
        .hook(&merged(fan_out, json!({"model": ARN})))
        .is("deny", "workflow-model");

    // With every alias on one model, there is nothing lighter to ask for.
    let sandbox = sandbox.with_env("ANTHROPIC_DEFAULT_SONNET_MODEL", ARN);
    call(&sandbox, "Agent", json!({"model": "sonnet"})).is_silent();
}

#[test]
fn a_search_of_a_folder_too_large_to_walk_asks_unless_it_is_for_code_or_prose() {
    let sandbox = project();
    for index in 0..20_001 {
        sandbox.write(&format!("data/{index}"), "");
    }
    let grep = |glob: &str| {
        let input = json!({"pattern": "TOKEN", "glob": glob, "output_mode": "content"});
        call(&sandbox, "Grep", input)
    };
    grep("*.prod").is("ask", "too many files");
    grep("*.{rs,md}").is_silent();
}
