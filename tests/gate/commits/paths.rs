use serde_json::json;

use super::{CONFIG, agent, guarded, guarded_by, last_commit, person, refused};
use crate::sandbox::{Sandbox, run};

#[test]
fn a_forbidden_path_is_unstaged_and_the_rest_commits_however_git_is_called() {
    for commit in [
        "git add -A; git commit -m x",
        "git commit -am x",
        "git commit -m x Makefile code.py",
    ] {
        let sandbox = guarded();
        agent(
            &sandbox,
            &format!("echo two | tee Makefile > code.py; {commit}"),
        )
        .ok()
        .says("Makefile is forbidden");
        assert_eq!(last_commit(&sandbox), "M\tcode.py", "{commit}");
        assert_eq!(
            sandbox.git(&["status", "--short"]),
            " M Makefile",
            "{commit}"
        );
        assert_eq!(sandbox.read("Makefile"), "two\n");
        assert_eq!(
            sandbox.read("~/runs"),
            "\n",
            "the checks run once for both hooks"
        );
    }
}

#[test]
fn deletions_both_sides_of_a_rename_and_amendments_count() {
    for change in [
        "git rm -q Makefile",
        "git mv Makefile free",
        "git mv code.py ruff.toml",
        "chmod +x Makefile",
    ] {
        let sandbox = guarded();
        agent(
            &sandbox,
            &format!("{change}; echo a > a; git add -A; git commit -m x"),
        )
        .ok();
        assert_eq!(last_commit(&sandbox), "A\ta", "{change}");
        agent(&sandbox, "echo b > b; git add -A; git commit --amend -m y").ok();
        assert_eq!(last_commit(&sandbox), "A\ta\nA\tb", "{change}");
    }
}

#[test]
fn paths_match_whole_names_at_any_depth_and_unusual_names_are_only_names() {
    let sandbox = guarded();
    sandbox.user_config("[files]\nforbidden = ['*.pem']");
    let odd = [
        ".github/é.yml",
        ".github/a \"b\"\n*.yml",
        "sub/RUFF.toml",
        "mutation/-x",
        "a.pem",
        ".claude/settings.json",
    ];
    for (number, name) in odd
        .iter()
        .chain(&["mutation_helper.txt", ":(top)*", "-n"])
        .enumerate()
    {
        sandbox.write(name, number.to_string());
    }
    agent(
        &sandbox,
        r#"echo x > "$(printf '.github/\377')" || :; git add -A; git commit -m x"#,
    )
    .ok();
    assert_eq!(
        last_commit(&sandbox),
        "A\t-n\nA\t:(top)*\nA\tmutation_helper.txt"
    );
    assert!(odd.iter().all(|name| sandbox.path(name).exists()));
}

#[test]
fn the_first_commit_is_contained_by_the_configuration_on_disk() {
    let sandbox = Sandbox::new();
    sandbox.project_config(CONFIG);
    sandbox.gate(&["init"]).ok();
    agent(&sandbox, "echo '# noqa' > a; git add a; git commit -m x")
        .exits(1)
        .says("a:1");
    agent(
        &sandbox,
        "echo a | tee a > Makefile; git add a Makefile .gate; git commit -m x",
    )
    .ok();
    agent(&sandbox, "git commit --amend -m y").ok();
    assert_eq!(last_commit(&sandbox), "A\ta");
}

#[test]
fn an_agent_cannot_weaken_the_policy_in_the_same_change() {
    let sandbox = guarded();
    sandbox.project_config("[commit]\nbehavior = 'warn'");
    refused(
        &sandbox,
        "echo BROKEN > code.py; git commit -am x",
        "lint failed",
    );
    agent(
        &sandbox,
        "echo two | tee Makefile > code.py; git commit -am x",
    )
    .ok();
    assert_eq!(last_commit(&sandbox), "M\tcode.py");
    refused(&sandbox, "git commit -am x", "empty");
}

#[test]
fn no_verify_gets_an_agent_nowhere() {
    for (change, because) in [
        ("echo x > Makefile", "forbidden-path"),
        ("echo '# noqa' > code.py", "forbidden-pattern"),
        ("seq 50 > code.py", "diff-size"),
        ("echo BROKEN > code.py", "lint failed"),
    ] {
        refused(
            &guarded(),
            &format!("{change}; git commit --no-verify -am x"),
            because,
        );
    }
}

