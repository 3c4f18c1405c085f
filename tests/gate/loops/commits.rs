//! What lands, and what is left alone.

use serde_json::json;

use super::{project, project_with};
use crate::sandbox::Sandbox;

#[test]
fn three_broken_files_become_three_commits_and_the_users_work_stays_as_it_was() {
    let sandbox = project();
    sandbox.leave_users_work();
    sandbox
        .step(&["start", "Mend it"])
        .ok()
        .says("test: ! grep -rn broken src (already failing before the loop began")
        .says("staged.txt");
    sandbox
        .step(&[
            "add",
            "src/a.py",
            "src/b.py",
            "src/c.py",
            "--note",
            "say mended",
        ])
        .ok();
    for file in ["src/a.py", "src/b.py", "src/c.py"] {
        sandbox
            .step(&["next"])
            .ok()
            .says(&format!("Target: {file}"))
            .says("say mended");
        let reply = sandbox.mend(file).ok();
        assert!(
            reply.stdout.lines().last().unwrap().starts_with("Next: "),
            "{reply:?}"
        );
        assert_eq!(sandbox.last_files(), file);
    }
    sandbox.finish_loop(&[]).ok().says("goal_reached");
    sandbox.has_only_users_work();

    let id = sandbox.loop_status()["id"].as_str().unwrap().to_owned();
    let trailers =
        format!("Gate-Loop: {id}\nGate-Iteration: 3\nGate-Risk: S1\nGate-Checks: lint, test");
    assert_eq!(
        sandbox.git(&["log", "-1", "--format=%B"]),
        format!("fix: Fix it\n\n{trailers}")
    );
    assert!(
        sandbox
            .git(&["log", "-1", "--format=%B", "HEAD~"])
            .ends_with("Gate-Still-Failing: test")
    );
    let journal = sandbox.gate(&["log", "--json"]).json();
    let entries = journal
        .as_array()
        .unwrap()
        .iter()
        .filter(|entry| entry["subject"] == id);
    let details: Vec<_> = entries.map(|entry| entry["detail"].clone()).collect();
    assert_eq!(
        details[3..],
        [
            json!(sandbox.git(&["rev-parse", "HEAD"])),
            json!("goal_reached")
        ]
    );
}

#[test]
fn a_check_blocks_once_it_has_passed() {
    let sandbox = project();
    sandbox.begin(&[], &["src", "src/a.py"]);
    sandbox.write("src/b.py", "mended\n");
    sandbox.write("src/c.py", "mended\n");
    sandbox.mend("src/a.py").ok();
    sandbox.step(&["next"]).ok();
    sandbox.write("src/a.py", "broken\n");
    sandbox
        .step(&["commit", "-m", "x"])
        .exits(1)
        .says("src/a.py:1")
        .says("3 attempts left");
    sandbox
        .step(&["next"])
        .ok()
        .says("Last errors")
        .says("Iteration 2 of 20");
    assert_eq!(sandbox.commits(), 1);
}

#[test]
fn after_the_retries_the_change_is_saved_and_the_loop_goes_on() {
    let sandbox = project_with("[loop]\nretries = 1\n");
    sandbox.begin(&[], &["src/a.py", "src/b.py"]);
    sandbox.write("src/a.py", "SYNTAX\n");
    sandbox.step(&["commit", "-m", "x"]).exits(1);
    let parked = sandbox
        .step(&["commit", "-m", "x", "--json"])
        .exits(1)
        .json();
    assert_eq!(
        (&parked["result"], sandbox.read("src/a.py").as_str()),
        (&json!("parked"), "broken\n")
    );
    sandbox.step(&["next"]).ok().says("Target: src/b.py");
    sandbox
        .gate(&["restore", parked["parking"]["snapshot"].as_str().unwrap()])
        .ok();
    assert_eq!(sandbox.read("src/a.py"), "SYNTAX\n");
}

