//! What the feed says, and what a reader adds to it.

use std::path::Path;

use serde_json::json;

use super::{FEED, LINT, daemon, fails_in, passes, project, runs, save};
use crate::sandbox::Sandbox;

#[test]
fn a_real_compilers_error_is_at_its_file_and_line() {
    let rustc = Path::new(env!("CARGO")).with_file_name("rustc");
    let sandbox = project(&format!(
        "'{}' --emit=metadata --out-dir build src/main.rs",
        rustc.display()
    ));
    sandbox.write("src/main.rs", "fn main() {\n    let _: u8 = \"text\";\n}\n");
    sandbox
        .gate(&["daemon", "--once"])
        .exits(1)
        .says("[lint] src/main.rs:2:17: E0308 mismatched types");
    let feed = fails_in(&sandbox, "src/main.rs");
    let error = &feed["errors"][0];
    assert_eq!(
        json!([error["source"], error["line"], error["col"], error["code"]]),
        json!(["lint", 2, 17, "E0308"])
    );
    assert_eq!(
        json!([feed["canCommit"], feed["verificationToken"]]),
        json!([false, null])
    );
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "?? src/main.rs");
}

#[test]
fn whatever_keeps_a_check_from_passing_reads_as_failing() {
    for (config, cause) in [
        (
            "[checks.preflight]\nlint = 'no-such-linter .'",
            "`no-such-linter` was not found",
        ),
        ("[checks.preflight]\nlint = 'false'", "exited with code 1"),
        ("[checks.preflight]\nlint = ", "config.toml:2"),
        ("[checks.full]\ntest = 'true'", "there is nothing to run"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.project_config(config);
        let feed = sandbox
            .gate(&["daemon", "--once", "--json"])
            .exits(1)
            .says(cause)
            .json();
        assert_eq!(
            json!([feed["status"], feed["canCommit"], feed["stale"]]),
            json!(["failing", false, false])
        );
    }
}

#[test]
fn a_check_that_does_not_block_is_listed_beside_a_pass() {
    let sandbox = Sandbox::new();
    sandbox.project_config(
        "[checks.preflight]\na = 'echo error'\nb = { run = 'false', blocking = false }",
    );
    let feed = sandbox.gate(&["daemon", "--once", "--json"]).ok().json();
    assert_eq!(
        json!([feed["status"], feed["stats"]]),
        json!(["passing", {"totalErrors": 1, "runtimes": ["a", "b"]}])
    );
}

#[test]
fn a_reader_says_when_the_feed_is_stale_and_when_no_daemon_runs() {
    let sandbox = project(LINT);
    let read = |code| {
        let feed = sandbox.gate(&["livefeed", "--json"]).exits(code).json();
        json!([
            feed["status"],
            feed["canCommit"],
            feed["stale"],
            feed["daemonRunning"]
        ])
    };
    assert_eq!(read(1), json!(["failing", false, true, false]));
    let running = daemon(&sandbox);
    assert_eq!(read(0), json!(["passing", true, false, true]));
    drop(running);
    assert_eq!(read(0), json!(["passing", true, false, false]));
    save(&sandbox, "src/a.c", "bad\n");
    assert_eq!(read(0), json!(["passing", false, true, false]));
    sandbox
        .gate(&["livefeed", "--wait"])
        .exits(1)
        .says("(stale)")
        .says("No daemon is running");
}

#[test]
fn waiting_gives_the_result_for_the_edit_just_made() {
    let sandbox = project(LINT);
    let _daemon = daemon(&sandbox);
    for round in 0..3 {
        sandbox.write("src/a.c", format!("bad {round}\n"));
        sandbox
            .gate(&["livefeed", "--wait"])
            .exits(1)
            .says(&format!("src/a.c:1: bad {round}"));
        sandbox.write("src/a.c", format!("good {round}\n"));
        sandbox.gate(&["daemon", "--once"]).ok();
    }
}

#[test]
fn waiting_brings_back_a_feed_that_was_cleaned_away() {
    let sandbox = project(LINT);
    let _daemon = daemon(&sandbox);
    sandbox.git(&["clean", "-fdxq"]);
    sandbox.gate(&["livefeed", "--wait"]).ok();
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_pass_spares_the_next_preflight_and_covers_no_later_edit() {
    let sandbox = project(LINT);
    let running = daemon(&sandbox);
    passes(&sandbox);
    drop(running);
    sandbox.gate(&["preflight"]).ok();
    assert_eq!(runs(&sandbox), 1);
    sandbox.write("src/a.c", "bad\n");
    sandbox.gate(&["preflight"]).exits(1);
}

#[test]
fn a_damaged_feed_is_named_and_replaced_and_a_newer_one_is_kept() {
    let sandbox = project(LINT);
    sandbox.write(FEED, "{\"vers");
    sandbox
        .gate(&["livefeed"])
        .exits(1)
        .says("livefeed.json is damaged");
    sandbox.gate(&["daemon", "--once"]).ok();
    sandbox.write(FEED, "{\"version\": 2}");
    sandbox
        .gate(&["daemon", "--once"])
        .exits(1)
        .says("newer gate");
    assert_eq!(sandbox.read(FEED), "{\"version\": 2}");
}

#[test]
fn a_result_does_not_outlast_an_install() {
    let sandbox = project("test -e node_modules/.package-lock.json");
    sandbox.write(".gitignore", "node_modules\n");
    let _daemon = daemon(&sandbox);
    sandbox.gate(&["livefeed", "--wait"]).exits(1);
    let installed = sandbox.write("node_modules/.package-lock.json", "");
    sandbox.gate(&["livefeed", "--wait"]).ok();
    std::fs::remove_file(installed).unwrap();
    sandbox.gate(&["livefeed", "--wait"]).exits(1);
}

#[test]
fn a_missing_tool_is_tried_again_once_it_is_installed() {
    let sandbox = project("new-linter");
    let search_path = format!("{}:/usr/bin:/bin", sandbox.path("~/bin").display());
    let sandbox = sandbox.with_env("PATH", &search_path);
    let _daemon = daemon(&sandbox);
    sandbox
        .gate(&["livefeed", "--wait"])
        .exits(1)
        .says("not found");
    sandbox.script("~/bin/new-linter", "true");
    sandbox.gate(&["livefeed", "--wait"]).ok();
}
