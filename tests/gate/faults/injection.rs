//! Runs gate with `kill -9` or a full disk at one of its system calls. strace injects them.

use std::cell::Cell;

use serde_json::Value;

use crate::sandbox::{GATE, Ran, Sandbox, run};

const KILL: &str = "signal=KILL";
const FULL_DISK: &str = "error=ENOSPC";

pub struct Fault {
    injection: String,
    has_struck: Cell<bool>,
}

impl Fault {
    pub fn gate(&self, sandbox: &Sandbox, args: &[&str], input: &Value) -> Ran {
        let mut strace = sandbox.command("strace");
        strace.arg("-o").arg(sandbox.path("~/trace"));
        strace.args(["-e", &self.injection, GATE]).args(args);
        let ran = run(&mut strace, input.to_string());
        let trace = sandbox.read("~/trace");
        if trace.contains("INJECTED") || trace.contains("killed by SIGKILL") {
            self.has_struck.set(true);
        }
        ran
    }

    pub fn hook(&self, sandbox: &Sandbox, payload: &Value) {
        self.gate(sandbox, &["hook"], payload);
    }
}

/// Runs `scenario` once for each call of each kind that gate makes, with the fault at that call.
pub fn at_every_write(scenario: impl FnMut(&Fault)) {
    at_writes_apart(1, scenario);
}

/// For a costly scenario: the first call of each kind, and then every `step`th.
#[expect(clippy::print_stdout, reason = "a failure shows which fault it was")]
pub fn at_writes_apart(step: usize, mut scenario: impl FnMut(&Fault)) {
    let mut strikes = 0;
    // With a `+`, every call fails from the chosen one on.
    for (fault, onwards, calls) in [
        (KILL, "", "write"),
        (KILL, "", "ftruncate"),
        (KILL, "", "?rename,?renameat,renameat2"),
        (KILL, "", "?unlink,unlinkat"),
        (KILL, "", "copy_file_range"),
        (FULL_DISK, "+", "write"),
        (FULL_DISK, "+", "copy_file_range"),
    ] {
        for nth in (1..).step_by(step) {
            let fault = Fault {
                injection: format!("inject={calls}:{fault}:when={nth}{onwards}"),
                has_struck: Cell::new(false),
            };
            println!("{}", fault.injection);
            scenario(&fault);
            if !fault.has_struck.get() {
                break;
            }
            strikes += 1;
        }
    }
    assert!(strikes > 0, "strace injected nothing");
}
