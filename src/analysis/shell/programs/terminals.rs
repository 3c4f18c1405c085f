//! Terminal multiplexers. What they start may not inherit the mark of an agent, so it has to be judged here.

use super::row::{Call, Program, program};
use super::shells::run_script;
use crate::analysis::shell::arguments::{is_listed, owned};
use crate::analysis::shell::effect::Effect;
use crate::analysis::shell::interpret::Shell;
use crate::analysis::shell::value::Stream;

pub const PROGRAMS: &[Program] = &[
    program("tmux")
        .subcommand(
            "new-session new new-window neww split-window splitw respawn-pane run-shell run",
        )
        .valued("-L -S -f -s -n -t -c -e -x -y -l -F")
        .options_first()
        .prints(|shell, call| start(shell, call, call.args.value("-c"))),
    program("tmux")
        .subcommand("send-keys send")
        .valued("-L -S -f -t -N")
        .options_first()
        .acts(type_keys),
    program("screen")
        .valued("-S -c -t -p -X")
        .options_first()
        .prints(|shell, call| start(shell, call, None)),
];

fn start(shell: &mut Shell, call: &Call, folder: Option<&str>) -> Stream {
    shell.subshell(|shell| {
        if let Some(folder) = folder {
            shell.change_folder(folder);
        }
        match call.args.operands.as_slice() {
            [script] => run_script(shell, script, &[], &Stream::EMPTY),
            words => shell.execute(&owned(words), &Stream::EMPTY),
        }
    })
}

/// The keys may be meant for any program, so text that is not shell is no fault.
fn type_keys(shell: &mut Shell, call: &Call) {
    let mut text = String::new();
    for key in &call.args.operands {
        if is_listed("Enter C-m", key) {
            text.push('\n');
        } else {
            text.push_str(key);
        }
    }
    for effect in shell.effects_of(|shell| run_script(shell, &text, &[], &Stream::EMPTY)) {
        if !matches!(effect, Effect::CannotTell(_)) {
            shell.record(effect);
        }
    }
}
