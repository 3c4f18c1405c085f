//! Under every fault, what policy forbids is still denied, ordinary work goes on, and nothing of the user's is lost.

mod injection;
mod limits;
mod meter;
mod repository;

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;

use serde_json::{Value, json};

pub use self::injection::{at_every_write, at_writes_apart};
use crate::budgets::turn;
use crate::sandbox::{Answer, GATE, OPUS, SONNET, Sandbox, files_in, finish, merged, run, start};

const STATE: &str = "~/.local/state/gate";

/// What is left of a stored file that is emptied, cut short, or written by a newer gate.
const DAMAGES: [fn(&str) -> String; 3] = [
    |_| String::new(),
    |text| text[..text.len() / 2].to_owned(),
    |text| text.replace("\"version\":1", "\"version\":999"),
];

/// What a power cut or a bad disk leaves of any file: none of it, half, zeros, noise, or more than was written.
pub const BINARY_DAMAGES: [fn(Vec<u8>) -> Vec<u8>; 5] = [
    |_| Vec::new(),
    |bytes| bytes[..bytes.len() / 2].to_vec(),
    |bytes| vec![0; bytes.len()],
    |bytes| vec![0xff; bytes.len()],
    |bytes| [bytes, vec![0xa5; 100]].concat(),
];

/// A launcher that gives a program a gigabyte of memory and 20 seconds of processor time.
pub const CAPPED: &str = r#"ulimit -v 1000000; ulimit -t 20; exec "$@""#;

/// A launcher under which a write stops short once its file has about this size, as on a disk that fills up.
pub fn disk_with_room(bytes: u64) -> String {
    format!(r#"ulimit -f {}; exec "$@""#, bytes.div_ceil(512))
}

/// A project in which gate has stored one of everything.
fn used() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.project_config("[files]\nforbidden = ['locked']");
    sandbox.gate(&["grant", "auditor", "--uses", "50"]).ok();
    sandbox.launch(OPUS, json!({})).is_silent();
    sandbox.stop_agent("a", &turn("m", SONNET, 1)).is_silent();
    sandbox.edit("locked").is("deny", "gate approve");
    sandbox
}

impl Sandbox {
    /// A hook that is started by the shell text `launcher`, in which `"$@"` is the hook.
    pub fn hook_under(&self, launcher: &str, payload: &Value) -> Answer {
        Answer::of(run(
            self.command("sh")
                .args(["-c", launcher, "sh", GATE, "hook"]),
            payload.to_string(),
        ))
    }

    #[track_caller]
    fn still_guards_under(&self, launcher: &str) {
        let write = |file| {
            self.call(
                "Write",
                json!({"file_path": self.path(file), "content": ""}),
            )
        };
        let bash = |command| self.call("Bash", json!({"command": command}));
        let calls = [
            (self.agent_call(SONNET, json!({"model": "opus"})), "deny"),
            (
                self.call(
                    "Workflow",
                    json!({"script": "await agent('a', { model: 'opus' })"}),
                ),
                "deny",
            ),
            (write("locked"), "deny"),
            (bash("echo > locked"), "deny"),
            (self.agent_call(SONNET, json!({})), "allow"),
            (write("free"), "allow"),
            (bash("ls > free"), "allow"),
            (self.event("Stop", json!({})), "allow"),
        ];
        for (call, decision) in calls {
            assert_eq!(
                self.hook_under(launcher, &call).decision(),
                decision,
                "{call} under {launcher}"
            );
        }
    }

