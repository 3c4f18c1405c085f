//! A clone with a committed config and no git hooks: commits and pushes are held at the tool call.

use serde_json::json;

use super::{CONFIG, agent, guarded, person};
use crate::sandbox::{Sandbox, files_in, merged};

fn fresh_clone() -> Sandbox {
    clone_with(CONFIG)
}

fn clone_with(config: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.project_config(config);
    sandbox.write("Makefile", "all:\n");
    sandbox.write("code.py", "one\n");
    sandbox.write("web/app.js", "one\n");
    sandbox.commit_all("Start");
    let script =
        "git init -q --bare ~/remote; git remote add origin ~/remote; git push -qu origin main";
    person(&sandbox, script).ok();
    sandbox
}

#[track_caller]
fn passes(sandbox: &Sandbox, command: &str) {
    let answer = sandbox.bash(command);
    assert_eq!(answer.decision(), "allow", "{command}: {}", answer.reason());
}

#[track_caller]
fn held(sandbox: &Sandbox, command: &str, because: &str) {
    let answer = sandbox.bash(command);
    assert!(
        answer.decision() == "deny" && answer.reason().contains(because),
        "{command}: {answer:?}"
    );
}

#[test]
fn a_forbidden_file_is_held_however_the_command_stages_it() {
    let sandbox = fresh_clone();
    sandbox.write("Makefile", "changed\n");
    sandbox.write("code.py", "two\n");
    agent(&sandbox, "gate check").ok();
    for command in [
        "git commit -am x",
        "git add -A && git commit -m x",
        "git add . ; git commit -m x",
        "git add -u && gate check && git commit -m x",
        "git add Make* && git commit -m x",
        "git add 'Make*' missing.txt; git commit -m x",
        "git commit -m x Makefile",
        "git commit -m x -i code.py Makefile",
        "cd web && git add .. && git commit -m x",
        "git -C web commit --all -m x",
        "sh -c 'git commit -am x'",
        "git add $(cat ~/list) && git commit -m x",
        "git commit -a --amend --no-edit",
    ] {
        held(&sandbox, command, "Makefile is forbidden");
    }
    for command in [
        "git add code.py && git commit -m x",
        "git commit -m Makefile code.py",
        "git add -A && git restore --staged Makefile && git commit -m x",
        "git add -A && git reset HEAD Makefile && git commit -m x",
        "git add . ':!Makefile' && git commit -m x",
        "cd web && git add . && git commit -m x",
        "git commit -m x && git add -A",
        "git commit --dry-run -a",
        "git add -A",
    ] {
        passes(&sandbox, command);
    }
    sandbox.git(&["add", "Makefile"]);
    held(&sandbox, "git commit -m x", "git restore --staged");
    passes(&sandbox, "git commit -m x code.py");
    sandbox.gate(&["grant", "edit:Makefile"]).ok();
    passes(&sandbox, "git commit -am x");
}

#[test]
fn patterns_size_and_secrets_are_judged_on_what_would_be_committed() {
    let sandbox = fresh_clone();
    sandbox.write("lax.py", "x  # noqa\n");
    sandbox.write("a.txt", "line\n".repeat(25));
    sandbox.write("b.txt", "other\n".repeat(25));
    sandbox.write(".env.bak", "KEY=1\n");
    agent(&sandbox, "gate check").ok();
    held(
        &sandbox,
        "git add lax.py && git commit -m x",
        "lax.py:1 adds",
    );
    held(&sandbox, "git add *.txt && git commit -m x", "has 50 lines");
    held(&sandbox, "git add .env.bak && git commit -m x", ".env.bak");
    passes(
        &sandbox,
        "git add a* && git commit -m x && git add b* && git commit -m y",
    );
    held(
        &sandbox,
        "git add a.txt && git commit -m x && git add b.txt && git commit --amend -m y",
        "has 50 lines",
    );
    person(&sandbox, "rm lax.py b.txt").ok();
    passes(&sandbox, "git add * && gate check && git commit -m x");
}

#[test]
fn a_commit_with_no_receipt_is_sent_to_gate_check_first() {
    let sandbox = fresh_clone();
    passes(&sandbox, "git commit --allow-empty -m x");
    sandbox.write("code.py", "BROKEN\n");
    for command in [
        "git commit -am x",
        "gate check; git commit -am x",
        "gate check || git commit -am x",
        "gate check | tail && git commit -am x",
        "gate check | git commit -am x",
        "! gate check && git commit -am x",
        "true || gate check && git commit -am x",
        "gate check & git commit -am x",
        "echo $(gate check) && git commit -am x",
        "gate check other && git commit -am x",
        "gate check --help && git commit -am x",
        "(cd ~ && gate check) && git commit -am x",
        "git commit -am x && gate check",
    ] {
        held(&sandbox, command, "Run `gate check` first");
    }
    for command in [
        "gate check && git commit -am x",
        "gate check lint && git add -A && git commit -m x",
        "gate preflight && git commit -am x",
        "gate check 2>&1 && git commit -am \"$(cat <<'EOF'\nOne\n\nTwo\nEOF\n)\" && git push",
        "gate check && { git add -A; git commit -m x; } | tail",
    ] {
        passes(&sandbox, command);
    }
    assert!(!sandbox.path("~/runs").exists(), "a hook ran a check");

    agent(&sandbox, "gate check").exits(1);
    held(&sandbox, "git commit -am x", "gate check");
    sandbox.write("code.py", "two\n");
    agent(&sandbox, "PYTHONPATH=elsewhere gate check").ok();
    passes(&sandbox, "git commit -am x");
    sandbox.write("code.py", "three\n");
    held(&sandbox, "git commit -am x", "gate check");
}

