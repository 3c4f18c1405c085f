//! Python, Node, Perl and Ruby. Their inline code is searched for visible writes and nothing else.

use super::row::{Call, Program, program};
use super::shells::run_script;
use crate::analysis::shell::arguments::owned;
use crate::analysis::shell::effect::{Act, Effect};
use crate::analysis::shell::inline::{self, Language};
use crate::analysis::shell::interpret::Shell;
use crate::analysis::shell::value::{DOWNLOADED, Stream, UNKNOWN};

pub const PROGRAMS: &[Program] = &[
    program("python python2 python3 pypy3 py")
        .valued("-W -X")
        .options_first()
        .prints(python),
    program("node nodejs bun tsx ts-node")
        .valued("-e -p -pe -r --eval --print --require --import --input-type")
        .options_first()
        .acts(|shell, call| {
            interpret(
                shell,
                call,
                Language::JavaScript,
                "-e -p -pe --eval --print",
            )
        }),
    program("deno")
        .subcommand("eval")
        .acts(|shell, call| code(shell, Language::JavaScript, call.args.operand(0), &[])),
    program("php lua pwsh")
        .valued("-r -e -c")
        .unless("-r -e -c")
        .options_first()
        .acts(|shell, call| {
            if matches!(call.args.operand(0), "" | "-") && call.input.text().starts_with(DOWNLOADED)
            {
                shell.record(Effect::RunDownload);
            }
        }),
    program("perl")
        .valued("-e -E -I")
        .attached("-i -M -m -F -x -C")
        .options_first()
        .acts(|shell, call| line_editor(shell, call, Language::Perl)),
    program("ruby")
        .valued("-e -I -r -C")
        .attached("-i -F -x -W")
        .options_first()
        .acts(|shell, call| line_editor(shell, call, Language::Ruby)),
];

/// `-c` and `-m` end Python's own options, so what they introduce is read as the first operand.
fn python(shell: &mut Shell, call: &Call) -> Stream {
    if call.args.has("-m") {
        return shell.subshell(|shell| shell.execute(&owned(&call.args.operands), call.input));
    } else if call.args.has("-c") {
        code(
            shell,
            Language::Python,
            call.args.operand(0),
            call.args.operands_from(1),
        );
    } else {
        interpret(shell, call, Language::Python, "");
    }
    call.input.transformed()
}

/// Perl and Ruby edit their operands in place under `-i`, and read them under `-n` and `-p`.
fn line_editor(shell: &mut Shell, call: &Call, language: Language) {
    let files = call.args.operands_from((!call.args.has("-e -E")).into());
    if call.args.has("-i -n -p") {
        let act = if call.args.has("-i") {
            Act::Write
        } else {
            Act::Read
        };
        files.iter().for_each(|path| shell.touch(act, path));
    }
    interpret(shell, call, language, "-e -E");
}

fn interpret(shell: &mut Shell, call: &Call, language: Language, code_options: &str) {
    if call.args.has(code_options) {
        let lines: Vec<&str> = call.args.values(code_options).collect();
        return code(shell, language, &lines.join("\n"), &call.args.operands);
    }
    let source = match call.args.operand(0) {
        "" | "-" | "/dev/stdin" => call.input.clone(),
        path => shell.content(path),
    };
    code(shell, language, source.text(), call.args.operands_from(1));
}

fn code(shell: &mut Shell, language: Language, code: &str, arguments: &[&str]) {
    if code.trim_start().starts_with(DOWNLOADED) {
        shell.record(Effect::RunDownload);
    }
    if code.trim() == UNKNOWN.to_string() || !shell.spend(code.len()) {
        return;
    }
    let home = shell
        .elements("HOME")
        .map_or(UNKNOWN.into(), |elements| elements.concat());
    let visible = inline::read(language, code, &home, arguments);
    visible
        .writes
        .iter()
        .for_each(|(act, path)| shell.touch(*act, path));
    // The call may sit in a branch or a function that never runs, so only the changes to files are kept.
    let change_to_files = |effect| match effect {
        Effect::File(Act::Read, _) => None,
        Effect::File(Act::Delete { .. } | Act::Move, place) => {
            Some(Effect::File(Act::WriteTree, place))
        }
        Effect::File(..) => Some(effect),
        _ => None,
    };
    shell.keeping(change_to_files, |shell| {
        visible
            .commands
            .iter()
            .for_each(|command| drop(run_script(shell, command, &[], &Stream::EMPTY)));
    });
}
