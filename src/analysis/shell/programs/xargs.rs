//! Programs that build commands from a list of items.

use super::row::{Call, Program, program};
use super::shells::run_script;
use crate::analysis::shell::arguments::owned;
use crate::analysis::shell::interpret::Shell;
use crate::analysis::shell::value::{Stream, UNKNOWN, base_name};

pub const PROGRAMS: &[Program] = &[
    program("xargs")
        .valued(XARGS_OPTIONS)
        .attached("-i")
        .options_first()
        .prints(xargs),
    program("parallel")
        .valued("-j -n -N -I --jobs")
        .options_first()
        .prints(parallel),
];

const XARGS_OPTIONS: &str =
    "-I -J -R -S -n -P -L -d -a -s -E --max-args --max-procs --delimiter --arg-file";

fn xargs(shell: &mut Shell, call: &Call) -> Stream {
    let command = &call.args.operands;
    let placeholder = match call.args.value("-I -i --replace") {
        Some("") => Some("{}"),
        None if call.args.has("--replace") => Some("{}"),
        given => given,
    };
    let items = items(shell, call, placeholder.is_some());
    shell.flow.words.extend_from_slice(&shell.flow.input);
    if command.is_empty() {
        shell.flow.output.extend_from_slice(&shell.flow.input);
        return Stream::line(&items.join(" "));
    }
    if placeholder.is_some() {
        return shell.for_items(&items, |shell, item| {
            let words = filled(shell, command, placeholder, item);
            shell.spawn(&words, &Stream::EMPTY)
        });
    }
    if call.args.has("-n -L --max-args") {
        return shell.for_items(&items, |shell, item| run_batch(shell, call, &[item.into()]));
    }
    run_batch(shell, call, &items)
}

fn items(shell: &mut Shell, call: &Call, has_placeholder: bool) -> Vec<String> {
    let mut input = match call.args.value("-a --arg-file") {
        Some(path) => shell.content(path),
        None => call.input.clone(),
    };
    // A hidden file may hold secrets, which must not reach a message.
    if let Stream::File(path) = &input
        && !base_name(path).starts_with('.')
        && !call.args.operands.is_empty()
        && let Some(list) = shell.open(&input)
    {
        input = Stream::Text(list.trim_start_matches('\u{FEFF}').replace('\0', "\n"));
    }
    if input.text().is_empty() {
        return vec![UNKNOWN.into()];
    }
    if has_placeholder || call.args.has("-0 -d --null --delimiter") {
        return input.lines();
    }
    input
        .text()
        .split_ascii_whitespace()
        .map(String::from)
        .collect()
}

/// The items go at the end, or where BSD's `-J` marks their place.
fn run_batch(shell: &mut Shell, call: &Call, items: &[String]) -> Stream {
    let mut words = owned(&call.args.operands);
    if let Some(mark) = call.args.value("-J")
        && let Some(index) = words.iter().position(|word| word == mark)
    {
        words.splice(index..=index, items.iter().cloned());
    } else {
        words.extend_from_slice(items);
    }
    shell.spawn(&words, &Stream::EMPTY)
}

fn parallel(shell: &mut Shell, call: &Call) -> Stream {
    let mut lists = call.args.operands.split(|&word| word == ":::");
    let command = lists.next().unwrap_or_default();
    let items = match lists.next() {
        Some(items) => owned(items),
        None => call.input.lines(),
    };
    let mark = call.args.value("-I").unwrap_or("{}");
    let placeholder = if command.iter().any(|word| word.contains(mark)) {
        Some(mark)
    } else {
        None
    };
    shell.for_items(&items, |shell, item| {
        let script = filled(shell, command, placeholder, item).join(" ");
        run_script(shell, &script, &[], &Stream::EMPTY)
    })
}

/// `command` with `item` in the place of `placeholder`, or else at the end.
fn filled(
    shell: &mut Shell,
    command: &[&str],
    placeholder: Option<&str>,
    item: &str,
) -> Vec<String> {
    let Some(placeholder) = placeholder else {
        return owned(&[command, &[item]].concat());
    };
    let mut words = Vec::new();
    for word in command {
        let growth = word.matches(placeholder).count().saturating_mul(item.len());
        if !shell.spend(growth) {
            break;
        }
        words.push(word.replace(placeholder, item));
    }
    words
}