#[test]
fn in_powershell_too_only_a_passing_gate_check_leads_to_the_commit() {
    let sandbox = fresh_clone();
    sandbox.write("code.py", "two\n");
    for (joint, decision) in [("&&", "allow"), (";", "deny"), ("||", "deny")] {
        let command = format!("gate check {joint} git commit -am x");
        let answer = sandbox.hook(&sandbox.call("PowerShell", json!({"command": command})));
        assert_eq!(answer.decision(), decision, "{command}");
    }
}

#[test]
fn in_cmd_too_only_a_passing_gate_check_leads_to_the_commit() {
    let sandbox = fresh_clone();
    sandbox.write("code.py", "two\n");
    passes(&sandbox, "cmd /c 'gate check && git commit -am x'");
    for joint in ["&", "||", "|", "| more &&"] {
        let command = format!("cmd /c 'gate check {joint} git commit -am x'");
        held(&sandbox, &command, "Run `gate check` first");
    }
}

#[test]
fn a_check_that_came_failing_holds_no_commit_until_it_has_passed() {
    let sandbox = clone_with(
        "[checks.preflight]\nlint = { run = 'grep -q good code.py', already_failing = true }\n",
    );
    sandbox.write("code.py", "two\n");
    passes(&sandbox, "git commit -am x");
    sandbox.write("code.py", "good\n");
    agent(&sandbox, "gate check").ok();
    sandbox.write("code.py", "three\n");
    agent(&sandbox, "gate check").exits(1);
    held(&sandbox, "git commit -am x", "Run `gate check` first");
}

#[test]
fn a_commit_is_never_approved_for_good() {
    let sandbox = fresh_clone();
    let answer = sandbox.bash("echo two >> code.py && git commit -am x");
    let id = answer.is("deny", "unchecked-content").approval_id();
    sandbox
        .gate(&["approve", &id, "--always"])
        .exits(1)
        .says("leave out --always");
    sandbox.gate(&["approve", &id]).ok();
}

#[test]
fn what_was_checked_must_be_what_is_committed() {
    let sandbox = fresh_clone();
    person(
        &sandbox,
        "echo BROKEN > code.py; git add code.py; echo two > code.py",
    )
    .ok();
    agent(&sandbox, "gate check").ok();
    held(
        &sandbox,
        "git commit -m x",
        "differs from the copy that was checked",
    );
    passes(&sandbox, "git commit -am x");
    passes(
        &sandbox,
        "echo hello > ~/note && git commit -am x > log.txt",
    );
    for command in [
        "echo '# noqa' >> code.py && git commit -am x",
        "echo '# noqa' > new.py && gate check && git add . && git commit -m x",
    ] {
        held(&sandbox, command, "cannot see what the commit would hold");
    }
    passes(
        &sandbox,
        "echo x > new.py && git add . && gate check && git commit -m x",
    );
    held(
        &sandbox,
        "git rm -q web/app.js && git commit -am x",
        "gate check",
    );
    held(
        &sandbox,
        "gate check && git mv web/app.js b.js && git commit -am x",
        "gate check",
    );
    passes(
        &sandbox,
        "git mv web/app.js b.js && gate check && git commit -am x",
    );
}

#[test]
fn a_commit_that_no_check_blocks_needs_no_receipt() {
    let sandbox = clone_with(
        "[checks.preflight]\nadvice = { run = 'false', blocking = false }\n\
         web = { run = 'false', paths = ['web/'] }\n[checks.full]\ntest = 'false'\n",
    );
    sandbox.write("code.py", "two\n");
    passes(&sandbox, "git commit -am x");
    held(
        &sandbox,
        "git commit -am x && git push",
        "`gate check test`",
    );
    sandbox.write("web/app.js", "two\n");
    held(&sandbox, "git commit -am x", "`gate check web`");
    sandbox.user_config("[commands]\ndisable = ['failed-check']\n");
    passes(&sandbox, "git commit -am x");
}

#[test]
fn a_check_that_writes_a_log_each_time_does_not_hold_the_commit_for_ever() {
    let sandbox = clone_with("[checks.preflight]\nlint = 'echo ran >> lint.log'\n");
    sandbox.write("code.py", "two\n");
    agent(&sandbox, "gate check").ok();
    passes(&sandbox, "git commit -am x");

    let sandbox = clone_with("[checks.preflight]\nlint = 'echo BROKEN >> code.py'\n");
    agent(&sandbox, "gate check").ok();
    held(&sandbox, "git commit -am x", "gate check");
}

