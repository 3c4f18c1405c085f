//! gate's own command line.

use super::agents::{check_variables, launch};
use super::row::{Call, Program, program};
use super::shells::run_script;
use crate::analysis::shell::arguments::is_listed;
use crate::analysis::shell::effect::Effect;
use crate::analysis::shell::interpret::Shell;
use crate::analysis::shell::value::{Stream, matches};

pub const PROGRAMS: &[Program] = &[
    program("gate gate-hooks")
        .valued("--model --agent --harness --color -m --message --until")
        .unless("-h")
        .acts(gate),
    program("cargo").subcommand("uninstall").acts(uninstall),
];

const HUMAN_VERBS: &str = "grant revoke approve register unregister hook init init-config";
/// Verbs that only look, so that it does not matter whose files they look at.
const READING_VERBS: &str =
    "status doctor selftest info completions grants log explain report diff rules help";

/// These move gate's files too, but other programs have good reasons to set them.
const SHARED_LOCATIONS: &str = "HOME XDG_CONFIG_HOME XDG_STATE_HOME";

fn gate(shell: &mut Shell, call: &Call) {
    let verb = call.args.operand(0);
    // `hook` is dispatched before options are parsed, so it has no dry run.
    if call.args.has("--dry-run") && verb != "hook" {
        return;
    }
    if let Some(words) = human_only(call) {
        shell.record(Effect::HumanOnly(format!("gate {words}")));
        return;
    }
    // With `--range`, other checks than these may run.
    if is_listed("check preflight", verb) && !call.args.has("--range") {
        shell.record_gate_check(call.args.operands_from(1), verb == "preflight");
    }
    for check in call.args.values("--until") {
        run_script(shell, check, &[], &Stream::EMPTY);
    }
    if verb == "run" {
        for cli in shell.world.agent_clis() {
            check_variables(shell, &cli.hooks_off);
        }
        launch(shell, "gate run", call.args.value("--model"));
    } else if !only_reads(call) {
        shell.check_environment();
        shell.check_unchanged(|name| is_listed(SHARED_LOCATIONS, name));
    }
}

fn only_reads(call: &Call) -> bool {
    match call.args.operand(0) {
        "" => true,
        // Without an id it lists what is waiting.
        "approve" => call.args.operands.len() == 1,
        "snapshots" => !call.args.has("--delete"),
        verb => is_listed(READING_VERBS, verb),
    }
}

/// The words that make this a command for a person.
fn human_only(call: &Call) -> Option<String> {
    let verb = call.args.operand(0);
    match verb {
        _ if only_reads(call) => None,
        _ if is_listed(HUMAN_VERBS, verb) => Some(verb.into()),
        "restore" | "undo" if call.args.has("-f --force") => Some(format!("{verb} --force")),
        "snapshots" => Some("snapshots --delete".into()),
        "loop" if call.args.operand(1) == "stop" => Some("loop stop".into()),
        "loop" | "run" if call.args.has("--adopt") => Some(format!("{verb} --adopt")),
        _ => None,
    }
}

fn uninstall(shell: &mut Shell, call: &Call) {
    let is_gate = |package: &str| {
        is_listed("gate gate-hooks", package) || matches("gate-hooks[@:]*", package)
    };
    if call.args.operands.iter().copied().any(is_gate) {
        shell.record(Effect::HumanOnly("cargo uninstall gate-hooks".into()));
    }
}
