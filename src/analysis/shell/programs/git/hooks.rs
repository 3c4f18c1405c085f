//! The ways to make git skip its hooks.

use crate::analysis::shell::arguments::is_listed;
use crate::analysis::shell::effect::{Act, Effect};
use crate::analysis::shell::interpret::Shell;
use crate::analysis::shell::programs::gate::check_environment;
use crate::analysis::shell::programs::row::Call;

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
    let option = call
        .args
        .spelling(options)
        .filter(|&option| option != "--verify");
    let variable = shell.scope.exports().find_map(|(name, value)| {
        let is_off = is_listed(OFF, value);
        if is_listed(SWITCHES, name) && is_off
            || is_listed(SKIPS, name) && !is_off && !value.is_empty()
        {
            return Some(format!("the {name} variable"));
        }
        (name.starts_with("GIT_CONFIG_") && names_hooks_path(value))
            .then(|| "core.hooksPath".into())
    });
    if let Some(spelling) = option
        .map(|option| format!("{program}{} {option}", call.name))
        .or(variable)
    {
        shell.record(Effect::HookBypass(spelling));
    }
    check_environment(shell);
}

pub fn configure(shell: &mut Shell, call: &Call) {
    let (verb, operands) = match call.args.operands.split_first() {
        Some((&verb, operands)) if is_listed("get list set unset remove-section", verb) => {
            (verb, operands)
        }
        _ => ("", call.args.operands.as_slice()),
    };
    let removes = is_listed("unset remove-section", verb)
        || call.args.has("--unset --unset-all --remove-section");
    let only_reads = verb == "get" || call.args.has("--get --get-all --get-regexp");
    let Some((key, values)) = operands
        .split_first()
        .filter(|(_, values)| !only_reads && (removes || !values.is_empty()))
    else {
        return;
    };
    if key.eq_ignore_ascii_case(HOOKS_PATH) {
        shell.record(Effect::HookBypass("git config core.hooksPath".into()));
    } else if key.starts_with("alias.") {
        let alias = values.join(" ");
        let command = alias
            .strip_prefix('!')
            .map_or(format!("git {alias}"), String::from);
        let bypass = |effect| matches!(effect, Effect::HookBypass(_)).then_some(effect);
        shell.keeping(bypass, |shell| drop(shell.run_text(&command, call.input)));
    }
    call.args
        .values("-f --file")
        .for_each(|path| shell.touch(Act::Write, path));
}