#[test]
fn rollback_undoes_this_iteration_only() {
    let sandbox = project();
    sandbox.leave_users_work();
    sandbox.begin(&[], &["src/a.py"]);
    sandbox.step(&["add", "--now", "src/b.py", "new"]).ok();
    sandbox.write("src/a.py", "wrong\n");
    sandbox.write("new/deep/*.py", "new\n");
    sandbox.git(&["rm", "-q", "src/b.py"]);
    sandbox.git(&["add", "new"]);
    sandbox
        .step(&["skip", "--why", "fine"])
        .exits(2)
        .says("has changed");
    let reply = sandbox.step(&["rollback", "--json"]).ok().json();
    sandbox.has_only_users_work();
    assert!(reply["queue"] == json!(["src/a.py"]) && !sandbox.path("new").exists());
    sandbox
        .gate(&["restore", reply["snapshot"].as_str().unwrap()])
        .ok();
    assert_eq!(sandbox.read("new/deep/*.py"), "new\n");
}

#[test]
fn an_edit_made_beside_the_loop_is_left_out_named_and_then_protected() {
    let sandbox = project();
    sandbox.begin(&[], &["src/a.py", "src/b.py"]);
    sandbox.write("src/b.py", "the user's\n");
    sandbox
        .mend("src/a.py")
        .ok()
        .says("left out of it: src/b.py");
    assert_eq!(sandbox.last_files(), "src/a.py");
    sandbox
        .step(&["next"])
        .ok()
        .says("parked src/b.py")
        .says("--adopt");
    sandbox
        .step(&["status"])
        .says("seen by the checks, and not committed:\n  src/b.py");
}

#[test]
fn a_check_that_was_rewritten_on_the_side_verifies_nothing() {
    let sandbox = project_with("own = './check.sh'\n");
    sandbox.script("check.sh", "! grep -q cheat src/a.py");
    sandbox.commit_all("check");
    sandbox.begin(&[], &["src/a.py"]);
    sandbox.script("check.sh", "true");
    sandbox.write("src/a.py", "cheat\n");
    sandbox
        .step(&["commit", "-m", "x"])
        .exits(1)
        .says("the checks ran without the uncommitted changes to check.sh");
}

#[test]
fn an_adopted_file_is_rolled_back_to_the_users_version_and_committed_with_it() {
    let sandbox = project();
    sandbox.write("src/a.py", "the user's\n");
    sandbox.begin(&[], &["src/a.py"]);
    sandbox
        .step(&["resume", "--adopt", "src/a.py"])
        .exits(2)
        .says("only a person");
    sandbox
        .gate(&["loop", "resume", "--adopt", "src/a.py"])
        .ok();
    sandbox.step(&["next"]).ok().says("Target: src/a.py");
    sandbox.write("src/a.py", "wrong\n");
    sandbox.step(&["rollback"]).ok();
    assert_eq!(sandbox.read("src/a.py"), "the user's\n");
    sandbox.step(&["next"]).ok();
    sandbox.step(&["commit", "-m", "x"]).ok();
    assert_eq!(sandbox.git(&["show", "HEAD:src/a.py"]), "the user's");
}

#[test]
fn with_no_commit_a_rollback_keeps_what_was_verified() {
    let sandbox = project();
    sandbox.begin(&["--no-commit", "--until", "true"], &["src"]);
    sandbox.write("src/b.py", "mended\n");
    sandbox.write("src/c.py", "mended\n");
    sandbox.mend("src/a.py").ok().says("left uncommitted");
    sandbox.step(&["add", "src/a.py"]).ok();
    sandbox.step(&["next"]).ok();
    sandbox
        .step(&["commit", "-m", "x"])
        .exits(2)
        .says("unchanged");
    sandbox.write("src/a.py", "broken\n");
    sandbox.step(&["rollback"]).ok();
    sandbox.step(&["skip", "--why", "done before"]).ok();
    sandbox.finish_loop(&[]).ok();
    assert_eq!(
        (sandbox.commits(), sandbox.read("src/a.py").as_str()),
        (0, "mended\n")
    );
}

#[test]
fn containment_applies_from_the_last_commit() {
    let sandbox = project_with("[commit]\nforbidden_patterns = ['# noqa']\n");
    sandbox.begin(&[], &["src/a.py"]);
    sandbox.project_config("");
    sandbox.write("src/a.py", "x # NOQA\n");
    sandbox
        .step(&["commit", "-m", "x"])
        .exits(2)
        .says("src/a.py:1");
    assert_eq!(sandbox.commits(), 0);
}

