//! A person's work is destroyed between the hook's two events, and `gate undo` brings it back.

use std::fs;

use serde_json::Value;

use super::{agent, files_below, sh};
use crate::sandbox::{Sandbox, run};

fn check(cases: &str) {
    for line in cases.lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let [setup, command, file] =
            ["setup", "command", "file"].map(|it| case[it].as_str().unwrap());
        let sandbox = Sandbox::new();
        sandbox.write("README.md", "readme\n");
        sandbox.write("src/a.py", "a\n");
        sandbox.write(".gitignore", ".env\ndata/\nnotes/\n");
        sandbox.commit_all("start");
        run(sandbox.command("sh").args(["-c", setup]), "");
        let has_work =
            || fs::read(sandbox.path(file)).is_ok_and(|it| it.windows(4).any(|it| it == b"WORK"));
        let status = || {
            let status = "git status --porcelain=v2 --branch; git status | head -3; git stash list";
            run(sandbox.command("sh").args(["-c", status]), "").stdout
        };
        assert!(has_work(), "{setup}");
        let content = fs::read(sandbox.path(file)).unwrap();
        let is_small = content.len() < 1000;
        let files_before = is_small.then(|| files_below(&sandbox.repo));
        let status_before = status();

        agent::shell(&sandbox, command);
        let undone = sandbox.gate(&["undo"]);
        // The commits of a repository that was replaced cannot come back, and undo says so.
        let code = i32::from(setup.contains("src; git init"));
        assert_eq!(undone.code, code, "{command}: {undone:?}");
        assert!(undone.stdout.contains("Undid"), "{command}: {undone:?}");
        assert!(
            fs::read(sandbox.path(file)).unwrap() == content,
            "{command}"
        );
        if let Some(files_before) = files_before {
            assert_eq!(files_below(&sandbox.repo), files_before, "{command}");
        }
        if !setup.contains("rm -rf .git") {
            assert_eq!(status(), status_before, "{command}");
        }
        if !command.contains("git") && !setup.contains("git add") && sandbox.path(".git").exists() {
            sh(
                &sandbox,
                "! git cat-file --batch-all-objects --batch | grep -aq WORK",
            );
        }
    }
}

#[test]
fn every_reported_loss_comes_back() {
    check(include_str!("../../cases/losses.jsonl"));
}

#[test]
fn other_losses_come_back() {
    check(include_str!("../../cases/losses-more.jsonl"));
}
