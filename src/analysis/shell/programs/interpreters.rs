//! Python, Node, Perl and Ruby. Their inline code is searched for the writes and commands that are plain to see.

use super::row::{Call, Program, program};
use super::shells::run_script;
use super::showing;
use crate::analysis::shell::effect::{Act, Effect};
use crate::analysis::shell::inline::{self, Language, Printed};
use crate::analysis::shell::interpret::{Shell, Trace};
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
    program("php lua")
        .valued("-r -e -c -d")
        .options_first()
        .acts(|shell, call| {
            if call.args.has("-r -e -c") {
                return;
            }
            note_script(shell, call);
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
        return shell.spawn(&call.args.operands, call.input);
    }
    if call.args.has("-c") {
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
    let first_file = if call.args.has("-e -E") { 0 } else { 1 };
    if call.args.has("-i -n -p") {
        let act = if call.args.has("-i") {
            Act::Write
        } else {
            Act::Read
        };
        shell.touch_all(act, call.args.operands_from(first_file));
    }
    interpret(shell, call, language, "-e -E");
}

fn interpret(shell: &mut Shell, call: &Call, language: Language, code_options: &str) {
    if call.args.has(code_options) {
        let lines: Vec<&str> = call.args.values(code_options).collect();
        let text = lines.join("\n");
        if language == Language::JavaScript && call.args.has("-p -pe --print") {
            note_printed(shell, inline::printed(language, &text, true));
        }
        return code(shell, language, &text, &call.args.operands);
    }
    note_script(shell, call);
    let source = match call.args.operand(0) {
        "" | "-" | "/dev/stdin" => call.input.clone(),
        path => shell.content(path),
    };
    code(shell, language, source.text(), call.args.operands_from(1));
}

/// A script is a program to the rules, as in `python manage.py flush` and `php artisan db:wipe`.
fn note_script(shell: &mut Shell, call: &Call) {
    if !matches!(call.args.operand(0), "" | "-") {
        shell.note_command(&call.args.operands, call.input);
    }
}

fn note_printed(shell: &mut Shell, printed: Vec<Printed>) {
    for item in printed {
        let traces: Vec<Trace> = match item {
            Printed::Variable(name) => shell.variable_traces(&name),
            Printed::File(path) => shell.traced_reads(|shell| shell.touch(Act::Read, &path)),
            Printed::Environment => {
                showing::print_environment(shell);
                continue;
            }
        };
        shell.flow.output.extend(traces);
    }
}

fn code(shell: &mut Shell, language: Language, code: &str, arguments: &[&str]) {
    if code.trim_start().starts_with(DOWNLOADED) {
        shell.record(Effect::RunDownload);
    }
    if code.trim() == UNKNOWN.to_string() || !shell.spend(code.len()) {
        return;
    }
    let home = shell.variable("HOME");
    let visible = inline::read(language, code, &home, arguments);
    if visible.is_incomplete {
        shell.record(Effect::CannotTell(
            "its inline code builds too many paths, or too long a command, to follow".into(),
        ));
    }
    for (act, path) in &visible.writes {
        for effect in shell.effects_of(|shell| shell.touch(*act, path)) {
            record_from_code(shell, effect);
        }
    }
    note_printed(shell, inline::printed(language, code, false));
    for command in &visible.commands {
        let run = |shell: &mut Shell| run_script(shell, &command.script, &[], &Stream::EMPTY);
        let mut printed = Vec::new();
        for effect in shell.effects_of(|shell| printed = shell.captured(run).1) {
            record_from_code(shell, effect);
        }
        if command.is_shown {
            shell.flow.output.extend(printed);
        }
    }
}

/// The call may sit in a branch that never runs, and its words are only partly known. So an effect that merely says
/// that something is unknown is dropped, and a delete counts as a change.
fn record_from_code(shell: &mut Shell, effect: Effect) {
    match effect {
        Effect::File(Act::Delete { recursive: true }, place) => {
            shell.record(Effect::File(Act::WriteTree, place.clone()));
            shell.record(Effect::DeleteFromCode(place));
        }
        Effect::File(Act::Delete { .. } | Act::Move, place) => {
            shell.record(Effect::File(Act::WriteTree, place))
        }
        Effect::CannotTell(_) | Effect::DiscardSomewhere => {}
        // Scripts often try git out in a repository of their own.
        Effect::Sweep(_) | Effect::Commit | Effect::Push => {}
        effect => shell.record(effect),
    }
}
