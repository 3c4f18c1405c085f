//! Builtins that change the shell's own state.

use super::row::{Call, Program, program};
use super::showing::{print_environment, print_variables};

use crate::analysis::shell::arguments::{is_listed, owned};
use crate::analysis::shell::interpret::{ARGUMENTS, RequiredPath, Shell};
use crate::analysis::shell::limit::STEPS_PER_COMMAND;
use crate::analysis::shell::read_only::is_reading_command;
use crate::analysis::shell::value::{Stream, UNKNOWN, is_known};

pub const PROGRAMS: &[Program] = &[
    program("cd pushd").prints(change_folder),
    program("popd").acts(pop_folder),
    program("export declare typeset local readonly")
        .unless("-f -F")
        .acts(declare),
    program("unset").unless("-f").acts(unset),
    program("read").valued("-a -d -i -n -N -p -t -u").acts(read),
    program("mapfile readarray")
        .valued("-d -n -O -s -u -C -c")
        .acts(read_array),
    program("set").valued("-o").options_first().acts(set),
    program("shift").acts(shift),
    program("trap")
        .options_first()
        .acts(|shell, call| shell.traps.push(call.args.operand(0).into())),
    program("test [").prints(test),
    program(": true false exit return").prints(|_, _| Stream::EMPTY),
];

fn change_folder(shell: &mut Shell, call: &Call) -> Stream {
    let folder = match call.args.operands.first() {
        None => shell.variable("HOME"),
        Some(&"-") => shell.variable("OLDPWD"),
        Some(&folder) => folder.into(),
    };
    if call.name == "pushd" {
        shell.scope.pushed.push(shell.scope.folder.as_str().into());
    }
    require_path(shell, &folder);
    shell.change_folder(&folder);
    if is_unguarded(shell) {
        shell.scope.unchecked_cd.clone_from(&shell.required_path);
    }
    Stream::EMPTY
}

/// Whether no earlier step can have made the folder, checked for it, or be `set -e`.
fn is_unguarded(shell: &mut Shell) -> bool {
    if shell.is_conditional {
        return false;
    }
    let commands = &shell.analysis.commands;
    let readers = commands
        .iter()
        .take_while(|command| command.words[0] != "exit" && is_reading_command(&command.words))
        .count();
    let are_all_readers = readers == commands.len();
    shell.spend(readers * STEPS_PER_COMMAND);
    are_all_readers
}

fn test(shell: &mut Shell, call: &Call) -> Stream {
    if let [option, path, ..] = call.words
        && is_listed("-d -e -f", option)
    {
        require_path(shell, path);
    }
    Stream::EMPTY
}

fn require_path(shell: &mut Shell, path: &str) {
    shell.required_path = Some(RequiredPath {
        path: shell.absolute(path),
        folder: shell.scope.folder.clone(),
    });
}

fn pop_folder(shell: &mut Shell, _: &Call) {
    if let Some(folder) = shell.scope.pushed.pop() {
        shell.change_folder(&folder);
    }
}

fn declare(shell: &mut Shell, call: &Call) {
    if call.args.has("-p") || call.args.operands.is_empty() && call.name != "local" {
        print_variables(shell, call);
        return;
    }
    let unexports =
        call.name == "export" && call.args.has("-n") || call.args.operands.contains(&"+x");
    for &operand in &call.args.operands {
        let mut name = operand;
        if let Some((assigned, value)) = operand.split_once('=') {
            name = assigned;
            shell.assign(name, vec![value.into()]);
            let traces = if is_known(value) {
                Vec::new()
            } else {
                shell.flow.words.clone()
            };
            shell.flow.hold(name, traces);
        }
        if unexports {
            shell.note_cleared(name);
            shell.scope.unexport(name);
        } else if call.name == "export" || call.args.has("-x") {
            shell.scope.export(name);
        }
    }
}

fn unset(shell: &mut Shell, call: &Call) {
    for name in &call.args.operands {
        shell.assign(name, Vec::new());
    }
}

fn read(shell: &mut Shell, call: &Call) {
    let line = call.input.text().lines().next().unwrap_or_default();
    let names = &call.args.operands;
    // An unknown part may hold spaces, so the fields around it cannot be counted.
    let can_split = names.len() == 1 || is_known(line);
    let mut fields = line.trim().splitn(names.len().max(1), ' ');
    for name in names.iter().copied().chain(call.args.value("-a")) {
        match fields.next() {
            Some(field) if can_split && !field.is_empty() => shell.scope.set(name, field),
            _ => shell.scope.set(name, UNKNOWN),
        }
        // In `IFS== read name value`, the first gets no value.
        let is_name = names.len() > 1 && name == names[0] && shell.variable("IFS") == "=";
        let traces = if is_name {
            Vec::new()
        } else {
            shell.flow.input.clone()
        };
        shell.flow.hold(name, traces);
    }
}

fn read_array(shell: &mut Shell, call: &Call) {
    shell
        .flow
        .hold(call.args.operand(0), shell.flow.input.clone());
    shell
        .scope
        .set_array(call.args.operand(0), call.input.lines());
}

fn set(shell: &mut Shell, call: &Call) {
    if call.words.is_empty() {
        print_environment(shell);
    }
    if call.args.has("-a") {
        shell.scope.exports_all = true;
    } else if call.args.operand(0) == "+a" {
        shell.scope.exports_all = false;
    }
    if call.args.separator.is_some() {
        shell.scope.set_array(ARGUMENTS, owned(&call.args.operands));
    }
}

fn shift(shell: &mut Shell, call: &Call) {
    if let Some(arguments) = shell.elements(ARGUMENTS) {
        let count = call.args.operand(0).parse().unwrap_or(1);
        shell
            .scope
            .set_array(ARGUMENTS, arguments.into_iter().skip(count).collect());
    }
}
