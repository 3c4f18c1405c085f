//! Programs that take text and run it as shell. This is the only way that quoted text or a here-document becomes code.

use super::row::{Call, Program, program};
use crate::analysis::shell::arguments::{is_listed, owned};
use crate::analysis::shell::effect::Effect;
use crate::analysis::shell::interpret::{ARGUMENTS, Shell};
use crate::analysis::shell::value::{DOWNLOADED, Stream, UNKNOWN, base_name};

const SHELLS: &str = "sh bash zsh dash ksh ash fish";

pub const PROGRAMS: &[Program] = &[
    program(SHELLS)
        .valued("-o -O --rcfile --init-file")
        .options_first()
        .unless("-n")
        .prints(start),
    program("eval")
        .options_first()
        .prints(|shell, call| shell.run_text(&call.words.join(" "), call.input)),
    program("source .").options_first().prints(source),
];

/// Runs `script` in a new shell, which sees only exported variables.
pub fn run_script(shell: &mut Shell, script: &str, arguments: &[&str], input: &Stream) -> Stream {
    shell.subshell(|shell| {
        shell.drop_unexported();
        shell.scope.set_array(ARGUMENTS, owned(arguments));
        shell.run_program(script, input)
    })
}

fn start(shell: &mut Shell, call: &Call) -> Stream {
    if let Some(option) = call.args.operand(0).strip_prefix('+') {
        // `+x` switches an option off, and more options may follow it.
        let rest = call
            .args
            .operands_from(1 + usize::from(option.ends_with(['o', 'O'])));
        return shell.execute(&owned(&[&[call.name], rest].concat()), call.input);
    }
    let first = call.args.operand(0);
    let rest = call.args.operands_from(1);
    if call.args.has("-c") {
        return shell.subshell(|shell| {
            shell.scope.set("0", call.args.operand(1));
            shell.scope.export("0");
            run_script(shell, first, call.args.operands_from(2), call.input)
        });
    }
    let reads_input = call.args.has("-s") || matches!(first, "" | "-" | "/dev/stdin");
    let source = if reads_input {
        call.input.clone()
    } else {
        shell.content(first)
    };
    match source {
        Stream::Text(script) if reads_input && script.trim() == UNKNOWN.to_string() => {
            shell.record(Effect::CannotTell(
                "it pipes text that only exists at run time into a shell".into(),
            ));
            Stream::of(UNKNOWN)
        }
        Stream::Text(script) if reads_input => run_script(shell, &script, rest, &Stream::EMPTY),
        Stream::Text(script) => run_script(shell, &script, rest, call.input),
        // A script on the disk is a program like any other.
        Stream::File(_) | Stream::Committed(_) | Stream::Edits { .. } => call.input.transformed(),
    }
}

/// Runs `./name` if this same command wrote it and it is shell.
pub fn run_written_script(
    shell: &mut Shell,
    path: &str,
    words: &[String],
    input: &Stream,
) -> Option<Stream> {
    if !path.contains('/') {
        return None;
    }
    let Stream::Text(script) = shell.content(path) else {
        return None;
    };
    if script.starts_with(DOWNLOADED) && !path.ends_with(".sh") {
        // A downloaded binary is an installation like any other.
        return None;
    }
    let first_line = script.lines().next().unwrap_or_default();
    if let Some(interpreter) = first_line.strip_prefix("#!")
        && !interpreter
            .split(' ')
            .any(|word| is_listed(SHELLS, base_name(word)))
    {
        return None;
    }
    let arguments: Vec<&str> = words.iter().map(String::as_str).collect();
    Some(run_script(shell, &script, &arguments, input))
}

fn source(shell: &mut Shell, call: &Call) -> Stream {
    let path = call.args.operand(0);
    let content = shell.content_or_input(path, call.input);
    if let Stream::Text(script) = &content {
        return shell.run_text(script, call.input);
    }
    // Hidden files are settings, whose values must not reach a message, or start-up scripts such as `~/.nvm/nvm.sh`,
    // which are long and not the agent's doing.
    let absolute = shell.absolute(path);
    let below = absolute
        .strip_prefix(&shell.scope.folder)
        .unwrap_or(&absolute);
    let name = base_name(&absolute);
    if name.starts_with(".env") || name.ends_with(".env") {
        shell.note_sourced(&absolute);
        return Stream::EMPTY;
    }
    if below.contains("/.") || below.starts_with("/etc/") {
        return Stream::EMPTY;
    }
    match shell.open(&content) {
        Some(script) => shell.run_text(&script, call.input),
        None => Stream::EMPTY,
    }
}
