use std::fs;

use super::{admit, discard, files_below, newest_id, picture, project, round_trip, sh, snapshots};
use crate::sandbox::Sandbox;

const EVERY_KIND_OF_CHANGE: &str =
    "echo staged > src/a.rs; echo new > src/added.rs; git add src; echo later >> src/a.rs
    git mv README.md READ.md; rm docs/guide.md; chmod 750 src/b.rs; ln -s ../nowhere link; git add link
    echo promised > promised; git add -N promised; printf '\\0\\377' > loose.bin";

#[test]
fn working_tree_and_index_come_back_byte_for_byte() {
    for command in [
        "git reset --hard",
        "git checkout -- .",
        "git checkout -f",
        "rm -rf src",
        "git reset --hard && git clean -fd",
    ] {
        let sandbox = project();
        sh(&sandbox, EVERY_KIND_OF_CHANGE);
        round_trip(&sandbox, command);
        assert_eq!(snapshots(&sandbox).len(), 1, "{command}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn odd_names_come_back() {
    let sandbox = project();
    for name in [
        "two words",
        "line\nbreak",
        "tab\t\"quote\"\\",
        "-rf",
        ":(glob)*",
        "été/日本",
        " edge ",
    ] {
        sandbox.write(name, name);
    }
    sh(&sandbox, r#"echo raw > "$(printf 'latin\351')""#);
    round_trip(&sandbox, "git clean -fd");
    sh(&sandbox, "git add -A");
    round_trip(&sandbox, "git reset --hard");
}

#[test]
fn line_endings_are_not_converted() {
    let sandbox = project();
    sh(
        &sandbox,
        "git config core.autocrlf true; git config core.safecrlf true",
    );
    sandbox.write("src/a.rs", "one\r\ntwo\nthree\r\n");
    sandbox.write("src/b.rs", "only\nfeeds\n");
    round_trip(&sandbox, "git reset --hard");
}

#[test]
fn a_repository_with_no_commit_and_no_identity_is_saved() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.gitconfig", "[user]\nuseConfigOnly = true\n");
    sh(
        &sandbox,
        "echo one > staged; git add staged; echo two > loose",
    );
    round_trip(&sandbox, "git reset --hard && git clean -f");
}

#[test]
fn a_half_resolved_merge_comes_back() {
    let sandbox = project();
    sh(
        &sandbox,
        "git switch -qc side; echo side > src/a.rs; echo side > src/b.rs; git commit -qam side",
    );
    sh(
        &sandbox,
        "git switch -q main; echo main > src/a.rs; git commit -qam main; ! git merge side; echo half >> src/a.rs",
    );
    round_trip(&sandbox, "git reset --hard");
    assert_eq!(
        sandbox.git(&["rev-parse", "MERGE_HEAD"]),
        sandbox.git(&["rev-parse", "side"])
    );
}

#[test]
fn a_file_and_a_folder_may_have_changed_places() {
    let sandbox = project();
    sh(
        &sandbox,
        "rm -r docs README.md; echo file > docs; mkdir README.md; echo inner > README.md/inner",
    );
    round_trip(&sandbox, "git reset --hard");
}

#[test]
fn an_untracked_file_that_a_checkout_overwrites_is_saved() {
    let sandbox = project();
    sh(
        &sandbox,
        "git switch -qc side; echo theirs > plan; git add plan; git commit -qm side; git switch -q main",
    );
    sh(&sandbox, "echo mine > plan; echo safe > other");
    assert!(admit(&sandbox, "git checkout -f side").contains("1 file (plan)"));
    round_trip(&sandbox, "git checkout side -- plan");
}

#[test]
fn a_removed_worktree_comes_back_with_its_work() {
    let sandbox = project();
    sh(
        &sandbox,
        "git worktree add -q ../side; cd ../side; echo edit > src/a.rs; echo new > new; echo KEY=1 > .env",
    );
    let before = files_below(&sandbox.path("~/side"));
    assert!(
        discard(&sandbox, "git worktree remove --force side").contains("(.env, new, src/a.rs)")
    );
    sandbox
        .as_agent("gate", &["restore"])
        .exits(2)
        .says("git worktree add");
    sandbox.gate(&["restore"]).ok().says("Restored worktree");
    assert_eq!(files_below(&sandbox.path("~/side")), before);
    assert_eq!(
        sandbox.git(&["-C", "../side", "branch", "--show-current"]),
        "side"
    );
}

#[test]
fn a_snapshot_goes_back_to_the_worktree_that_it_came_from() {
    let sandbox = project();
    sh(
        &sandbox,
        "git worktree add -q ../side; echo edit > ../side/src/a.rs",
    );
    discard(&sandbox, "git -C ../side reset --hard");
    sandbox
        .gate(&["restore"])
        .exits(1)
        .says("no snapshot of this worktree");
    sandbox.gate(&["restore", &newest_id(&sandbox)]).ok();
    assert_eq!(
        [sandbox.read("~/side/src/a.rs"), sandbox.read("src/a.rs")],
        ["edit\n", "src/a.rs\n"]
    );
}

#[test]
fn paths_choose_what_comes_back_and_from_which_snapshot() {
    let sandbox = project();
    sh(&sandbox, "echo first > src/a.rs; echo first > README.md");
    discard(&sandbox, "git reset --hard");
    sandbox.write("src/b.rs", "second");
    discard(&sandbox, "git checkout .");
    sh(&sandbox, "cd src; gate restore a.rs");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), " M src/a.rs");
    sandbox
        .gate(&["restore", &newest_id(&sandbox)[..5], "src"])
        .ok()
        .says("1 file (src/b.rs)");
    sandbox
        .gate(&["restore", &newest_id(&sandbox), "README.md"])
        .exits(1)
        .says("does not hold README.md");
    sandbox
        .gate(&["restore", "0badc0de"])
        .exits(1)
        .says("no snapshot has the id or the path");
}

