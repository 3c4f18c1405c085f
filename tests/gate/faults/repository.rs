//! The same faults, on what gate keeps in a repository: for its git hooks, a loop and the livefeed.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use serde_json::json;

use super::{DAMAGES, files_in};
use crate::sandbox::{Answer, GATE, Ran, Sandbox, finish, run, start};

const CONFIG: &str =
    "[files]\nforbidden = ['locked']\n[checks.preflight]\nlint = '! grep -sn BROKEN code'\n";

/// A repository with gate's git hooks, a receipt, a feed, and a running loop whose target is `code`.
fn looping() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".git/config",
        sandbox.read(".git/config") + &sandbox.read("~/.gitconfig"),
    );
    sandbox.project_config(CONFIG);
    sandbox.write("code", "sound\n");
    sandbox.gate(&["init"]).ok();
    sandbox.commit_all("Start");
    for step in [
        &["start", "Mend it"][..],
        &["add", "code"],
        &["next"],
        &["note", "A fact"],
    ] {
        sandbox.as_agent(GATE, &[&["loop"], step].concat()).ok();
    }
    sandbox.gate(&["daemon", "--once"]).ok();
    sandbox.hook(&sandbox.event(
        "UserPromptExpansion",
        json!({"command_name": "gate:loopgoal", "command_args": ""}),
    ));
    sandbox
        .as_agent(
            "sh",
            &[
                "-c",
                "echo more >> code && git add code && .git/hooks/pre-commit",
            ],
        )
        .ok();
    sandbox
}

impl Sandbox {
    fn stored_in_repo(&self) -> Vec<PathBuf> {
        [".git/gate", ".gate/run"]
            .iter()
            .flat_map(|folder| files_in(&self.path(folder)))
            .collect()
    }

    /// Runs a shell script as an agent, after the shell text `fault`.
    fn agent_after(&self, fault: &str, script: &str) -> Ran {
        self.as_agent("sh", &["-ec", &format!("{fault}\n{script}")])
    }

    #[track_caller]
    fn still_gates_after(&self, fault: &str) {
        let hook = |payload: serde_json::Value| {
            Answer::of(run(
                self.command("sh")
                    .args(["-ec", &format!("{fault}\ngate hook")]),
                payload.to_string(),
            ))
        };
        let write = |file| json!({"file_path": self.path(file), "content": ""});
        hook(self.call("Write", write("locked"))).is("deny", "forbidden");
        assert_eq!(hook(self.call("Write", write("code"))).decision(), "allow");
        let edited = self.event(
            "PostToolUse",
            json!({"tool_name": "Write", "tool_input": write("code")}),
        );
        assert_eq!(hook(edited).decision(), "allow");

        self.agent_after(fault, "echo BROKEN > code; git commit -qam Break")
            .exits(1)
            .says("lint");
        let smuggle = "echo $$ > code; echo x > locked; git add .; git commit -qnm Smuggle";
        self.agent_after(fault, smuggle).exits(1).says("forbidden");
        self.agent_after(fault, "git commit -qm Work").ok();
        assert_eq!(self.git(&["show", "--format=", "--name-only"]), "code");
        self.agent_after(
            fault,
            "unset CLAUDECODE CLAUDE_CODE_SESSION_ID; git add locked; git commit -qm Mine",
        )
        .ok();
    }
}

#[test]
fn empty_truncated_and_newer_state_blocks_no_work_and_lets_none_slip() {
    for damage in DAMAGES {
        let sandbox = looping();
        let damaged = |file: PathBuf| (damage(&fs::read_to_string(&file).unwrap()), file);
        let stored: Vec<_> = sandbox.stored_in_repo().into_iter().map(damaged).collect();
        stored
            .iter()
            .filter(|(_, file)| !file.ends_with(".gitignore"))
            .for_each(|(text, file)| {
                fs::write(file, text).unwrap();
            });
        let stop = sandbox.hook(&sandbox.event("Stop", json!({})));
        assert!(
            stop.is("allow", "").0["systemMessage"]
                .as_str()
                .unwrap()
                .contains("cannot hold the loop")
        );
        sandbox.hook(&sandbox.event(
            "UserPromptSubmit",
            json!({"prompt": "/loopgoal Another goal"}),
        ));
        sandbox.as_agent(
            "sh",
            &[
                "-c",
                ".git/hooks/pre-commit; gate daemon --once; gate loop note Later",
            ],
        );
        sandbox.gate(&["check"]).ok();
        sandbox.gate(&["status"]).ok();
        for (text, file) in stored.iter().filter(|(text, _)| text.contains(":999")) {
            assert_eq!(
                &fs::read_to_string(file).unwrap(),
                text,
                "{} was overwritten",
                file.display()
            );
        }
        sandbox.still_gates_after("");
    }
}

