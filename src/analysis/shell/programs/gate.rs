//! gate's own command line, and the variables by which it knows an agent and finds its files.

use super::agents::launch;
use super::row::{Call, Program, program};
use super::shells::run_script;
use crate::analysis::shell::arguments::is_listed;
use crate::analysis::shell::effect::Effect;
use crate::analysis::shell::interpret::Shell;
use crate::analysis::shell::value::Stream;
use crate::domain::marker;

pub const PROGRAMS: &[Program] = &[
    program("gate")
        .valued("--model --agent --harness --color -m --message --until")
        .unless("-h")
        .acts(gate),
    program("cargo")
        .subcommand("uninstall")
        .acts(|shell, call| {
            if call
                .args
                .operands
                .iter()
                .any(|package| is_listed("gate gate-hooks", package))
            {
                shell.record(Effect::HumanOnly("cargo uninstall gate-hooks".into()));
            }
        }),
];

const HUMAN_VERBS: &str = "grant revoke approve register unregister hook init init-config";
/// Verbs that only look, so that it does not matter whose files they look at.
const READING_VERBS: &str =
    "status doctor selftest info completions grants log explain report snapshots help";
const LOCATIONS: &str = "GATE_CONFIG GATE_GRANTS GATE_STATE";
/// These move gate's files too, but other programs have good reasons to set them.
const SHARED_LOCATIONS: &str = "HOME XDG_CONFIG_HOME XDG_STATE_HOME";

fn gate(shell: &mut Shell, call: &Call) {
    let verb = call.args.operand(0);
    // `hook` is dispatched before options are parsed, so it has no dry run.
    if call.args.has("--dry-run") && verb != "hook" {
        return;
    }
    let human_only = match verb {
        // Without an id it only lists what is waiting.
        "approve" if call.args.operands.len() == 1 => return,
        _ if is_listed(HUMAN_VERBS, verb) => Some(verb.into()),
        "restore" if call.args.has("-f --force") => Some("restore --force".into()),
        "loop" if call.args.operand(1) == "stop" => Some("loop stop".into()),
        "loop" | "run" if call.args.has("--adopt") => Some(format!("{verb} --adopt")),
        _ => None,
    };
    if let Some(words) = human_only {
        return shell.record(Effect::HumanOnly(format!("gate {words}")));
    }
    for check in call.args.values("--until") {
        run_script(shell, check, &[], &Stream::EMPTY);
    }
    if verb == "run" {
        launch(shell, "gate run", call.args.value("--model"));
    } else if !verb.is_empty() && !is_listed(READING_VERBS, verb) {
        check_environment(shell);
        replaced(shell, |name| is_listed(SHARED_LOCATIONS, name));
    }
}

/// Records the clearing of a marker, whatever runs afterwards: a script can reach gate as well as a command can.
pub fn variable_cleared(shell: &mut Shell, name: &str) {
    if is_marker(name) {
        shell.record(Effect::Disguise(name.into()));
    }
}

/// For a program that is gate or will call it: records anything that would make gate misjudge its caller.
pub fn check_environment(shell: &mut Shell) {
    if shell.scope.is_cleared {
        shell.record(Effect::Disguise("the environment".into()));
    }
    replaced(shell, |name| is_marker(name) || is_listed(LOCATIONS, name));
}

fn replaced(shell: &mut Shell, matters: impl Fn(&str) -> bool) {
    if let Some(name) = shell
        .scope
        .variables
        .keys()
        .find(|name| matters(name))
        .map(|name| name.to_string())
    {
        shell.record(Effect::Disguise(name));
    }
}

fn is_marker(name: &str) -> bool {
    marker::AGENT.contains(&name) || marker::SESSION.contains(&name)
}
