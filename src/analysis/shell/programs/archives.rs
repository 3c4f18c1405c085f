//! Programs that pack and unpack archives. An archive's listing is not read.

use super::row::{Call, Program, program};
use crate::analysis::shell::arguments::Grammar;
use crate::analysis::shell::effect::Act::{Move, Read, Write};
use crate::analysis::shell::interpret::Shell;
use crate::analysis::shell::value::{NAME, inside};

pub const PROGRAMS: &[Program] = &[
    program("tar bsdtar").acts(tar),
    program("zip").acts(zip),
    program("unzip")
        .valued("-d -x -P")
        .unless("-l -t -p -v -Z")
        .acts(|shell, call| extract(shell, call.args.value("-d"), call.args.operands_from(1))),
    program("7z 7za 7zz")
        .subcommand("x e")
        .attached("-o -p")
        .acts(|shell, call| extract(shell, call.args.value("-o"), call.args.operands_from(1))),
    program("split").valued("-a -b -C -l -n").acts(split),
];

fn tar(shell: &mut Shell, call: &Call) {
    // The old spelling, `tar czf a.tgz src`, leaves out the dash.
    let mut words = call.words.to_vec();
    if let Some(first) = words.first_mut()
        && !first.starts_with('-')
    {
        first.insert(0, '-');
    }
    let args = Grammar::valued("-f -C -T -X --file --directory --exclude").parse(&words);
    let folder = args.value("-C --directory");
    if args.has("-c -r -u --create --append --update") {
        shell.touch(Write, args.value("-f --file").unwrap_or_default());
        let act = if args.has("--remove-files") {
            Move
        } else {
            Read
        };
        for member in &args.operands {
            shell.touch(act, &inside(folder, member));
        }
    } else if args.has("-x --extract --get") && !args.has("-O --to-stdout") {
        extract(shell, folder, &args.operands);
    }
}

fn zip(shell: &mut Shell, call: &Call) {
    // Everything after `-x` is a pattern to leave out.
    let included = call
        .words
        .split(|word| word == "-x")
        .next()
        .unwrap_or_default();
    let args = Grammar::default().parse(included);
    shell.touch(Write, args.operand(0));
    let act = if args.has("-m --move") { Move } else { Read };
    shell.touch_all(act, args.operands_from(1));
}

fn split(shell: &mut Shell, call: &Call) {
    shell.touch(Read, call.args.operand(0));
    shell.touch(Write, &format!("{}{NAME}", call.args.operand(1)));
}

/// What is written is the members that are named, or else something in the folder.
fn extract(shell: &mut Shell, folder: Option<&str>, members: &[&str]) {
    if members.is_empty() {
        shell.touch(Write, &inside(folder, &NAME.to_string()));
    }
    for member in members {
        shell.touch(Write, &inside(folder, member));
    }
}
