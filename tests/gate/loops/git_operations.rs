//! A loop keeps out of a merge, a rebase and their kin, however the repository stores its refs.

use std::fs;

use super::project;
use crate::sandbox::{Sandbox, run};

/// Each operation's name, a script that stops in the middle of it, and the command that ends it.
const OPERATIONS: [(&str, &str, &str); 7] = [
    ("merge", "git merge side", "git merge --abort"),
    ("rebase", "git rebase side", "git rebase --abort"),
    (
        "cherry-pick",
        "git cherry-pick side~",
        "git cherry-pick --abort",
    ),
    (
        "cherry-pick",
        "git cherry-pick side~ side; git commit -a --no-edit",
        "git cherry-pick --quit; git reset --hard HEAD~",
    ),
    ("revert", "git revert --no-edit side~", "git revert --abort"),
    (
        "`git am`",
        "git format-patch -1 --stdout side~ | git am",
        "git am --abort",
    ),
    ("bisect", "git bisect start HEAD HEAD~2", "git bisect reset"),
];

const CONFLICTING_BRANCHES: &str = "set -e
git add -A; git commit -m start
git switch -c side
echo side > staged.txt; git commit -am side1
echo side > unstaged.txt; git commit -am side2
git switch -
echo one > staged.txt; git commit -am main1
echo two > staged.txt; git commit -am main2";

fn shell(sandbox: &Sandbox, script: &str) -> i32 {
    run(sandbox.command("sh").args(["-c", script]), "").code
}

/// One project for each way of storing refs that this git has. Reftables came with git 2.45.
fn projects() -> Vec<Sandbox> {
    let mut projects = Vec::new();
    for init in ["git init", "git init --ref-format=reftable"] {
        let sandbox = project();
        fs::remove_dir_all(sandbox.path(".git")).unwrap();
        if shell(&sandbox, init) == 0 {
            assert_eq!(shell(&sandbox, CONFLICTING_BRANCHES), 0);
            projects.push(sandbox);
        }
    }
    assert!(!projects.is_empty());
    projects
}

#[test]
fn a_loop_does_not_start_in_the_middle_of_a_git_operation() {
    for sandbox in projects() {
        for (name, begin, end) in OPERATIONS {
            shell(&sandbox, begin);
            let refusal = format!("a {name} is under way");
            sandbox.step(&["start", "Mend it"]).exits(3).says(&refusal);
            assert_eq!(shell(&sandbox, end), 0, "{end}");
        }
        sandbox.git(&["branch", "CHERRY_PICK_HEAD"]);
        sandbox.step(&["start", "Mend it"]).ok();
    }
}

#[test]
fn a_loop_does_not_go_on_in_the_middle_of_a_git_operation() {
    for sandbox in projects() {
        sandbox.begin(&["--until", "true"], &["staged.txt"]);
        shell(&sandbox, "git cherry-pick side~");
        sandbox.write("staged.txt", "the user's resolution\n");
        for verb in [&["rollback"][..], &["resume"], &["commit", "-m", "x"]] {
            sandbox.step(verb).exits(3).says("cherry-pick");
        }
        assert_eq!(sandbox.read("staged.txt"), "the user's resolution\n");

        sandbox.git(&["cherry-pick", "--abort"]);
        sandbox.step(&["skip", "--why", "fine"]).ok();
        sandbox.git(&["bisect", "start", "HEAD", "HEAD~2"]);
        for verb in ["next", "finish"] {
            sandbox.step(&[verb]).exits(3).says("bisect");
        }
    }
}
