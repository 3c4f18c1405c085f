//! `gate init` and `gate info`.

mod files;
mod hooks;
mod hooks_path;
mod managers;
mod stacks;
mod trying;

use crate::sandbox::{Ran, Sandbox, run};

fn sh(sandbox: &Sandbox, script: &str) -> Ran {
    run(sandbox.command("sh").args(["-ec", script]), "")
}

/// Asserts that both commit hooks reach gate, and that `gate info` knows it.
#[track_caller]
fn assert_guarded(sandbox: &Sandbox) {
    for flag in ["--verify", "--no-verify"] {
        let ran = sandbox
            .as_agent("git", &["commit", flag, "--allow-empty", "-m", "x"])
            .says("empty-commit");
        assert_ne!(ran.code, 0);
    }
    assert_eq!(
        sandbox.gate(&["info", "--json"]).ok().json()["missing_hooks"],
        serde_json::json!([])
    );
}
