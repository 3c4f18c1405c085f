//! The shell lines that call gate from a git hook. They hold no machine's path, so they may go in a tracked file.

use super::block::{BEGIN, END};

pub const HOOKS: [&str; 3] = ["pre-commit", "prepare-commit-msg", "pre-push"];

/// The key in the repository's own git configuration that says where gate is, for an editor with a bare `PATH`.
pub const PROGRAM_KEY: &str = "gate.program";

/// The ending of a hook that had to make way for gate's, which then runs it.
pub const SET_ASIDE: &str = ".before-gate";

/// It suits any POSIX shell, also under `set -eu`, and leaves the arguments and the input for the lines below it.
pub fn block(hook: &str, runs_set_aside: bool) -> String {
    let call = format!(r#""$gate_program" {} "$@" || exit"#, signature(hook));
    let call = if hook == "pre-push" {
        format!(
            r#"gate_refs=$(cat)
  printf '%s\n' "$gate_refs" | {call}
  [ -z "$gate_refs" ] || exec <<GATE_REFS
$gate_refs
GATE_REFS"#
        )
    } else {
        call
    };
    let earlier = format!(r#""${{0%/*}}/{hook}{SET_ASIDE}""#);
    let earlier = if runs_set_aside {
        format!("[ ! -x {earlier} ] || exec {earlier} \"$@\"\n")
    } else {
        String::new()
    };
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

/// What any script that calls gate for this hook contains, a hand-written one included.
pub fn signature(hook: &str) -> String {
    format!("git-hook {hook}")
}

/// Whether the block can go inside this script. Git gives one with no `#!` line to `sh`.
pub fn is_shell(script: &str) -> bool {
    let Some(first) = script
        .lines()
        .next()
        .and_then(|line| line.strip_prefix("#!"))
    else {
        return !script.contains('\0');
    };
    first
        .split(['/', ' '])
        .any(|word| ["sh", "bash", "dash", "ksh", "zsh"].contains(&word))
}
