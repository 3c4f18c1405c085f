//! What a program does with text that may be secret: prints it, prints a harmless part of it, or uses it.

use super::masks::{self, Kept};
use super::row::{Call, Program, program};
use crate::analysis::shell::arguments::is_listed;
use crate::analysis::shell::interpret::{Shell, Trace};
use crate::analysis::shell::value::{Stream, UNKNOWN, is_known};
use crate::domain::masking::is_secret_name;

pub const PROGRAMS: &[Program] = &[program("printenv").prints(print_variables)];

/// These print what they read, from files or from their input.
const FILTERS: &str = "cat grep egrep fgrep zgrep rg ag head tail sed awk mawk nawk cut sort uniq tr tee jq yq \
    tomlq json.tool less more bat batcat nl tac rev strings od hexdump xxd base32 base64 paste column fold iconv \
    diff sdiff comm";

/// These print nothing of their input.
const SINKS: &str = "wc md5 md5sum shasum sha1sum sha256sum sha512sum b2sum cksum ssh-add sleep";
const SINK_OPTIONS: &str = "--password-stdin --with-token";

/// These send their words to another machine.
const SENDERS: &str = "curl wget http https xh nc gh ssh mail";

/// What a listing is taken to hold where gate cannot see the environment, or where a search is aimed at secrets.
const USUAL_SECRETS: [&str; 5] = [
    "API_KEY",
    "TOKEN",
    "SECRET",
    "PASSWORD",
    "AWS_SECRET_ACCESS_KEY",
];

pub fn is_filter(name: &str) -> bool {
    is_listed(FILTERS, name)
}

/// Runs a filter, and passes on the traces of what it lets through.
pub fn filter(shell: &mut Shell, call: &Call, run: impl FnOnce(&mut Shell) -> Stream) -> Stream {
    let mut output = Stream::EMPTY;
    let mut traces = shell.traced_reads(|shell| output = run(shell));
    for operand in &call.args.operands {
        if operand.starts_with("/dev/fd/") {
            traces.extend(shell.held(operand));
        }
    }
    traces.extend_from_slice(&shell.flow.input);
    shell.spend(8 * traces.len());
    let kept = masks::kept(call);
    for trace in traces {
        if let Some(trace) = filtered(shell, trace, &kept) {
            shell.flow.output.push(trace);
        }
    }
    output
}

fn filtered(shell: &mut Shell, trace: Trace, kept: &Kept) -> Option<Trace> {
    match (trace, kept) {
        (_, Kept::Nothing) => None,
        (trace, Kept::Everything) => Some(trace),
        (Trace::File { place, .. }, _) => {
            if kept.hides_values(&[]) && masks::holds_only_settings(shell, &place) {
                return None;
            }
            Some(Trace::File {
                place,
                is_whole: false,
            })
        }
        (
            Trace::Environment {
                mut names,
                is_whole,
            },
            Kept::Lines(lines),
        ) => {
            if is_whole && !lines.is_inverted {
                names.extend(USUAL_SECRETS.map(String::from));
            }
            names.retain(|name| lines.may_keep(name));
            Some(Trace::Environment {
                names,
                is_whole: is_whole && lines.is_inverted,
            })
        }
        (Trace::Environment { names, .. }, _) if kept.hides_values(&names) => None,
        (Trace::Variable(_) | Trace::Command(_), Kept::Prefix) => None,
        (Trace::Command(_), _) if kept.hides_values(&[]) => None,
        (trace, _) => Some(trace),
    }
}

/// For any program that is not a filter, a wrapper or a builtin.
pub fn consume(shell: &mut Shell, name: &str, words: &[String]) {
    let is_sink = is_listed(SINKS, name) || words.iter().any(|word| is_listed(SINK_OPTIONS, word));
    if !is_sink {
        shell.expose_files(&shell.flow.input.clone());
    }
    if !is_listed(SENDERS, name) {
        return;
    }
    let mut sent = shell.flow.words.clone();
    sent.retain(|trace| matches!(trace, Trace::File { is_whole: true, .. }));
    // A token that is kept alone in a file is meant for a header.
    let is_data = |word: &String| !is_known(word) && !word.contains(": ");
    if words.iter().any(is_data) {
        shell.expose_files(&sent);
    }
}

/// For `echo` and `printf`, which have printed `text`.
pub fn print_words(shell: &mut Shell, text: &str) {
    if !is_known(text) {
        shell.spend(8 * shell.flow.words.len());
        shell.flow.output.extend_from_slice(&shell.flow.words);
    }
}

pub fn print_environment(shell: &mut Shell) -> Stream {
    let mut names = shell.world.variable_names();
    shell.spend(8 * shell.flow.sourced.len());
    names.extend(shell.flow.sourced.iter().cloned());
    names.retain(|name| {
        !shell.scope.variables.contains_key(name.as_str()) && shell.is_secret_variable(name)
    });
    if shell.is_remote {
        names = USUAL_SECRETS.map(String::from).into();
    } else if shell.scope.is_cleared {
        names.clear();
    }
    for (name, value) in shell.scope.exports() {
        if !is_known(value) && is_secret_name(name) {
            names.push(name.to_owned());
        }
    }
    shell.flow.output.push(Trace::Environment {
        names,
        is_whole: true,
    });
    Stream::of(UNKNOWN)
}

pub fn print_variables(shell: &mut Shell, call: &Call) -> Stream {
    if call.args.operands.is_empty() {
        return print_environment(shell);
    }
    for name in &call.args.operands {
        let traces = shell.variable_traces(name);
        shell.flow.output.extend(traces);
    }
    Stream::of(UNKNOWN)
}