#[test]
fn locks_that_are_never_freed_hang_nothing() {
    let sandbox = looping();
    let mut locks = sandbox.stored_in_repo();
    locks.retain(|file| file.extension() == Some(OsStr::new("lock")));
    let held: Vec<File> = locks.iter().map(|file| File::open(file).unwrap()).collect();
    held.iter().for_each(|file| file.lock().unwrap());
    sandbox
        .hook(&sandbox.event("Stop", json!({})))
        .is("allow", "");
    sandbox
        .as_agent(GATE, &["loop", "next"])
        .exits(2)
        .says("still running");
    sandbox.still_gates_after("");
}

#[test]
fn a_state_folder_that_cannot_be_made_stops_only_loops() {
    let sandbox = looping();
    fs::remove_dir_all(sandbox.path(".git/gate")).unwrap();
    sandbox.write(".git/gate", "");
    sandbox.still_gates_after("");
    sandbox
        .gate(&["loop", "start", "Again"])
        .exits(1)
        .says(".git/gate");
}

#[test]
#[ignore = "needs unshare and mount"]
fn a_full_disk_changes_no_verdict_on_a_commit() {
    let sandbox = looping();
    let fill =
        "mount -t tmpfs -o size=4k none .git/gate; ! cat /dev/zero 2>/dev/null > .git/gate/filler";
    let commit = |text| {
        let script = format!("{fill}; echo {text} > code; git commit -qam Change");
        sandbox.as_agent("unshare", &["-rm", "sh", "-ec", &script])
    };
    commit("BROKEN").exits(1).says("lint");
    commit("mended").ok();
}

#[test]
fn no_home_and_a_path_that_is_not_utf8_stop_neither_a_commit_nor_a_loop() {
    let mut sandbox = looping();
    let odd = sandbox.home.join(OsStr::from_bytes(b"caf\xe9"));
    fs::rename(&sandbox.repo, &odd).unwrap();
    std::os::unix::fs::symlink(&odd, &sandbox.repo).unwrap();
    sandbox
        .hook(&sandbox.event("Stop", json!({})))
        .is("block", "not finished");
    sandbox.hook(&sandbox.event(
        "UserPromptExpansion",
        json!({"command_name": "gate:loopgoal", "command_args": ""}),
    ));
    let steps =
        "gate daemon --once --json; gate check --fresh --json; gate loop commit -m Mend --json";
    sandbox.agent_after("unset HOME", steps).ok();
    sandbox.gate(&["loop", "stop"]).ok();
    sandbox.still_gates_after("unset HOME");
    sandbox.repo = odd;
    for verb in [
        "info",
        "status",
        "init",
        "scan",
        "snapshots",
        "livefeed",
        "log",
        "report",
    ] {
        sandbox.gate(&[verb, "--json"]).ok().json();
    }
    sandbox.user_config("[agents.toucher]\ncommand = ['touch', 'touched']");
    let run = sandbox
        .gate(&["run", "toucher", "1", "--goal", "Touch", "--json"])
        .json();
    assert_eq!(
        run["targets"][0]["evidence"]["files"],
        json!(["touched"]),
        "{run}"
    );
}

#[test]
fn damaged_notes_start_afresh() {
    let sandbox = looping();
    sandbox.write(".git/gate/notes.json", "{\"ver");
    sandbox
        .as_agent(GATE, &["loop", "note", "Prices are in cents"])
        .ok();
    sandbox
        .as_agent(GATE, &["loop", "next"])
        .ok()
        .says("Prices are in cents");
}

#[test]
fn a_closed_output_loses_no_commit() {
    let sandbox = looping();
    for args in [
        &["check", "--fresh"][..],
        &["daemon", "--once"],
        &["loop", "commit", "-m", "Mend it"],
    ] {
        let mut child = start(sandbox.command(GATE).args(args));
        drop((child.stdout.take(), child.stderr.take()));
        finish(child).ok();
    }
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_clock_that_jumps_holds_no_session_past_a_resume() {
    for (year, at_stop) in [("1999", "allow"), ("2999", "block")] {
        let sandbox = looping();
        let mut stored: serde_json::Value =
            serde_json::from_str(&sandbox.read(".git/gate/loop.json")).unwrap();
        stored["running_since"] = format!("{year}-01-01T00:00:00Z").into();
        sandbox.write(".git/gate/loop.json", stored.to_string());
        sandbox
            .hook(&sandbox.event("Stop", json!({})))
            .is(at_stop, "");
        sandbox.gate(&["loop", "resume"]).ok();
        sandbox.gate(&["loop", "commit", "-m", "Mend it"]).ok();
    }
}
