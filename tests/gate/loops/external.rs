//! What changes outside a loop, unseen by its hooks.

use serde_json::json;

use super::project;
use crate::sandbox::Sandbox;

/// Everything is mended and committed, and only `finish` is left.
fn nearly_done() -> Sandbox {
    let sandbox = project();
    sandbox.write("tests/test_z.py", "def test_z(): pass\n");
    sandbox.commit_all("test");
    sandbox.begin(&[], &["src"]);
    sandbox.write("src/b.py", "mended\n");
    sandbox.write("src/c.py", "mended\n");
    sandbox.mend("src/a.py").ok();
    sandbox
}

#[test]
fn a_test_that_was_removed_after_the_last_commit_is_named_and_left_out() {
    let sandbox = nearly_done();
    sandbox.write("tests/test_z.py", "");
    sandbox
        .finish_loop(&[])
        .ok()
        .says("`test_z` in tests/test_z.py was removed, outside the loop's iterations");
    assert_eq!(
        sandbox.git(&["show", "HEAD:tests/test_z.py"]),
        "def test_z(): pass"
    );
}

#[test]
fn a_pass_that_rests_on_uncommitted_files_is_no_success_and_names_them() {
    let sandbox = project();
    sandbox.leave_users_work();
    sandbox.step(&["start", "--until", "true", "Mend it"]).ok();
    for file in ["src/a.py", "src/b.py", "src/c.py"] {
        sandbox.write(file, "mended\n");
    }
    sandbox
        .step(&["finish"])
        .exits(1)
        .says("not on what is committed");
    let left_out = &sandbox.loop_status()["left_out"];
    assert_eq!(left_out, &json!(["src/a.py", "src/b.py", "src/c.py"]));
}

#[test]
fn a_commit_that_the_loop_did_not_make_is_named_with_the_tests_that_it_deleted() {
    let sandbox = nearly_done();
    sandbox.git(&["rm", "-q", "tests/test_z.py"]);
    sandbox.commit_all("on the side");
    let summary = sandbox.finish_loop(&["--json"]).ok().json();
    assert_eq!(
        summary["other_commits"],
        json!([sandbox.git(&["rev-parse", "HEAD"])])
    );
    assert_eq!(
        summary["weakened_tests"],
        json!(["`test_z` in tests/test_z.py was removed, outside the loop's iterations"])
    );
}

#[test]
fn a_target_whose_commit_was_undone_is_queued_again_and_one_that_was_reworded_is_not() {
    let sandbox = nearly_done();
    sandbox.git(&["commit", "-q", "--amend", "-m", "reworded"]);
    assert_eq!(
        sandbox.step(&["resume", "--json"]).ok().json()["queue"],
        json!([])
    );
    sandbox.git(&["reset", "-q", "--hard", "HEAD~"]);
    sandbox
        .step(&["finish"])
        .exits(2)
        .says("still holds 1 target");
    sandbox.step(&["next"]).ok().says("Target: src");
    sandbox.mend("src/a.py").ok().says("test still failing");
}

#[test]
fn a_target_whose_commit_was_reverted_is_queued_again() {
    let sandbox = project();
    sandbox.begin(&["--until", "true"], &["src/a.py"]);
    sandbox.mend("src/a.py").ok();
    sandbox.git(&["revert", "--no-edit", "HEAD"]);
    sandbox
        .step(&["finish"])
        .exits(2)
        .says("still holds 1 target");
}

#[test]
fn a_change_that_the_loop_itself_took_back_is_not_queued_again() {
    let sandbox = project();
    sandbox.begin(&[], &["src/a.py"]);
    sandbox.mend("src/a.py").ok();
    sandbox.step(&["add", "src/a.py"]).ok();
    sandbox.step(&["next"]).ok();
    sandbox.write("src/a.py", "broken\n");
    sandbox.step(&["commit", "-m", "x"]).ok();
    sandbox.write("other.txt", "new\n");
    sandbox.commit_all("on the side");
    assert_eq!(
        sandbox.step(&["resume", "--json"]).ok().json()["queue"],
        json!([])
    );
}

#[test]
fn a_new_file_outside_the_loop_is_changed_only_once_it_is_named() {
    let sandbox = project();
    sandbox.begin(&[], &["src/a.py", "src"]);
    sandbox.write("src/draft.py", "somebody's\n");
    sandbox
        .step(&["status", "--diff"])
        .ok()
        .says("not part of this iteration: src/draft.py");
    sandbox.mend("src/a.py").ok();
    sandbox.step(&["next"]).ok();
    sandbox
        .bash("rm src/draft.py")
        .is("deny", "gate loop add --now src/draft.py");
    sandbox.step(&["add", "--now", "src/draft.py"]).ok();
    sandbox.edit("src/draft.py").is_silent();
    sandbox.step(&["commit", "-m", "x"]).ok();
    assert_eq!(
        (
            sandbox.last_files().as_str(),
            &sandbox.loop_status()["left_out"]
        ),
        ("src/draft.py", &json!([]))
    );
}

#[test]
fn caches_that_nothing_ignores_are_never_committed() {
    let sandbox = project();
    sandbox.begin(&[], &["src"]);
    sandbox.write("src/__pycache__/a.cpython-311.pyc", "");
    sandbox.mend("src/a.py").ok();
    assert_eq!(sandbox.last_files(), "src/a.py");
}

#[test]
fn what_is_written_in_the_targets_folder_during_a_pause_is_the_users() {
    for (verb, committed) in [(&["resume"][..], "mended"), (&["rollback"], "broken")] {
        let sandbox = project();
        sandbox.begin(&[], &["src"]);
        sandbox.write("src/a.py", "mended\n");
        sandbox.hook(&sandbox.event("Interrupt", json!({})));
        let theirs = std::fs::File::options()
            .write(true)
            .open(sandbox.write("src/b.py", "the user's\n"))
            .unwrap();
        // A file's clock is coarser than gate's.
        theirs
            .set_modified(std::time::SystemTime::now() + std::time::Duration::from_secs(1))
            .unwrap();
        sandbox.gate(&[&["loop"], verb].concat()).ok();
        sandbox.step(&["commit", "-m", "x"]);
        assert_eq!(sandbox.git(&["show", "HEAD:src/a.py"]), committed);
        assert_eq!(sandbox.git(&["status", "--porcelain"]).trim(), "M src/b.py");
    }
}
