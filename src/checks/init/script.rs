//! The shell lines that call gate from a git hook. They hold no machine's path, so they may go in a tracked file.

use super::block::{BEGIN, END};

pub const HOOKS: [&str; 3] = ["pre-commit", "prepare-commit-msg", "pre-push"];

/// The key in the repository's own git configuration that says where gate is, for an editor with a bare `PATH`.
pub const PROGRAM_KEY: &str = "gate.program";

/// Added to the name of a hook that had to make way for gate's, which then runs it.
pub const BACKUP_SUFFIX: &str = ".before-gate";

/// It suits any POSIX shell, also under `set -eu`, and leaves the arguments and the input for the lines below it.
pub fn block(hook: &str, runs_backup: bool) -> String {
    let mut call = format!(r#""$gate_program" git-hook {hook} "$@" || exit"#);
    if hook == "pre-push" {
        call = format!(
            r#"gate_refs=$(cat)
  printf '%s\n' "$gate_refs" | {call}
  [ -z "$gate_refs" ] || exec <<GATE_REFS
$gate_refs
GATE_REFS"#
        );
    }
    let mut earlier = String::new();
    if runs_backup {
        let backup = format!(r#""${{0%/*}}/{hook}{BACKUP_SUFFIX}""#);
        earlier = format!("[ ! -x {backup} ] || exec {backup} \"$@\"\n");
    }
    format!(
        r#"# {BEGIN} (written by `gate init`; `gate init --remove` takes it out)
gate_program=$(command -v gate || git config {PROGRAM_KEY} || :)
if [ -x "$gate_program" ]; then
  {call}
else
  echo 'gate: not found, so the {hook} hook checked nothing; install gate, or put it on PATH' >&2
fi
{earlier}# {END}
"#
    )
}

/// True also for a script that a person wrote.
pub fn calls_gate(script: &str, hook: &str) -> bool {
    script.contains(&format!("git-hook {hook}"))
}

/// Whether the block can go inside this script. Git gives one with no `#!` line to `sh`.
pub fn is_shell(script: &str) -> bool {
    let first_line = script.lines().next().unwrap_or_default();
    let Some(interpreter) = first_line.strip_prefix("#!") else {
        return !script.contains('\0');
    };
    interpreter
        .split(['/', ' '])
        .any(|word| ["sh", "bash", "dash", "ksh", "zsh"].contains(&word))
}
