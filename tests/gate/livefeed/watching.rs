//! What makes the daemon run checks, and what ends them.

use std::fs;

use serde_json::json;

use super::{LINT, daemon, fails_in, feed_when, passes, project, runs, save, spawn_daemon};
use crate::sandbox::{GATE, Sandbox, eventually, run};

/// Hangs while `src/a.c` says `slow`, and leaves its child's id in `~/pid`.
const SLOW: &str = "if grep -q slow src/a.c; then sleep 600 & echo $! > ~/pid; wait; fi";

fn slow_child(sandbox: &Sandbox) -> String {
    eventually("the check", || {
        Some(
            fs::read_to_string(sandbox.path("~/pid"))
                .ok()?
                .strip_suffix('\n')?
                .to_owned(),
        )
    })
}

fn ends(sandbox: &Sandbox, pid: &str) {
    let is_zombie =
        || fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z "));
    eventually("the child's end", || {
        (is_zombie() || !signal(sandbox, "0", pid)).then_some(())
    });
}

fn signal(sandbox: &Sandbox, name: &str, pid: &str) -> bool {
    run(
        sandbox
            .command("sh")
            .args(["-c", r#"kill -s "$0" "$1""#, name, pid]),
        "",
    )
    .code
        == 0
}

#[test]
fn folders_are_followed_as_they_come_move_and_go() {
    let sandbox = project(LINT);
    let _daemon = daemon(&sandbox);
    sandbox.write("new/deep/b.c", "bad\n");
    fails_in(&sandbox, "new/deep/b.c");
    fs::rename(sandbox.path("new"), sandbox.path("moved")).unwrap();
    fails_in(&sandbox, "moved/deep/b.c");
    sandbox.write("moved/deep/b.c", "good\n");
    passes(&sandbox);
    fs::remove_dir_all(sandbox.path("moved")).unwrap();
    sandbox.write("moved/deep/c.c", "bad\n");
    fails_in(&sandbox, "moved/deep/c.c");
    fs::rename(sandbox.path("moved"), sandbox.path("~/away")).unwrap();
    passes(&sandbox);
}

#[test]
fn ignored_files_start_no_run_until_they_are_not_ignored() {
    let sandbox = project(LINT);
    sandbox.write("build/deep/old.c", "");
    save(&sandbox, "src/a.c", "bad\n");
    let _daemon = daemon(&sandbox);
    for ignored in [
        "build/deep/old.c",
        "build/new/b.o",
        "src/debug.log",
        ".git/scratch",
    ] {
        sandbox.write(ignored, "noise");
    }
    // A failing check has no receipt, so a run for the noise would be counted. This leaves it time to start.
    sandbox.gate(&["livefeed"]).ok();
    std::thread::sleep(std::time::Duration::from_millis(200));
    assert_eq!(runs(&sandbox), 1);

    save(&sandbox, "src/a.c", "good\n");
    save(&sandbox, ".gitignore", "*.log\n");
    sandbox.gate(&["livefeed", "--wait"]).ok();
    sandbox.write("build/deep/old.c", "bad\n");
    fails_in(&sandbox, "build/deep/old.c");
}

#[test]
fn a_tracked_file_in_an_ignored_folder_is_watched() {
    let sandbox = project(LINT);
    sandbox.write("build/kept.c", "good\n");
    sandbox.git(&["add", "-f", "build/kept.c"]);
    let _daemon = daemon(&sandbox);
    sandbox.write("build/kept.c", "bad\n");
    fails_in(&sandbox, "build/kept.c");
}

#[test]
fn only_the_affected_checks_run_again_and_the_others_keep_their_errors() {
    let sandbox = project("true");
    let checks = format!("[checks.preflight]\nc = {{ run = '''{LINT}''', paths = ['*.c'] }}\n");
    sandbox.project_config(&format!(
        "{checks}docs = {{ run = '! grep -s . README', paths = ['README'] }}"
    ));
    save(&sandbox, "src/a.c", "bad\n");
    let _daemon = daemon(&sandbox);
    save(&sandbox, "README", "typo\n");
    let feed = feed_when(&sandbox, |feed| feed["stats"]["totalErrors"] == 2);
    assert_eq!(
        (&feed["errors"][0]["file"], runs(&sandbox)),
        (&json!("src/a.c"), 1)
    );
    sandbox.project_config("[checks.preflight]\nother = 'true'");
    passes(&sandbox);
}

#[test]
fn a_change_cancels_the_run_that_it_overtakes() {
    let sandbox = project(&format!("{SLOW}; {LINT}"));
    let _daemon = daemon(&sandbox);
    save(&sandbox, "src/a.c", "slow\n");
    let child = slow_child(&sandbox);
    let feed = sandbox
        .gate(&["livefeed", "--json", "--wait", "--timeout", "50ms"])
        .exits(1)
        .json();
    assert_eq!(
        json!([feed["stale"], feed["canCommit"]]),
        json!([true, false])
    );
    save(&sandbox, "src/a.c", "bad\n");
    fails_in(&sandbox, "src/a.c");
    ends(&sandbox, &child);
}

#[test]
fn a_check_that_writes_into_the_tree_settles_and_edits_still_count() {
    for (writing, outputs) in [
        ("echo >> out.txt", json!(["out.txt"])),
        ("echo >> src/stamp", json!(["src/stamp"])),
        ("touch src/a.c", json!([])),
        (
            "mkdir -p cache; echo >> cache/data; echo '*' > cache/.gitignore",
            json!([]),
        ),
        ("rm $(mktemp scratch.XXXXXX)", json!([])),
    ] {
        let sandbox = project(&format!("{writing}; {LINT}"));
        sandbox.write("src/stamp", "");
        sandbox.commit_all("Track a generated file");
        let _daemon = daemon(&sandbox);
        let feed = sandbox.gate(&["livefeed", "--wait", "--json"]).ok().json();
        assert_eq!(feed["checkOutputs"], outputs, "{writing}");
        save(&sandbox, "src/a.c", "bad\n");
        fails_in(&sandbox, "src/a.c");
        assert!(runs(&sandbox) <= 9, "{writing}");
    }
}

#[test]
fn no_child_outlives_the_daemon_however_it_ends() {
    for (name, code) in [("TERM", Some(0)), ("KILL", None)] {
        let sandbox = project(SLOW);
        save(&sandbox, "src/a.c", "slow\n");
        let mut daemon = spawn_daemon(&sandbox);
        let child = slow_child(&sandbox);
        signal(&sandbox, name, &daemon.0.id().to_string());
        let ended = daemon.0.wait().unwrap().code();
        // Where the tests run with a signal ignored, the daemon sets no handler and has no exit code.
        assert!(ended == code || ended.is_none(), "{ended:?}");
        ends(&sandbox, &child);
    }
}

#[test]
fn each_worktree_has_one_daemon_which_ends_with_it() {
    let sandbox = project(LINT);
    let _first = daemon(&sandbox);
    sandbox.gate(&["daemon"]).exits(1).says("already running");
    sandbox.git(&["worktree", "add", "-q", "../linked"]);
    let linked = sandbox.path("~/linked");
    let mut second = crate::log::Running(crate::sandbox::start(
        sandbox.command(GATE).current_dir(&linked).arg("daemon"),
    ));
    eventually("its feed", || {
        linked.join(super::FEED).exists().then_some(())
    });
    sandbox.git(&["worktree", "remove", "--force", "../linked"]);
    assert!(eventually("its end", || second.0.try_wait().unwrap()).success());
    assert!(!linked.exists());
}

#[test]
fn a_tracked_file_stays_watched_when_a_new_rule_ignores_it() {
    let sandbox = project(LINT);
    let _daemon = daemon(&sandbox);
    save(&sandbox, ".gitignore", "*.c\n");
    sandbox.gate(&["livefeed", "--wait"]).ok();
    save(&sandbox, "src/a.c", "bad\n");
    fails_in(&sandbox, "src/a.c");
}

#[test]
fn a_save_reaches_the_feed_without_a_scan_of_the_tree() {
    let sandbox = project(LINT);
    let trace = sandbox.write("~/trace", "");
    let sandbox = sandbox.with_env("GIT_TRACE", trace.to_str().unwrap());
    save(&sandbox, "src/a.c", "bad\n");
    let _daemon = daemon(&sandbox);
    sandbox.write("~/trace", "");
    save(&sandbox, "src/b.c", "bad\n");
    feed_when(&sandbox, |feed| feed["stats"]["totalErrors"] == 2);
    let trace = sandbox.read("~/trace");
    let listings: Vec<_> = trace
        .lines()
        .filter(|line| line.contains("ls-files") || line.contains("diff-files"))
        .collect();
    assert!(
        !listings.is_empty() && listings.iter().all(|line| line.ends_with("-- src/b.c")),
        "{trace}"
    );
}

#[test]
fn what_the_daemon_pieces_together_is_what_a_scan_finds() {
    let sandbox = project("false");
    let _daemon = daemon(&sandbox);
    let mut random = fastrand::Rng::with_seed(8);
    for step in 0..20 {
        let file = [
            "src/a.c",
            "src/*.c",
            "new/deep/é",
            "-x",
            "src/.gitignore",
            "build/out",
        ][random.usize(..6)];
        match random.u8(..4) {
            0 => drop(std::fs::remove_file(sandbox.path(file))),
            1 => drop(sandbox.script(file, "true")),
            _ => drop(sandbox.write(file, format!("*.c\n{step}\n"))),
        }
        eventually("the digests to agree", || {
            (sandbox.gate(&["livefeed", "--json"]).json()["stale"] == false).then_some(())
        });
    }
}

#[test]
fn a_write_that_raised_no_event_leaves_no_receipt_for_the_content_before_it() {
    let sandbox = project(LINT);
    save(&sandbox, "src/a.c", "bad\n");
    std::fs::hard_link(sandbox.path("src/a.c"), sandbox.path("~/unwatched")).unwrap();
    let daemon = daemon(&sandbox);
    sandbox.write("~/unwatched", "good\n");
    save(&sandbox, "src/b.c", "good\n");
    eventually("the daemon to find the write", || {
        (sandbox.gate(&["livefeed", "--json"]).json()["canCommit"] == true).then_some(())
    });
    drop(daemon);
    sandbox.write("~/unwatched", "bad\n");
    sandbox.gate(&["preflight"]).exits(1);
}
