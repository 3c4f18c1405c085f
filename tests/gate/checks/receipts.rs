use std::fs;

use super::with_config;
use crate::sandbox::Sandbox;

/// Its one check counts its runs, and then does whatever `~/during` says.
fn counting() -> Sandbox {
    let sandbox = with_config("[checks.preflight]\ncount = 'echo >> ~/runs; . ~/during'");
    sandbox.write("~/during", "");
    sandbox.write("~/runs", "");
    sandbox.write("a.txt", "one");
    sandbox.write(".gitignore", "ignored\n");
    sandbox
}

fn reruns(sandbox: &Sandbox) -> bool {
    let before = sandbox.read("~/runs");
    sandbox.gate(&["check"]).ok();
    sandbox.read("~/runs") != before
}

#[test]
fn the_same_content_is_checked_once_whether_untracked_staged_or_committed() {
    let sandbox = counting();
    sandbox.write("odd \"name\"\né\\.txt", "x");
    sandbox.script("tool", "true");
    std::os::unix::fs::symlink("nowhere", sandbox.path("link")).unwrap();
    assert!(reruns(&sandbox));
    sandbox.git(&["add", "-A"]);
    assert!(!reruns(&sandbox));
    sandbox.commit_all("Start");
    sandbox.write("ignored", "x");
    sandbox.write("a.txt", "one");
    assert!(!reruns(&sandbox));
    sandbox.gate(&["check", "--fresh"]).ok();
    assert_eq!(sandbox.read("~/runs"), "\n\n");
}

#[test]
fn every_kind_of_change_is_checked_again() {
    let sandbox = counting();
    sandbox.commit_all("Start");
    assert!(reruns(&sandbox));
    for change in [
        "printf two > a.txt",
        "touch new",
        "mv new renamed",
        "chmod +x a.txt",
        "git commit -qam x && git update-index --assume-unchanged a.txt && printf six > a.txt",
        "rm a.txt",
        "git init -q inner && touch inner/file",
        "echo x > inner/file",
    ] {
        crate::sandbox::run(sandbox.command("sh").args(["-c", change]), "").ok();
        assert!(reruns(&sandbox), "{change}");
        assert!(!reruns(&sandbox), "{change}");
    }
}

#[test]
fn a_receipt_is_for_one_definition() {
    let sandbox = with_config("[checks.full]\ntest = 'true'");
    sandbox.write(".gitignore", ".gate\n");
    sandbox.gate(&["check"]).ok();
    sandbox.project_config("[checks.full]\ntest = 'false'");
    sandbox.gate(&["check"]).exits(1);
}

#[test]
fn content_that_changed_during_the_check_is_not_covered_even_if_it_was_put_back() {
    for during in [
        "printf two > a.txt",
        "printf two > a.txt; sleep 0.1; printf one > a.txt",
    ] {
        let sandbox = counting();
        sandbox.write("~/during", during);
        assert!(reruns(&sandbox));
        sandbox.write("~/during", "");
        assert!(reruns(&sandbox), "{during}");
    }
}

#[test]
fn a_check_that_adds_or_removes_a_file_leaves_no_receipt_unless_git_ignores_the_file() {
    for (during, is_covered) in [
        ("touch a/b/new", false),
        ("rm a/b/old", false),
        ("touch a/b/ignored", true),
    ] {
        let sandbox = counting();
        sandbox.write("a/b/old", "");
        sandbox.write("~/during", during);
        assert_eq!(
            sandbox
                .gate(&["check"])
                .ok()
                .stderr
                .contains("changed during the checks"),
            !is_covered
        );
        sandbox.write("~/during", "");
        sandbox.write("a/b/old", "");
        let _ = fs::remove_file(sandbox.path("a/b/new"));
        assert_eq!(reruns(&sandbox), !is_covered, "{during}");
    }
}

#[test]
fn a_failure_leaves_no_receipt_and_cancels_an_earlier_one() {
    let sandbox = counting();
    assert!(reruns(&sandbox));
    sandbox.write("~/during", "false");
    sandbox.gate(&["check", "--fresh"]).exits(1);
    sandbox.gate(&["check"]).exits(1);
}

#[test]
fn damaged_or_newer_receipts_cover_nothing() {
    let sandbox = counting();
    for text in ["", "{\"version\":1,\"pas", "{\"version\":99}"] {
        assert!(reruns(&sandbox));
        fs::write(sandbox.path(".git/gate/receipts.json"), text).unwrap();
    }
    assert!(reruns(&sandbox));
    assert_eq!(sandbox.read(".git/gate/receipts.json"), "{\"version\":99}");
}

#[test]
fn new_dependencies_or_local_settings_are_checked_again() {
    let sandbox = counting();
    sandbox.write(".gitignore", "node_modules\n.venv\nenv\n.env\n");
    assert!(reruns(&sandbox));
    for file in [
        "node_modules/.package-lock.json",
        ".venv/lib/python3.12/site-packages/a.py",
        "env/lib/python3.12/site-packages/a.py",
        ".env",
    ] {
        sandbox.write(file, "");
        assert!(reruns(&sandbox), "{file}");
        assert!(!reruns(&sandbox), "{file}");
    }
}

#[test]
fn a_pass_under_other_tool_options_or_another_tool_does_not_count() {
    let sandbox = with_config("[checks.full]\ntest = 'runner'");
    sandbox.script("~/old/runner", r#"[ "$PYTEST_ADDOPTS" = "-k nothing" ]"#);
    sandbox.script("~/new/runner", "true");
    for (setting, code) in [
        ("PATH=~/old:$PATH PYTEST_ADDOPTS='-k nothing'", 0),
        ("PATH=~/old:$PATH", 1),
        ("PATH=~/new:$PATH", 0),
        ("PATH=~/old:$PATH", 1),
    ] {
        let line = format!("{setting} gate check");
        crate::sandbox::run(sandbox.command("sh").args(["-c", &line]), "").exits(code);
    }
}