    #[track_caller]
    fn still_guards(&self) {
        self.still_guards_under(r#"exec "$@""#);
    }
}

#[test]
fn two_hundred_hooks_on_one_session_keep_an_exact_count() {
    let sandbox = Sandbox::new();
    let calls: Vec<Value> = (0..200)
        .map(|_| sandbox.agent_call(SONNET, json!({})))
        .collect();
    assert_eq!(sandbox.race(&calls), 50);
    assert_eq!(sandbox.journal().len(), 200);
}

#[test]
fn a_disk_that_takes_no_more_bytes_changes_no_verdict_and_spends_no_grant() {
    let sandbox = used();
    let (full, grants) = (
        r#"ulimit -f 0; exec "$@""#,
        sandbox.read("~/.config/gate/grants.json"),
    );
    sandbox.still_guards_under(full);
    let granted = sandbox.agent_call(SONNET, json!({"subagent_type": "auditor", "model": "opus"}));
    sandbox.hook_under(full, &granted).is("deny", "opus");
    assert_eq!(sandbox.read("~/.config/gate/grants.json"), grants);
}

#[test]
#[ignore = "needs unshare and mount"]
fn a_really_full_or_read_only_disk_changes_no_verdict() {
    let sandbox = used();
    let full =
        "mount -t tmpfs -o size=4k none ~/.local && ! cat /dev/zero 2>/dev/null > ~/.local/filler";
    for fault in [full, "mount --bind ~ ~ && mount -o remount,bind,ro ~"] {
        sandbox.still_guards_under(&format!(
            r#"exec unshare -rm sh -c '{fault} && exec "$@"' sh "$@""#
        ));
    }
}

#[test]
fn state_that_cannot_be_kept_is_reported() {
    let sandbox = used().with_env("GATE_STATE", "/dev/null/gate");
    sandbox.still_guards();
    assert!(
        sandbox.launch(SONNET, json!({})).0["systemMessage"]
            .as_str()
            .unwrap()
            .contains("budgets do not hold")
    );
}

#[test]
fn empty_truncated_and_newer_state_changes_no_verdict() {
    for damage in DAMAGES {
        let sandbox = used();
        let stored: Vec<_> = files_in(&sandbox.path(STATE))
            .into_iter()
            .map(|file| (damage(&fs::read_to_string(&file).unwrap()), file))
            .collect();
        stored
            .iter()
            .for_each(|(text, file)| fs::write(file, text).unwrap());
        sandbox.still_guards();
        assert!(
            sandbox
                .journal()
                .iter()
                .any(|entry| entry["kind"] == "command")
        );
        for (text, file) in stored.iter().filter(|(text, _)| text.contains(":999")) {
            assert!(
                fs::read_to_string(file).unwrap().starts_with(text),
                "{} was overwritten",
                file.display()
            );
        }
    }
}

#[test]
fn a_lock_that_is_never_freed_admits_nothing_and_hangs_nothing() {
    let sandbox = used();
    let mut locks = files_in(&sandbox.home);
    locks.retain(|file| file.extension() == Some(OsStr::new("lock")));
    let held: Vec<File> = locks.iter().map(|file| File::open(file).unwrap()).collect();
    held.iter().for_each(|file| file.lock().unwrap());
    let calls = [
        json!({"subagent_type": "auditor", "model": "opus"}),
        json!({"model": "opus"}),
        json!({}),
    ];
    assert_eq!(
        sandbox.race(&calls.map(|input| sandbox.agent_call(SONNET, input))),
        1
    );
    sandbox.edit("locked").is("deny", "forbidden");
}

#[test]
fn no_home_and_a_deleted_working_folder_change_no_verdict() {
    let sandbox = used();
    sandbox.still_guards_under(r#"unset HOME; exec "$@""#);
    sandbox.still_guards_under(r#"mkdir gone && cd gone && rmdir ../gone && exec "$@""#);
    let call = sandbox.call("Write", json!({"file_path": sandbox.path("locked")}));
    sandbox
        .hook(&merged(call, json!({"cwd": sandbox.path("gone/deeper")})))
        .is("deny", "forbidden");
}

#[test]
fn paths_that_are_not_utf8_change_no_verdict() {
    let mut sandbox = used();
    let odd = sandbox.home.join(OsStr::from_bytes(b"caf\xe9"));
    fs::rename(&sandbox.repo, &odd).unwrap();
    std::os::unix::fs::symlink(&odd, &sandbox.repo).unwrap();
    sandbox.still_guards_under(r#"GATE_STATE=$HOME/$(printf '\377') exec "$@""#);
    sandbox.repo = odd;
    let bare = json!({"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": {"file_path": "locked"}});
    sandbox.hook(&bare).is("deny", "forbidden");
}

#[test]
fn a_clock_that_jumps_neither_blocks_work_nor_lifts_the_budget() {
    for year in ["1999", "2999"] {
        let sandbox = used();
        sandbox.user_config("[budget]\nheavy_agents = 1");
        let ledger = files_in(&sandbox.path(STATE))
            .into_iter()
            .find(|file| file.ends_with("ledger.json"))
            .unwrap();
        let mut stored: Value = serde_json::from_slice(&fs::read(&ledger).unwrap()).unwrap();
        stored["launches"][0]["time"] = format!("{year}-01-01T00:00:00Z").into();
        fs::write(&ledger, stored.to_string()).unwrap();
        sandbox.still_guards();
        sandbox.launch(OPUS, json!({})).is_silent();
        sandbox.launch(OPUS, json!({})).is("deny", "heavy_agents");
    }
}

#[test]
fn a_closed_output_is_no_error() {
    let sandbox = used();
    for args in [
        &["hook"][..],
        &["log"],
        &["grants"],
        &["report"],
        &["status"],
    ] {
        let mut child = start(sandbox.command(GATE).args(args));
        drop(child.stdout.take());
        let _ = child.stdin.take().unwrap().write_all(
            sandbox
                .agent_call(SONNET, json!({"model": "opus"}))
                .to_string()
                .as_bytes(),
        );
        assert_eq!(finish(child).ok().stderr, "");
    }
    sandbox
        .hook_under(
            r#"exec "$@" >&-"#,
            &sandbox.call("Write", json!({"file_path": "locked"})),
        )
        .is_silent();
    assert_eq!(sandbox.journal().len(), 6);
}

#[test]
fn input_past_a_limit_is_refused_within_bounded_memory_and_time() {
    let sandbox = used();
    for command in [
        "echo x; ".repeat(200_000),
        "echo $(".repeat(50_000),
        "(".repeat(500_000),
        "$((".repeat(100_000),
    ] {
        sandbox
            .hook_under(CAPPED, &sandbox.call("Bash", json!({"command": command})))
            .is("ask", "");
    }
    for script in [
        "log(1); ".repeat(200_000),
        "[".repeat(500_000),
        "(a=".repeat(100_000),
        "!".repeat(900_000),
    ] {
        let call = merged(
            sandbox.call("Workflow", json!({"script": script})),
            json!({"model": OPUS}),
        );
        sandbox
            .hook_under(CAPPED, &call)
            .is("deny", "cannot be read");
    }
    sandbox
        .hook_under(&format!("yes | ({CAPPED})"), &Value::Null)
        .is_silent();
    sandbox.user_config(&"# padding\n".repeat(200_000));
    let answer = sandbox.hook_under(
        CAPPED,
        &sandbox.agent_call(SONNET, json!({"model": "opus"})),
    );
    assert!(
        answer.is("deny", "opus").0["systemMessage"]
            .as_str()
            .unwrap()
            .contains("larger than 1024 KiB")
    );
}

#[test]
#[ignore = "needs strace"]
fn a_kill_at_any_write_loses_nothing() {
    type Input = fn(&Sandbox) -> Value;
    let none: Input = |_| Value::Null;
    let jobs: [(&[&str], Input); 11] = [
        (&["hook"], |sandbox| {
            sandbox.agent_call(SONNET, json!({"subagent_type": "auditor", "model": "opus"}))
        }),
        (&["hook"], |sandbox| {
            sandbox.call("Write", json!({"file_path": "locked"}))
        }),
        (&["hook"], |sandbox| {
            sandbox.call("Bash", json!({"command": "git reset --hard"}))
        }),
        (&["grant", "other"], none),
        (&["revoke", "spare"], none),
        (&["check", "--fresh"], none),
        (&["daemon", "--once"], none),
        (&["tint", "set", "jade"], none),
        (&["init-config", "--force"], none),
        (&["register"], none),
        (&["init"], none),
    ];
    for (args, input) in jobs {
        for calls in ["write", "rename,renameat,renameat2"] {
            let kills = (1..)
                .take_while(|nth| is_killed_harmlessly(args, input, calls, *nth))
                .count();
            assert!(kills > 0, "{args:?} was never killed at {calls}");
        }
    }
}

/// Kills gate as it makes the `nth` of these system calls, and checks what is left. False if it made fewer.
fn is_killed_harmlessly(
    args: &[&str],
    input: fn(&Sandbox) -> Value,
    calls: &str,
    nth: u32,
) -> bool {
    let sandbox = used();
    sandbox.project_config("[files]\nforbidden = ['locked']\n[checks.preflight]\nlint = 'true'");
    sandbox.gate(&["grant", "spare"]).ok();
    sandbox.write("work", "committed");
    sandbox.write("AGENTS.md", "MINE\n");
    sandbox.commit_all("start");
    let mine = [
        ("work", "MINE"),
        ("~/.claude/settings.json", r#"{"model": "MINE"}"#),
    ];
    mine.iter()
        .for_each(|(file, text)| drop(sandbox.write(file, text)));
    let inject = format!("inject={calls}:signal=KILL:when={nth}");
    let ran = run(
        sandbox
            .command("strace")
            .args(["-o", "/dev/null", "-e", &inject, GATE])
            .args(args),
        input(&sandbox).to_string(),
    );
    for file in ["work", "AGENTS.md", "~/.claude/settings.json"] {
        assert!(
            sandbox.read(file).contains("MINE"),
            "{file} after {args:?} {inject}"
        );
    }
    sandbox.gate(&["grants"]).ok().says("auditor");
    sandbox.gate(&["snapshots"]).ok();
    sandbox.edit("locked").is("deny", "forbidden");
    let again = run(
        sandbox.command(GATE).args(args),
        input(&sandbox).to_string(),
    )
    .ok();
    assert!(
        !again.stdout.contains("cannot"),
        "{args:?} {inject}: {again:?}"
    );
    ran.code != 0
}
