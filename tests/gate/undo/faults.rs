//! `kill -9` and a full disk, at each write of a checkpoint and of an undo. strace injects them.
#![cfg(target_os = "linux")]

use serde_json::{Value, json};

use super::{files_below, sh};
use crate::sandbox::{GATE, Sandbox, merged, run};

const KILL: &str = "signal=KILL";
/// Every write fails from the chosen one on.
const FULL_DISK: &str = "error=ENOSPC";

const DAMAGE: &str = "rm -r notes; echo damaged > work; echo new > new";

fn project() -> (Sandbox, Value) {
    let sandbox = Sandbox::new();
    sh(
        &sandbox,
        "rm -rf .git; mkdir notes; echo plan > notes/plan; echo work > work; ln -s work link",
    );
    let call = sandbox.call("Bash", json!({"command": "make"}));
    (sandbox, call)
}

fn after(call: &Value) -> Value {
    merged(call.clone(), json!({"hook_event_name": "PostToolUse"}))
}

/// Runs `scenario` once for each call of each kind that gate makes, with the fault at that call.
/// The scenario gets a way to run gate under the fault.
#[expect(clippy::print_stdout, reason = "a failure shows which fault it was")]
fn at_every_write(scenario: impl Fn(&Sandbox, &Value, &dyn Fn(&str, &Value))) {
    for (fault, onwards, calls) in [
        (KILL, "", "write"),
        (KILL, "", "?rename,?renameat,renameat2"),
        (KILL, "", "?unlink,unlinkat"),
        (KILL, "", "copy_file_range"),
        (FULL_DISK, "+", "write"),
        (FULL_DISK, "+", "copy_file_range"),
    ] {
        for nth in 1.. {
            let (sandbox, call) = project();
            let faulty = |verb: &str, input: &Value| {
                let inject = format!("inject={calls}:{fault}:when={nth}{onwards}");
                let mut strace = sandbox.command("strace");
                strace.arg("-o").arg(sandbox.path("~/trace"));
                run(strace.args(["-e", &inject, GATE, verb]), input.to_string());
            };
            println!("{fault} at {calls} {nth}");
            scenario(&sandbox, &call, &faulty);
            let trace = sandbox.read("~/trace");
            if !trace.contains("INJECTED") && !trace.contains("SIGKILL") {
                break;
            }
        }
    }
}

#[test]
#[ignore = "needs strace"]
fn a_fault_before_a_call_leaves_the_next_checkpoint_whole() {
    at_every_write(|sandbox, call, faulty| {
        let before = files_below(&sandbox.repo);
        faulty("hook", call);
        sandbox.hook(call).is_silent();
        sh(sandbox, DAMAGE);
        sandbox.hook(&after(call));
        sandbox.gate(&["undo"]).ok();
        assert_eq!(files_below(&sandbox.repo), before);
    });
}

#[test]
#[ignore = "needs strace"]
fn a_fault_after_a_call_loses_nothing() {
    at_every_write(|sandbox, call, faulty| {
        sandbox.hook(call);
        sh(sandbox, DAMAGE);
        faulty("hook", &after(call));
        let id = super::newest_id(sandbox);
        sandbox.gate(&["undo", &id]);
        assert_eq!(
            sandbox.read("work") + &sandbox.read("notes/plan"),
            "work\nplan\n"
        );
    });
}

#[test]
#[ignore = "needs strace"]
fn an_undo_that_was_cut_short_is_finished_by_the_same_command() {
    at_every_write(|sandbox, call, faulty| {
        let before = files_below(&sandbox.repo);
        sandbox.hook(call);
        sh(sandbox, DAMAGE);
        sandbox.hook(&after(call));
        faulty("undo", &Value::Null);
        assert!(["work\n", "damaged\n"].contains(&sandbox.read("work").as_str()));
        sandbox.gate(&["undo"]);
        assert_eq!(files_below(&sandbox.repo), before);
    });
}
