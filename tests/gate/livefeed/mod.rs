//! `gate daemon` and `gate livefeed`.

mod news;
mod results;
mod watching;

use std::fs;
use std::process::Stdio;

use serde_json::Value;

use crate::log::Running;
use crate::sandbox::{GATE, Sandbox, eventually};

const FEED: &str = ".gate/run/livefeed.json";

/// Counts its runs, and fails with an error for each line of a `.c` file that says `bad`.
const LINT: &str =
    r#"echo >> ~/runs; ! grep -rn --include='*.c' bad . | sed 's/:bad/: error: bad/' | grep ."#;

/// A committed project whose one check is this shell line.
fn project(check: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.project_config(&format!("[checks.preflight]\nlint = '''{check}'''\n"));
    sandbox.write("src/a.c", "good\n");
    sandbox.write(".gitignore", "/build/\n*.log\n");
    sandbox.write("~/runs", "");
    sandbox.commit_all("Start");
    sandbox
}

fn spawn_daemon(sandbox: &Sandbox) -> Running {
    Running(
        sandbox
            .command(GATE)
            .arg("daemon")
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap(),
    )
}

/// A daemon that has its first result.
fn daemon(sandbox: &Sandbox) -> Running {
    let daemon = spawn_daemon(sandbox);
    feed_when(sandbox, |_| true);
    daemon
}

/// Waits on the file itself, since `gate livefeed --wait` would wake a daemon that has missed a change.
#[track_caller]
fn feed_when(sandbox: &Sandbox, holds: impl Fn(&Value) -> bool) -> Value {
    eventually("the feed", || {
        let feed: Value = serde_json::from_slice(&fs::read(sandbox.path(FEED)).ok()?).unwrap();
        (feed["stale"] == false && holds(&feed)).then_some(feed)
    })
}

#[track_caller]
fn fails_in(sandbox: &Sandbox, file: &str) -> Value {
    feed_when(sandbox, |feed| {
        feed["status"] == "failing" && feed["errors"][0]["file"] == file
    })
}

#[track_caller]
fn passes(sandbox: &Sandbox) -> Value {
    feed_when(sandbox, |feed| feed["status"] == "passing")
}

fn runs(sandbox: &Sandbox) -> usize {
    sandbox.read("~/runs").lines().count()
}

/// Saves in one step, as editors do, so that no check sees half of it.
fn save(sandbox: &Sandbox, file: &str, content: &str) {
    fs::rename(sandbox.write("~/saving", content), sandbox.path(file)).unwrap();
}
