//! Programs whose output can be worked out, so that a path or a script built from it is known too.

use super::row::{Call, Program, program};
use super::showing::print_words;
use crate::analysis::shell::effect::Act;
use crate::analysis::shell::interpret::Shell;
use crate::analysis::shell::limit::MAX_RANGE;
use crate::analysis::shell::value::{NAME, STAR, Stream, UNKNOWN, base_name, is_open, unescape};

pub const PROGRAMS: &[Program] = &[
    program("echo").options_first().prints(echo),
    program("printf")
        .valued("-v")
        .options_first()
        .prints(printf),
    program("cat").operands(Act::Read).prints(concatenate),
    program("tee sponge").operands(Act::Write).prints(tee),
    program("pwd").prints(|shell, _| Stream::line(&shell.scope.folder)),
    program("realpath readlink")
        .prints(|shell, call| Stream::line(&shell.absolute(call.args.operand(0)))),
    program("dirname").prints(dirname),
    program("basename").prints(basename),
    program("which").prints(|_, call| located(call.args.operand(0))),
    program("mktemp").valued("-p --suffix").prints(mktemp),
    program("yes").prints(|_, call| Stream::line(call.args.operands_or("y")[0])),
    program("date whoami id hostname uname uuidgen nproc").prints(|_, _| Stream::of(NAME)),
    program("seq").valued("-f -s").prints(sequence),
    program("ls").valued("-I -w -T").prints(list),
];

/// Where a program is installed: some folder, under its own name.
pub fn located(name: &str) -> Stream {
    Stream::line(&format!("{UNKNOWN}/{name}"))
}

fn echo(shell: &mut Shell, call: &Call) -> Stream {
    let mut words = call.words;
    while let [option, rest @ ..] = words
        && matches!(option.as_str(), "-n" | "-e" | "-E" | "-ne" | "-en")
    {
        words = rest;
    }
    let text = words.join(" ");
    print_words(shell, &text);
    if call.args.has("-e") {
        Stream::line(&unescape(&text))
    } else {
        Stream::line(&text)
    }
}

fn printf(shell: &mut Shell, call: &Call) -> Stream {
    let format = unescape(call.args.operand(0)).replace('\0', "\n");
    let mut values = call.args.operands_from(1).iter();
    let mut text = String::new();
    while shell.spend(format.len()) {
        let unused = values.len();
        let mut rest = format.as_str();
        while let Some((before, directive)) = rest.split_once('%') {
            let conversion =
                directive.trim_start_matches(|c: char| c.is_ascii_digit() || "-+.#".contains(c));
            text.push_str(before);
            text.push_str(if conversion.starts_with('%') {
                "%"
            } else {
                values.next().unwrap_or(&"")
            });
            rest = conversion.get(1..).unwrap_or_default();
        }
        text.push_str(rest);
        if values.len() == 0 || values.len() == unused {
            break;
        }
    }
    match call.args.value("-v") {
        Some(name) => shell.assign(name, vec![text]),
        None => {
            print_words(shell, &text);
            return Stream::Text(text);
        }
    }
    Stream::EMPTY
}

fn concatenate(shell: &mut Shell, call: &Call) -> Stream {
    shell.each(call.args.operands_or("-"), |shell, source| {
        shell.content_or_input(source, call.input)
    })
}

fn tee(shell: &mut Shell, call: &Call) -> Stream {
    for path in &call.args.operands {
        if shell.spend(call.input.text().len()) {
            shell.store(path, call.input.clone(), call.args.has("-a --append"));
        }
    }
    call.input.clone()
}

fn dirname(_: &mut Shell, call: &Call) -> Stream {
    match call.args.operand(0).trim_end_matches('/').rsplit_once('/') {
        Some(("", _)) => Stream::line("/"),
        Some((folder, _)) => Stream::line(folder),
        None if call.args.operand(0).contains(is_open) => Stream::of(UNKNOWN),
        None => Stream::line("."),
    }
}

fn basename(_: &mut Shell, call: &Call) -> Stream {
    let name = base_name(call.args.operand(0));
    if name.contains(is_open) {
        Stream::of(NAME)
    } else {
        Stream::line(name.strip_suffix(call.args.operand(1)).unwrap_or(name))
    }
}

fn mktemp(shell: &mut Shell, call: &Call) -> Stream {
    let template = call.args.operands.first();
    let name = format!(
        "{}{NAME}",
        template.unwrap_or(&"tmp.").trim_end_matches('X')
    );
    if let Some(folder) = call.args.value("-p --tmpdir") {
        return Stream::line(&format!("{folder}/{name}"));
    }
    if template.is_some() && !call.args.has("-t --tmpdir") {
        return Stream::line(&name);
    }
    let folder = match shell.elements("TMPDIR") {
        Some(elements) => elements.concat(),
        None => "/tmp".into(),
    };
    Stream::line(&format!("{folder}/{name}"))
}

fn sequence(_: &mut Shell, call: &Call) -> Stream {
    let numbers: Option<Vec<u32>> = call
        .args
        .operands
        .iter()
        .map(|number| number.parse().ok())
        .collect();
    let (first, step, last) = match numbers.as_deref() {
        Some(&[last]) => (1, 1, last),
        Some(&[first, last]) => (first, 1, last),
        Some(&[first, step, last]) if step > 0 => (first, step, last),
        _ => return Stream::of(UNKNOWN),
    };
    if u64::from(last.saturating_sub(first)) > MAX_RANGE {
        return Stream::of(UNKNOWN);
    }
    Stream::Text(
        (first..=last)
            .step_by(step as usize)
            .map(|number| format!("{number}\n"))
            .collect(),
    )
}

/// The working folder's entries as a glob, or the operands where they name themselves.
fn list(shell: &mut Shell, call: &Call) -> Stream {
    if call.args.operands.is_empty() {
        return Stream::of(STAR);
    }
    shell.each(&call.args.operands, |_, path| {
        if call.args.has("-d") || path.contains(STAR) {
            Stream::line(path)
        } else {
            Stream::line(&UNKNOWN.to_string())
        }
    })
}
