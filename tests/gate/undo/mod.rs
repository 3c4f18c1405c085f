//! What a discard puts at risk, and getting it back. Each discard is put to the hook and then run in the sandbox.

mod agent;
mod attribution;
mod calls;
mod faults;
mod files;
mod history;
mod keeping;
mod losses;
mod measuring;
mod observing;
mod refusing;
mod storage;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::sandbox::{Sandbox, run};

/// A repository with one commit.
fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".gitignore",
        ".env\n*.log\nnotes.txt\ntarget/\nnode_modules/\ndist/\ndata/\n",
    );
    for file in ["README.md", "src/a.rs", "src/b.rs", "docs/guide.md"] {
        sandbox.write(file, format!("{file}\n"));
    }
    sandbox.commit_all("start");
    sandbox
}

fn sh(sandbox: &Sandbox, line: &str) {
    run(sandbox.command("sh").args(["-ec", line]), "").ok();
}

/// Asserts that the command is stopped, gets it approved if need be, and gives the reason.
#[track_caller]
fn admit(sandbox: &Sandbox, command: &str) -> String {
    let answer = sandbox.bash(command);
    assert_ne!(answer.decision(), "allow", "{command}");
    if answer.decision() == "deny" {
        sandbox.gate(&["approve", &answer.approval_id()]).ok();
        assert_eq!(sandbox.bash(command).decision(), "allow", "{command}");
    }
    answer.reason().to_owned()
}

#[track_caller]
fn discard(sandbox: &Sandbox, command: &str) -> String {
    let reason = admit(sandbox, command);
    sh(sandbox, command);
    reason
}

fn snapshots(sandbox: &Sandbox) -> Vec<Value> {
    serde_json::from_value(sandbox.gate(&["snapshots", "--json"]).ok().json()).unwrap()
}

fn newest_id(sandbox: &Sandbox) -> String {
    snapshots(sandbox)[0]["id"].as_str().unwrap().to_owned()
}

/// Every file's mode and bytes, the index, the status, the branches and the stash.
#[derive(Debug, PartialEq)]
struct Picture {
    files: BTreeMap<PathBuf, String>,
    git: Vec<String>,
}

fn picture(sandbox: &Sandbox) -> Picture {
    let questions: [&[&str]; 4] = [
        &["ls-files", "--stage"],
        &["status", "--porcelain=v2", "--branch"],
        &["for-each-ref", "refs/heads"],
        &["stash", "list", "--format=%H %gs"],
    ];
    Picture {
        files: files_below(&sandbox.repo),
        git: questions.map(|args| sandbox.git(args)).into(),
    }
}

fn files_below(folder: &Path) -> BTreeMap<PathBuf, String> {
    let mut files = BTreeMap::new();
    for path in fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| !path.ends_with(".git"))
    {
        let metadata = path.symlink_metadata().unwrap();
        if metadata.is_dir() {
            files.extend(files_below(&path));
        } else if let Ok(target) = path.read_link() {
            files.insert(path, format!("-> {target:?}"));
        } else {
            let content = format!(
                "{:?} {}",
                metadata.permissions(),
                fs::read(&path).unwrap().escape_ascii()
            );
            files.insert(path, content);
        }
    }
    files
}

/// Asserts that saving changes nothing, that the command does, and that a restore undoes it.
#[track_caller]
fn round_trip(sandbox: &Sandbox, command: &str) {
    let before = picture(sandbox);
    admit(sandbox, command);
    assert_eq!(picture(sandbox), before, "saving before {command}");
    sh(sandbox, command);
    assert_ne!(picture(sandbox), before, "{command} discarded nothing");
    sandbox.gate(&["restore"]).ok().says("Restored");
    assert_eq!(picture(sandbox), before, "restoring after {command}");
    sandbox.gate(&["restore"]).ok().says("Nothing to restore");
}
