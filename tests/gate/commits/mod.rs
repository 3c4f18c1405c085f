//! The commit and push gates, through real git and the hooks that `gate init` installs.

mod clones;
mod content;
mod disabled;
mod exceptions;
mod paths;
mod pushes;
mod replays;

use crate::sandbox::{Ran, Sandbox, run};

/// Its check fails while `code.py` says `BROKEN`.
const CONFIG: &str = "\
[files]
forbidden = ['Makefile', 'ruff.toml', '.github/**', 'mutation/']
[commit]
forbidden_patterns = ['# noqa']
max_diff_lines = 40
[checks.preflight]
lint = 'echo >> ~/runs; ! grep -s BROKEN code.py'
";

/// A repository with the hooks, and one commit that holds the configuration.
fn guarded() -> Sandbox {
    guarded_by(CONFIG)
}

fn guarded_by(config: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.project_config(config);
    sandbox.write("Makefile", "all:\n");
    sandbox.write("code.py", "one\n");
    sandbox.commit_all("Start");
    sandbox.gate(&["init"]).ok();
    std::fs::remove_file(sandbox.path("AGENTS.md")).unwrap();
    sandbox
}

fn agent(sandbox: &Sandbox, script: &str) -> Ran {
    sandbox.as_agent("sh", &["-ec", script])
}

fn person(sandbox: &Sandbox, script: &str) -> Ran {
    run(sandbox.command("sh").args(["-ec", script]), "")
}

fn last_commit(sandbox: &Sandbox) -> String {
    sandbox.git(&["show", "--format=", "--name-status", "--no-renames"])
}

/// Asserts that the agent's script fails with this text, and leaves `HEAD` where it was.
#[track_caller]
fn refused(sandbox: &Sandbox, script: &str, because: &str) {
    let head = sandbox.git(&["rev-parse", "HEAD"]);
    assert_ne!(agent(sandbox, script).says(because).code, 0);
    assert_eq!(sandbox.git(&["rev-parse", "HEAD"]), head);
}