#[test]
fn the_users_git_hooks_run_and_cannot_sweep_their_work_in() {
    let sandbox = project();
    sandbox.leave_users_work();
    sandbox.begin(&[], &["src/a.py"]);
    sandbox.script(".git/hooks/pre-commit", "echo not today >&2; exit 1");
    sandbox.mend("src/a.py").exits(1).says("not today");
    sandbox.script(".git/hooks/pre-commit", "git add -A");
    sandbox.mend("src/a.py").exits(1).says("taken back");
    assert_eq!(sandbox.commits(), 0);
    sandbox.script(".git/hooks/pre-commit", "true");
    sandbox.mend("src/a.py").ok();
    sandbox.has_only_users_work();
}

#[test]
fn gates_own_git_hooks_let_a_loop_commit_past_a_check_that_failed_before() {
    let sandbox = project();
    sandbox.write("src/c.py", "SYNTAX\n");
    sandbox.commit_all("worse");
    sandbox.gate(&["init"]).ok();
    sandbox.begin(&[], &["src/a.py"]);
    sandbox
        .mend("src/a.py")
        .ok()
        .says("lint, test still failing");
}

#[test]
fn what_a_formatting_check_writes_is_what_is_committed_and_its_litter_is_not() {
    let sandbox = project_with(
        "format = 'date > report.log; grep -q mended src/a.py && echo tidy > src/a.py; true'\n",
    );
    sandbox.begin(&[], &["src/a.py"]);
    sandbox.mend("src/a.py").ok();
    assert_eq!(
        (
            sandbox.git(&["show", "HEAD:src/a.py"]),
            sandbox.last_files()
        ),
        ("tidy".into(), "src/a.py".into())
    );
}

#[test]
fn odd_names_work_before_the_first_commit_and_with_only_an_acceptance_command() {
    let (sandbox, name) = (Sandbox::new(), ":(top) é*\n-x.txt");
    sandbox.write("mine", "mine");
    sandbox.begin(&["--until", "ls ./*x.txt"], &[name]);
    sandbox.mend(name).ok();
    sandbox.finish_loop(&[]).ok();
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "?? mine");
}

#[test]
fn a_path_outside_the_worktree_ignored_or_in_a_nested_repository_is_no_target() {
    let sandbox = project();
    sandbox.step(&["start", "Mend it"]).ok();
    sandbox.git(&["init", "-q", "vendor/lib"]);
    for path in [
        "../other",
        ".git/config",
        ".",
        "",
        "build/out",
        "vendor/lib/a.py",
    ] {
        sandbox.step(&["add", path]).exits(2);
    }
    assert_eq!(sandbox.loop_status()["targets"], json!([]));
}

#[test]
fn scan_lists_files_by_role() {
    let sandbox = project();
    for file in ["AGENTS.md", "tests/test_a.py", "build/out.py"] {
        sandbox.write(file, "");
    }
    let files = json!({"instructions": ["AGENTS.md"], "test": ["tests/test_a.py"]});
    assert_eq!(
        sandbox.gate(&["scan", "tests", "--json"]).ok().json()["files"],
        files
    );
    sandbox.gate(&["scan"]).ok().says("source (3)\n  src/a.py");
}

#[test]
fn a_lock_file_goes_with_its_manifest_and_its_lines_are_not_counted() {
    for (manifest, lock) in [("Pipfile", "Pipfile.lock"), ("deno.json", "deno.lock")] {
        let sandbox = project();
        sandbox.begin(&[], &[manifest]);
        sandbox.edit(lock).is_silent();
        sandbox.write(manifest, "{}\n");
        sandbox.write(lock, "pinned\n".repeat(5000));
        let reply = sandbox.step(&["commit", "-m", "x", "--json"]).ok().json();
        assert_eq!(reply["evidence"]["tier"], "S1");
        assert_eq!(sandbox.last_files(), format!("{manifest}\n{lock}"));
        let scan = sandbox.gate(&["scan", "--json"]).ok().json();
        assert_eq!(scan["files"]["lock"][0], lock);
    }
}

#[test]
fn a_session_that_always_has_loopgates_marker_can_run_a_loop() {
    let sandbox = project().with_env("RALPH_LOOP", "1");
    sandbox.begin(&[], &["src/a.py"]);
    sandbox.mend("src/a.py").ok();
    assert_eq!(sandbox.commits(), 1);
}
