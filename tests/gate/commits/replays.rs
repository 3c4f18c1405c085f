//! Merges, rebases and cherry-picks of commits that exist.

use super::{agent, guarded, person, refused};
use crate::sandbox::Sandbox;

/// A person's `side` breaks every rule. `main` has changed the other end of the Makefile, and then `on_main` has run.
fn diverged(on_main: &str) -> Sandbox {
    let sandbox = guarded();
    let script = format!(
        "seq 20 > Makefile; git commit -am base
        git switch -c side; echo end >> Makefile; seq 99 > big; echo '# noqa' > code.py; git add -A; git commit -m side
        git switch main; seq 0 20 > Makefile; {on_main}; git commit -am main"
    );
    person(&sandbox, &script).ok();
    sandbox
}

#[test]
fn an_agent_can_replay_a_persons_commits() {
    for replay in [
        "git merge --no-edit side",
        "git merge --no-commit side; git commit -m merge",
        "git merge --squash side; git commit -m squash",
        "git cherry-pick side",
        "git switch side; git rebase main",
    ] {
        let sandbox = diverged(":");
        agent(&sandbox, replay).ok();
        assert!(
            sandbox.git(&["show", "HEAD:Makefile"]).ends_with("20\nend"),
            "{replay}"
        );
        assert_eq!(sandbox.git(&["status", "--short"]), "", "{replay}");
    }
}

#[test]
fn only_what_the_agent_adds_while_resolving_is_judged() {
    for (start, conclude) in [
        ("git merge side", "git commit -m merge"),
        ("git rebase side", "GIT_EDITOR=true git rebase --continue"),
    ] {
        let sandbox = diverged("echo two > code.py");
        agent(&sandbox, start).exits(1);
        refused(
            &sandbox,
            &format!("echo 'x # noqa' > code.py; git add -A; {conclude}"),
            "code.py:1",
        );
        refused(
            &sandbox,
            &format!("echo both > code.py; echo x > ruff.toml; git add -A; {conclude}"),
            "ruff.toml",
        );
        agent(
            &sandbox,
            &format!(
                "git rm -qf ruff.toml; printf 'two\\n# noqa\\n' > code.py; git add -A; {conclude}"
            ),
        )
        .ok();
    }
}

#[test]
fn a_finished_merge_excuses_nothing_afterwards() {
    let sandbox = diverged(":");
    agent(&sandbox, "git merge --no-edit side").ok();
    refused(&sandbox, "git revert --no-edit side", "forbidden-path");
}

#[test]
fn a_range_passes_a_clean_merge_and_refuses_what_a_merge_smuggles() {
    let sandbox = guarded();
    let script = "git switch -c side; seq 25 > a; git add a; git commit -m a; seq 25 > b; git add b; git commit -m b
        git switch main; echo two > code.py; git commit -am main; git merge --no-edit side";
    person(&sandbox, script).ok();
    sandbox.gate(&["check", "--range", "HEAD~2.."]).ok();
    person(
        &sandbox,
        "echo x > Makefile; git commit -a --amend --no-edit",
    )
    .ok();
    sandbox
        .gate(&["check", "--range", "HEAD~2.."])
        .exits(2)
        .says("Makefile is forbidden");
}
