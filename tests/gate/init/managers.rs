//! Beside the real hook managers. Each has a hook of its own that writes to `~/theirs`.

use super::{assert_guarded, sh};
use crate::sandbox::Sandbox;

/// `install` is the manager's own set-up, which people run again at any time.
fn lives_beside(sandbox: &Sandbox, install: &str) {
    let theirs_runs = || {
        sh(
            sandbox,
            "rm -f ~/theirs; echo x >> file; git add -A; git commit -m x; test -e ~/theirs",
        )
        .ok();
    };
    sh(
        sandbox,
        &format!("git init -q --bare ~/remote; git remote add origin ~/remote; {install}"),
    )
    .ok();
    sandbox.project_config(
        "[checks.preflight]\nlint = 'test ! -e bad'\n[checks.full]\ntest = 'test ! -e worse'",
    );
    sandbox.gate(&["init"]).ok();
    for _ in 0..2 {
        theirs_runs();
        assert_guarded(sandbox);
        sh(sandbox, "touch bad; git add bad; git commit -m x")
            .exits(1)
            .says("lint failed");
        sh(sandbox, "git rm -qf bad; touch worse; git push origin main")
            .exits(1)
            .says("test failed");
        sh(
            sandbox,
            &format!("rm worse; git push origin main; {install}"),
        )
        .ok();
    }
    sandbox.gate(&["init"]).ok();
    sandbox.gate(&["init", "--remove"]).ok();
    sandbox.write("bad", "");
    theirs_runs();
    assert_eq!(
        sh(
            sandbox,
            "git grep gate:begin || grep -rs git-hook .git/hooks"
        )
        .stdout,
        ""
    );
}

#[test]
#[ignore = "needs husky"]
fn gate_lives_beside_husky() {
    let sandbox = Sandbox::new();
    sandbox.write(".husky/pre-commit", "touch ~/theirs\n");
    lives_beside(&sandbox, "husky");
}

#[test]
#[ignore = "needs lefthook"]
fn gate_lives_beside_lefthook() {
    let sandbox = Sandbox::new();
    let hook = |name| format!("{name}:\n  commands:\n    theirs:\n      run: touch ~/theirs\n");
    sandbox.write("lefthook.yml", hook("pre-commit") + &hook("pre-push"));
    lives_beside(&sandbox, "lefthook install");
}

const PRE_COMMIT: &str = "\
repos:
- repo: local
  hooks:
  - {id: theirs, name: theirs, language: system, entry: sh -c 'touch ~/theirs'}
";

#[test]
#[ignore = "needs pre-commit"]
fn gate_lives_beside_pre_commit() {
    let sandbox = Sandbox::new();
    sandbox.write(".pre-commit-config.yaml", PRE_COMMIT);
    lives_beside(&sandbox, "pre-commit install -t pre-commit -t pre-push");
}

#[test]
#[ignore = "needs pre-commit"]
fn pre_commit_may_be_installed_after_gate() {
    let sandbox = Sandbox::new();
    sandbox.write(".pre-commit-config.yaml", PRE_COMMIT);
    sh(
        &sandbox,
        "gate init; pre-commit install; git add -A; git commit -m x; test -e ~/theirs",
    )
    .ok();
    assert_guarded(&sandbox);
}

#[test]
#[ignore = "needs husky"]
fn init_says_so_when_husky_has_not_been_run_in_a_linked_worktree() {
    let sandbox = Sandbox::new();
    sh(
        &sandbox,
        "husky; gate init; git add -A; git commit -m x; git worktree add -q ../linked",
    )
    .ok();
    sh(&sandbox, "cd ../linked; gate init")
        .exits(1)
        .says("npx husky");
    sh(
        &sandbox,
        "cd ../linked; husky; gate init; GATE_AGENT=1 git commit --allow-empty -m x",
    )
    .says("empty-commit");
}