#[test]
fn random_work_survives_a_reset_and_a_clean() {
    for seed in 0..4 {
        let (sandbox, mut random) = (project(), fastrand::Rng::with_seed(seed));
        for step in 0..14 {
            let path = random
                .choice([
                    "README.md",
                    "src/a.rs",
                    "src/c.rs",
                    "docs",
                    "docs/guide.md",
                    "x",
                    "x/y",
                ])
                .unwrap();
            let (full, folder) = (
                sandbox.path(path),
                sandbox.path(path).parent().unwrap().to_owned(),
            );
            let _ = (
                fs::remove_dir_all(&full),
                fs::remove_file(&full),
                fs::remove_file(&folder),
            );
            match random.u8(..5) {
                0 => {}
                1 => sh(
                    &sandbox,
                    &format!("mkdir -p $(dirname {path}); ln -s target-{step} {path}"),
                ),
                _ => drop(sandbox.write(path, format!("step {step}\r\n"))),
            }
            if random.u8(..4) == 0 {
                sandbox.git(&["add", "-A"]);
            }
        }
        round_trip(&sandbox, "git reset --hard && git clean -fd");
    }
}

#[test]
fn an_edit_that_git_was_told_to_overlook_is_saved_and_respected() {
    let sandbox = project();
    sandbox.git(&["update-index", "--assume-unchanged", "src/a.rs"]);
    sandbox.bash("git reset --hard").is_silent();
    sandbox.write("src/a.rs", "local setting");
    round_trip(&sandbox, "cd docs && git reset --hard");
    sh(
        &sandbox,
        "git update-index --no-assume-unchanged src/a.rs; git update-index --skip-worktree src/a.rs",
    );
    sandbox.write("src/a.rs", "newer setting");
    sandbox
        .gate(&["restore"])
        .exits(1)
        .says("Kept 1 file (src/a.rs)");
}

/// Asserts that the hook says nothing, and that a restore still undoes the command.
#[track_caller]
fn silent_round_trip(sandbox: &Sandbox, command: &str) {
    let before = picture(sandbox);
    assert_eq!(
        sandbox.bash(command).0,
        serde_json::Value::Null,
        "{command}"
    );
    sh(sandbox, command);
    assert_ne!(picture(sandbox), before, "{command} discarded nothing");
    sandbox.gate(&["restore"]).ok();
    assert_eq!(picture(sandbox), before, "restoring after {command}");
}

#[test]
fn a_secret_that_is_deleted_by_name_is_saved_without_a_question_and_outside_git() {
    let sandbox = project();
    sandbox.write(".env", "TOKEN=hunter2\r\n");
    silent_round_trip(&sandbox, "rm .env");
    let objects = sandbox.git(&["cat-file", "--batch-all-objects", "--batch-check"]);
    assert!(!objects.contains(sandbox.git(&["hash-object", ".env"]).trim()));
}

#[test]
fn a_discard_after_a_stash_is_silent_and_is_saved_in_case_the_stash_fails() {
    let sandbox = project();
    sandbox.write("README.md", "unsaved");
    sandbox.write("src/new.rs", "new");
    silent_round_trip(
        &sandbox,
        "false && git stash -u; git reset -q --hard; git clean -fdq",
    );
}

#[test]
fn writing_a_committed_file_over_its_edits_is_a_discard() {
    let sandbox = project();
    sandbox.write("src/a.rs", "unsaved");
    round_trip(&sandbox, "git show HEAD:src/a.rs > src/a.rs");
}