#[test]
fn judging_runs_no_filter_and_leaves_the_repository_as_it_was() {
    let sandbox = fresh_clone();
    let script = "echo '*.bin filter=mark' > .gitattributes
        git config filter.mark.clean 'echo >> ~/filtered; tr a-z A-Z'
        echo data > old.bin; git add .; git commit -qm filter; echo more > old.bin; echo new > new.bin";
    person(&sandbox, script).ok();
    agent(&sandbox, "gate check; rm ~/filtered").ok();
    let stored = || {
        let mut files = files_in(&sandbox.path(".git/objects"));
        files.sort();
        (files, std::fs::read(sandbox.path(".git/index")).unwrap())
    };
    let before = stored();
    passes(&sandbox, "git add -A && git commit -m x");
    assert!(!sandbox.path("~/filtered").exists());
    assert_eq!(stored(), before);
}

#[test]
fn a_push_is_held_for_its_commits_and_its_checks() {
    let sandbox = fresh_clone();
    passes(&sandbox, "git push");
    person(&sandbox, "echo two > code.py; git commit -qam fine").ok();
    held(&sandbox, "git push", "gate check");
    passes(&sandbox, "gate check && git push -u origin HEAD");
    agent(&sandbox, "gate check").ok();
    passes(&sandbox, "git push origin main");

    let script = "git switch -qc side; echo x > Makefile; git commit -qam bad; git switch -q main";
    person(&sandbox, script).ok();
    passes(&sandbox, "git push");
    for command in [
        "git push origin side",
        "git push origin side:main",
        "git push --all",
    ] {
        held(&sandbox, command, "Makefile is forbidden");
    }
    passes(&sandbox, "git push --dry-run origin side");
}

#[test]
fn the_history_up_to_the_config_is_not_held_against_a_push() {
    let sandbox = Sandbox::new();
    sandbox.write("Makefile", "all:\n");
    sandbox.commit_all("Start");
    sandbox.project_config(CONFIG);
    sandbox.commit_all("Add gate");
    passes(&sandbox, "gate check && git push origin main");
    person(&sandbox, "echo > .gate/config.toml; git commit -qam weaken").ok();
    held(
        &sandbox,
        "git push origin main",
        ".gate/config.toml is protected",
    );
}

#[test]
fn a_person_approves_the_exact_diff_and_that_holds_at_the_push() {
    let sandbox = fresh_clone();
    sandbox.write("code.py", "x  # noqa\n");
    let command = "gate check && git commit -am x";
    let id = sandbox.bash(command).approval_id();
    sandbox.gate(&["approve", &id]).ok().says("code.py");
    sandbox.write("code.py", "y  # noqa\n");
    held(&sandbox, command, "forbidden pattern");
    sandbox.write("code.py", "x  # noqa\n");
    passes(&sandbox, command);
    agent(&sandbox, command).ok();
    std::fs::remove_dir_all(sandbox.path("~/.local/state/gate/approvals")).unwrap();
    passes(&sandbox, "git push");
}

#[test]
fn warnings_reach_the_agent_and_hold_nothing() {
    let sandbox = clone_with("[commit]\nbehavior = 'warn'\nforbidden_patterns = ['# noqa']\n");
    sandbox.write("code.py", "x  # noqa\n");
    let answer = sandbox.bash("git commit -am x");
    assert_eq!(answer.decision(), "allow");
    assert!(answer.0.to_string().contains("warning: code.py:1"));
}

#[test]
fn the_hooks_have_the_say_where_they_run() {
    let sandbox = guarded();
    sandbox.write("Makefile", "changed\n");
    sandbox.bash("git commit -am x").is_silent();
    sandbox.git(&["config", "core.hooksPath", "/dev/null"]);
    held(&sandbox, "git commit -am x", "Makefile is forbidden");
}

#[test]
fn a_host_that_turns_git_hooks_off_is_held_although_they_are_installed() {
    let sandbox = guarded();
    sandbox.write("Makefile", "changed\n");
    let call =
        json!({"tool_name": "run_shell_command", "tool_input": {"command": "git commit -am x"}});
    let answer = sandbox.hook_in("gemini", &sandbox.event("BeforeTool", call));
    answer.is("deny", "Makefile is forbidden");
}

#[test]
fn another_repository_is_held_by_its_own_config() {
    let sandbox = fresh_clone();
    sandbox.write("Makefile", "changed\n");
    person(&sandbox, "git init -q ~/other; echo x > ~/other/Makefile").ok();
    passes(&sandbox, "cd ~/other && git add -A && git commit -m x");
    let call = sandbox.call("Bash", json!({"command": "git -C ../app commit -am x"}));
    let from_outside = merged(call, json!({"cwd": sandbox.path("~/other")}));
    sandbox
        .hook(&from_outside)
        .is("deny", "Makefile is forbidden");
}
