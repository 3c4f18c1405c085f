//! Builtins that change the shell's own state.

use super::row::{Call, Program, program};
use super::variable_cleared;
use crate::analysis::shell::arguments::{is_listed, owned};
use crate::analysis::shell::interpret::{ARGUMENTS, Premise, Shell};
use crate::analysis::shell::value::{Stream, UNKNOWN, is_known};

pub const PROGRAMS: &[Program] = &[
    program("cd pushd").prints(change_folder),
    program("popd").acts(pop_folder),
    program("export declare typeset local readonly")
        .unless("-p -f")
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
    let mut variable = |name| {
        shell
            .elements(name)
            .map_or(UNKNOWN.into(), |elements| elements.concat())
    };
    let folder = match call.args.operands.first() {
        None => variable("HOME"),
        Some(&"-") => variable("OLDPWD"),
        Some(&folder) => folder.into(),
    };
    if call.name == "pushd" {
        shell.scope.pushed.push(shell.scope.folder.as_str().into());
    }
    depend_on(shell, &folder);
    shell.change_folder(&folder);
    // Any earlier command may have made the folder, or be `set -e`.
    if shell.analysis.commands.len() == 1 {
        shell.scope.unchecked_cd.clone_from(&shell.premise);
    }
    Stream::EMPTY
}

fn test(shell: &mut Shell, call: &Call) -> Stream {
    if let [option, path, ..] = call.words
        && is_listed("-d -e -f", option)
    {
        depend_on(shell, path);
    }
    Stream::EMPTY
}

fn depend_on(shell: &mut Shell, path: &str) {
    shell.premise = Some(Premise {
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
    let unexports =
        call.name == "export" && call.args.has("-n") || call.args.operands.contains(&"+x");
    for operand in &call.args.operands {
        let name = operand.split('=').next().unwrap_or_default();
        if let Some(value) = operand.get(name.len() + 1..) {
            shell.assign(name, vec![value.into()]);
        }
        if unexports {
            variable_cleared(shell, name);
            shell
                .scope
                .variables
                .entry(name.into())
                .and_modify(|variable| variable.is_exported = false);
        } else if call.name == "export" || call.args.has("-x") {
            shell.scope.export(name);
        }
    }
}

fn unset(shell: &mut Shell, call: &Call) {
    call.args
        .operands
        .iter()
        .for_each(|name| shell.assign(name, Vec::new()));
}

fn read(shell: &mut Shell, call: &Call) {
    let line = call.input.text().lines().next().unwrap_or_default();
    let names = &call.args.operands;
    let mut fields = line.trim().splitn(names.len().max(1), ' ');
    for name in names.iter().copied().chain(call.args.value("-a")) {
        let field = fields
            .next()
            .filter(|field| !field.is_empty() && (names.len() == 1 || is_known(line)));
        shell
            .scope
            .set(name, field.map_or(UNKNOWN.into(), String::from));
    }
}

fn read_array(shell: &mut Shell, call: &Call) {
    shell.scope.set_array(
        call.args.operand(0),
        call.input.text().lines().map(String::from).collect(),
    );
}

fn set(shell: &mut Shell, call: &Call) {
    shell.scope.exports_all =
        call.args.has("-a") || shell.scope.exports_all && call.args.operand(0) != "+a";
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