#[test]
fn a_person_gets_only_the_checks_and_can_skip_them() {
    let sandbox = guarded();
    person(&sandbox, "seq 99 > Makefile; echo '# noqa' > code.py; git commit -am x; git commit --allow-empty -m y")
        .ok();
    person(&sandbox, "echo BROKEN > code.py; git commit -am x")
        .exits(1)
        .says("lint failed");
    person(&sandbox, "git commit --no-verify -am x").ok();
}

#[test]
fn each_marker_makes_an_agent_unless_it_is_zero() {
    let sandbox = guarded();
    sandbox.write("Makefile", "changed");
    for (name, value, code) in [
        ("GATE_AGENT", "1", 1),
        ("RALPH_LOOP", "1", 1),
        ("CODEX_THREAD_ID", "t", 1),
        ("RALPH_LOOP", "0", 0),
    ] {
        run(
            sandbox
                .command("git")
                .args(["commit", "-am", "x"])
                .env(name, value),
            "",
        )
        .exits(code);
    }
}

#[test]
fn what_a_person_let_the_agent_change_may_be_committed() {
    let sandbox = guarded();
    sandbox.gate(&["grant", "edit:Makefile"]).ok();
    assert_eq!(sandbox.edit("Makefile").decision(), "allow");
    sandbox
        .gate(&["approve", &sandbox.edit("ruff.toml").approval_id()])
        .ok();
    assert_eq!(sandbox.edit("ruff.toml").decision(), "allow");
    agent(
        &sandbox,
        "mkdir .github; echo x | tee Makefile ruff.toml > .github/ci; git add -A; git commit -m x",
    )
    .ok();
    assert_eq!(last_commit(&sandbox), "M\tMakefile\nA\truff.toml");
}

#[test]
fn warn_reports_and_blocks_nothing() {
    let sandbox = guarded_by(&CONFIG.replace("[commit]", "[commit]\nbehavior = 'warn'"));
    let ran = agent(&sandbox, "echo '# noqa' > Makefile; git commit -am x")
        .ok()
        .says("warning")
        .says("Makefile:1");
    assert_eq!(ran.stderr.matches("forbidden-path").count(), 1);
    assert_eq!(last_commit(&sandbox), "M\tMakefile");
}

#[test]
fn the_hooks_work_in_a_linked_worktree() {
    let sandbox = guarded();
    sandbox.git(&["worktree", "add", "-q", "../linked"]);
    agent(
        &sandbox,
        "cd ../linked; echo two | tee Makefile > code.py; git commit -m x Makefile code.py",
    )
    .ok();
    assert_eq!(
        sandbox.git(&["-C", "../linked", "status", "--short"]),
        " M Makefile"
    );
    agent(
        &sandbox,
        "cd ../linked; echo BROKEN > code.py; git commit -am x",
    )
    .exits(1)
    .says("lint failed");
}

#[test]
fn the_precommit_event_runs_the_same_gate_and_the_journal_has_the_refusal() {
    let sandbox = guarded();
    let event = json!({"hook_event_name": "PreCommit", "cwd": sandbox.repo});
    person(&sandbox, "echo '# noqa' > Makefile; git add -A").ok();
    sandbox.hook(&event).is_silent();
    sandbox.write("code.py", "BROKEN");
    assert!(sandbox.hook(&event).reason().contains("lint failed"));
    sandbox.git(&["reset", "-q", "--hard"]);

    let sandbox = sandbox.with_env("GATE_AGENT", "1");
    person(&sandbox, "echo two > code.py; git add -A").ok();
    sandbox.hook(&event).is_silent();
    person(&sandbox, "echo '# noqa' > code.py; git add -A").ok();
    assert!(sandbox.hook(&event).reason().contains("code.py:1"));
    let entry: serde_json::Value =
        serde_json::from_str(&sandbox.read("~/.local/state/gate/journal.jsonl")).unwrap();
    assert_eq!(
        [&entry["kind"], &entry["outcome"], &entry["rule"]],
        ["commit", "denied", "forbidden-pattern"]
    );
}
