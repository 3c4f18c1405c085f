//! `gate init` runs each check once before it writes it.

use serde_json::json;

use super::sh;
use crate::sandbox::{GATE, Sandbox, eventually, finish, start};

/// `lint` fails while the file `bug` exists.
fn with_a_bug() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "Makefile",
        "lint:\n\t@test ! -e bug\ntest:\n\t@echo ran >> ~/runs\n",
    );
    sandbox.write("bug", "");
    sandbox.commit_all("Start");
    sandbox
}

const COMMIT: &str = "echo x >> notes.txt; git add -A; git commit -qm Work";

#[test]
fn a_check_that_already_fails_blocks_nothing_until_it_has_passed_once() {
    let sandbox = with_a_bug();
    sandbox
        .gate(&["init"])
        .ok()
        .says("trying lint: make lint")
        .says("test passed")
        .says("Not passing yet: lint.");
    assert_eq!(sandbox.read("~/runs"), "ran\n");
    assert_eq!(
        sandbox.gate(&["info", "--json"]).ok().json()["checks"][0]["blocking"],
        true
    );

    sh(&sandbox, COMMIT)
        .ok()
        .says("does not block until it has passed once");
    sandbox.as_agent("sh", &["-ec", COMMIT]).ok();
    sh(
        &sandbox,
        "git init -q --bare ~/remote; git push -q ~/remote main",
    )
    .ok();
    sandbox.gate(&["check"]).ok().says("lint failed");
    sandbox.gate(&["check", "lint"]).exits(1);

    sh(&sandbox, &format!("rm bug; {COMMIT}")).ok();
    sh(&sandbox, &format!("touch bug; {COMMIT}")).exits(1);
    sandbox.as_agent("sh", &["-ec", COMMIT]).exits(1);
    for again in ["gate init", "gate init --force"] {
        sh(&sandbox, again).ok();
        sh(&sandbox, COMMIT).exits(1).says("lint failed");
    }
}

#[test]
fn a_check_that_passed_its_trial_blocks_at_once() {
    let sandbox = with_a_bug();
    sh(&sandbox, "rm bug; gate init").ok();
    sh(&sandbox, &format!("touch bug; {COMMIT}"))
        .exits(1)
        .says("lint failed");
}

#[test]
fn another_clone_excuses_a_check_only_if_it_fails_there_too() {
    let sandbox = with_a_bug();
    sh(
        &sandbox,
        &format!("gate init; {COMMIT}; git clone -q . ~/a; git clone -q . ~/b"),
    )
    .ok();
    sh(&sandbox, "cd ~/a; gate check").exits(1);
    sh(&sandbox, &format!("cd ~/a; gate init; {COMMIT}"))
        .ok()
        .says("Not passing yet: lint.");
    sh(
        &sandbox,
        &format!("cd ~/b; rm bug; gate init; touch bug; {COMMIT}"),
    )
    .exits(1)
    .says("lint failed");
}

#[test]
fn a_run_must_make_it_pass_and_its_branch_does_not_block_the_persons() {
    let sandbox = with_a_bug();
    sh(&sandbox, &format!("gate init; {COMMIT}")).ok();
    sandbox.user_config(
        "[agents.idle]\ncommand = ['sh', '-c', 'echo x >> notes.txt']\n[agents.mender]\ncommand = ['rm', 'bug']\n",
    );
    sandbox
        .gate(&["run", "idle", "1", "--goal", "Mend it"])
        .exits(1);
    sandbox
        .gate(&[
            "run",
            "mender",
            "1",
            "--goal",
            "Mend it",
            "--worktree",
            "--until",
            "test ! -e bug",
        ])
        .ok();
    sh(&sandbox, COMMIT).ok();
    sh(&sandbox, &format!("cd ../app-gate-*; touch bug; {COMMIT}"))
        .exits(1)
        .says("lint failed");
}

#[test]
fn a_check_whose_tool_is_missing_is_left_out_as_a_line_to_uncomment() {
    let sandbox = Sandbox::new();
    sandbox.write("Makefile", "lint:\n\tno-such-linter src\ntest:\n\ttrue\n");
    sandbox
        .gate(&["init"])
        .ok()
        .says("Left out lint (`make lint`): `no-such-linter` was not found")
        .says("uncomment");
    sh(&sandbox, COMMIT).ok();
    let config = sandbox.read(".gate/config.toml");
    sandbox.project_config(&config.replace("# lint = ", "lint = "));
    sandbox.gate(&["check"]).exits(1).says("lint could not run");
}

#[test]
fn a_task_that_cannot_run_gives_way_to_the_guess() {
    let sandbox = Sandbox::new();
    sandbox.write("go.mod", "module app\n");
    sandbox.write("Makefile", "test:\n\tno-such-runner\n");
    sandbox.script("~/bin/go", "echo \"$1\" >> ~/runs");
    let result = sh(&sandbox, "PATH=~/bin:$PATH gate init --json")
        .ok()
        .json();
    assert_eq!(result["checks"][1]["run"], "go test ./...");
    assert_eq!(result["trial"]["left_out"][0]["run"], "make test");
    assert_eq!(result["trial"]["left_out"][0]["name"], "test-2");
    assert_eq!(sandbox.read("~/runs"), "vet\ntest\n");
}

#[test]
fn a_configuration_that_is_kept_is_not_run() {
    let sandbox = Sandbox::new();
    sandbox.project_config("[checks.preflight]\nlint = 'touch ~/ran; false'\n");
    sandbox.gate(&["init"]).ok();
    assert!(!sandbox.path("~/ran").exists());
    sh(&sandbox, COMMIT).exits(1);
}

#[test]
fn the_files_that_a_check_writes_are_named() {
    let sandbox = Sandbox::new();
    sandbox.write("Makefile", "test:\n\ttouch report.xml\n");
    let result = sandbox.gate(&["init", "--json"]).ok().json();
    assert_eq!(result["trial"]["changed_files"], json!(["report.xml"]));
}

#[test]
fn ctrl_c_skips_the_trial_and_still_sets_the_project_up() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "Makefile",
        "lint:\n\ttouch ~/started; sleep 60\ntest:\n\ttouch ~/tested\n",
    );
    let child = start(sandbox.command(GATE).arg("init"));
    eventually("the first check", || {
        sandbox.path("~/started").metadata().ok()
    });
    sh(&sandbox, &format!("kill -INT {}", child.id())).ok();
    finish(child).ok().says("Not passing yet: lint, test.");
    assert!(!sandbox.path("~/tested").exists());
    super::assert_guarded(&sandbox);
}
