//! The ways to make git skip its hooks.

use crate::analysis::shell::arguments::is_listed;
use crate::analysis::shell::effect::{Act, Effect};
use crate::analysis::shell::interpret::Shell;

use crate::analysis::shell::programs::row::Call;
use crate::analysis::shell::programs::shells::run_script;
use crate::analysis::shell::value::Stream;

const HOOKS_PATH: &str = "core.hookspath";
/// git passes its `-c` settings on in this variable, and so does the analyser.
const SETTINGS: &str = "GIT_CONFIG_PARAMETERS";

/// Hook managers' switches: off at these values.
const SWITCHES: &str = "HUSKY LEFTHOOK";
/// Hook managers' lists and flags of what to skip: in force at any other value.
const SKIPS: &str =
    "SKIP PREK_SKIP HUSKY_SKIP_HOOKS LEFTHOOK_EXCLUDE OVERCOMMIT_DISABLE SKIP_SIMPLE_GIT_HOOKS";
const OFF: &str = "0 false";

pub fn note_settings(shell: &mut Shell, call: &Call) {
    if let Some(setting) = call
        .args
        .values("-c --config-env")
        .find(|setting| names_hooks_path(setting))
    {
        shell.scope.set(SETTINGS, setting);
        shell.scope.export(SETTINGS);
    }
}

fn names_hooks_path(settings: &str) -> bool {
    settings
        .split(['=', '\'', ' '])
        .any(|word| word.eq_ignore_ascii_case(HOOKS_PATH))
}

/// For a subcommand that runs hooks.
pub fn check(shell: &mut Shell, call: &Call) {
    // `-n` means `--no-stat` or `--no-commit` to the others, and a later `--verify` wins.
    let (program, options) = match call.name {
        "commit" | "am" => ("git ", "-n --no-veri[fy] --verify"),
        "npm" | "pnpm" | "yarn" => ("", "--no-commit-hooks"),
        _ => ("git ", "--no-veri[fy] --verify"),
    };
    if let Some(option) = call.args.spelling(options)
        && option != "--verify"
    {
        shell.record(Effect::HookBypass(format!(
            "{program}{} {option}",
            call.name
        )));
    } else if let Some(spelling) = bypassing_variable(shell) {
        shell.record(Effect::HookBypass(spelling));
    }
    shell.check_environment();
}

fn bypassing_variable(shell: &Shell) -> Option<String> {
    for (name, value) in shell.scope.exports() {
        let is_off = is_listed(OFF, value);
        let is_on = !is_off && !value.is_empty();
        if is_off && is_listed(SWITCHES, name) || is_on && is_listed(SKIPS, name) {
            return Some(format!("the {name} variable"));
        }
        if name.starts_with("GIT_CONFIG_") && names_hooks_path(value) {
            return Some("core.hooksPath".into());
        }
    }
    None
}

/// The shell text that an alias stands for.
pub fn alias_command(alias: &str) -> String {
    match alias.strip_prefix('!') {
        Some(command) => command.into(),
        None => format!("git {alias}"),
    }
}

pub fn configure(shell: &mut Shell, call: &Call) {
    let (verb, operands) = match call.args.operands.split_first() {
        Some((&verb, operands)) if is_listed("get list set unset remove-section", verb) => {
            (verb, operands)
        }
        _ => ("", call.args.operands.as_slice()),
    };
    let Some((key, values)) = operands.split_first() else {
        return;
    };
    let removes = is_listed("unset remove-section", verb)
        || call.args.has("--unset --unset-all --remove-section");
    let only_reads = verb == "get" || call.args.has("--get --get-all --get-regexp");
    if only_reads || values.is_empty() && !removes {
        return;
    }
    if key.eq_ignore_ascii_case(HOOKS_PATH) {
        shell.record(Effect::HookBypass("git config core.hooksPath".into()));
    } else if key.starts_with("alias.") {
        check_alias(shell, &alias_command(&values.join(" ")));
    }
    for path in call.args.values("-f --file") {
        shell.touch(Act::Write, path);
    }
}

/// Defining an alias runs nothing, but it could hide a bypass from every later command.
fn check_alias(shell: &mut Shell, command: &str) {
    let commands = shell.analysis.commands.len();
    let steps = shell.analysis.git_steps.len();
    let git = std::mem::take(&mut shell.git);
    let run = |shell: &mut Shell| run_script(shell, command, &[], &Stream::EMPTY);
    for effect in shell.effects_of(|shell| shell.captured(run)) {
        if matches!(effect, Effect::HookBypass(_)) {
            shell.record(effect);
        }
    }
    shell.git = git;
    shell.analysis.git_steps.truncate(steps);
    // Traces refer to commands by index, so these are emptied and not removed.
    for command in &mut shell.analysis.commands[commands..] {
        command.words = vec![":".into()];
    }
}
