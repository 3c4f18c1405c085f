//! Which programs change no file, and with which words.

use super::git::is_git_reader;
use crate::analysis::shell::arguments::{Grammar, is_listed};

/// Programs and builtins that write no file and run no other program, whatever their words are.
const READERS: &str = ": [ basename cat cd cmp column comm cut df diff dirname du echo egrep exit false \
    fgrep fold grep head hexdump id jq ls md5 md5sum nl nproc od paste pgrep popd printenv ps pushd pwd \
    readlink realpath rev seq sha1sum sha256sum shasum sleep stat strings tac tail test tr true type uname \
    wc which whoami";

const FIND_WRITING_OPTIONS: &str = "-delete -fls -fprint -fprint0 -fprintf";
const FIND_RUNNING_OPTIONS: &str = "-exec -execdir -ok -okdir";

const CURL_FLAGS: &str =
    "-f -i -I -k -L -s -S -v --compressed --fail --head --location --show-error --silent";
const CURL_VALUED: &str = "-A -H -m --connect-timeout --header --max-time";

/// Whether a simple command with these expanded words only reads.
pub fn is_reading_command(words: &[String]) -> bool {
    match words.split_first() {
        Some((name, words)) => always_reads(name) || only_reads_with(name, words),
        None => true,
    }
}

pub fn always_reads(name: &str) -> bool {
    is_listed(READERS, without_system_folder(name))
}

fn without_system_folder(name: &str) -> &str {
    let short = name.strip_prefix("/usr/bin/");
    short.or(name.strip_prefix("/bin/")).unwrap_or(name)
}

/// For the programs that write with some words and not with others.
pub fn only_reads_with(name: &str, words: &[String]) -> bool {
    let args = Grammar::default().parse(words);
    let first = words.first().map_or("", String::as_str);
    match without_system_folder(name) {
        "awk" => is_awk_reader(words),
        "base64" => !args.has("-o --o[utput]"),
        "command" => first == "-v" || is_reading_command(words),
        "curl" => is_curl_reader(words),
        "date" => words
            .iter()
            .all(|word| word.starts_with('+') || word == "-u"),
        "docker" => is_listed("images info inspect logs ps version", first),
        "file" => !args.has("-C --co[mpile]"),
        "find" => is_find_reader(words),
        "gh" => is_gh_reader(words),
        "git" => is_git_reader(words),
        "gofmt" => args.has_only("-d -e -l -s"),
        "lsof" => !words.iter().any(|word| word.contains('D')),
        "printf" => !args.has("-v"),
        "read" => args.has_only("-r") && args.operands.iter().all(|name| is_plain_variable(name)),
        "rg" => !args.has("--pre --hostname-bin"),
        "sed" => is_sed_reader(words),
        "sort" => !args.has("-o --o[utput] --co[mpress-program]"),
        "tmux" => is_tmux_reader(words),
        "tree" => !args.has("-o -R"),
        "uniq" => args.operands.is_empty(),
        "xargs" => is_xargs_reader(words),
        // A second file is its output.
        "xxd" => words.len() <= 1,
        _ => false,
    }
}

/// Whether setting a variable leaves alone what programs do. zsh ties `path` and its kin to `PATH`.
pub fn is_plain_variable(name: &str) -> bool {
    let is_lower_case = name
        .bytes()
        .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
    is_lower_case && !name.ends_with("path") || is_listed("IFS LANG LC_ALL NO_COLOR TZ", name)
}

/// A program that has no redirection, pipe, `system` call or extension.
fn is_awk_reader(words: &[String]) -> bool {
    let args = Grammar::valued("-F -v").parse(words);
    if !args.has_only("-F -v") {
        return false;
    }
    let program = args.operand(0).replace(">=", " ").replace("||", " ");
    let may_redirect = program.contains('>') && program.contains("print");
    let may_run = program.contains(['|', '@']) || program.contains("system");
    !may_redirect && !may_run && !program.contains("\\\n")
}

/// A request that sends no data, whose answer is only printed.
fn is_curl_reader(words: &[String]) -> bool {
    let args = Grammar::valued(CURL_VALUED).parse(words);
    args.has_only(&format!("{CURL_FLAGS} {CURL_VALUED}"))
}

/// The GitHub CLI's commands that deal with the server alone. `pr create` may push, and `pr merge` may switch branches.
fn is_gh_reader(words: &[String]) -> bool {
    match words {
        [command, ..] if command == "api" => true,
        [command, action, ..] if command == "issue" && is_listed("close create", action) => true,
        [command, action, ..] => {
            is_listed("auth issue pr release repo run workflow", command)
                && is_listed(
                    "checks comment diff edit list ready review status view watch",
                    action,
                )
        }
        _ => false,
    }
}

/// A word that ends in `;` starts another command, and a format runs what is in `#(…)`.
fn is_tmux_reader(words: &[String]) -> bool {
    let Some((command, words)) = words.split_first() else {
        return false;
    };
    let may_run = |word: &String| word.ends_with(';') || word.contains("#(");
    is_listed(
        "capture-pane has-session list-panes list-sessions list-windows ls",
        command,
    ) && !words.iter().any(may_run)
}

/// What `find` and `xargs` run gets words that are not known here, so it must only read whatever they are.
fn is_find_reader(words: &[String]) -> bool {
    for (index, word) in words.iter().enumerate() {
        if is_listed(FIND_WRITING_OPTIONS, word) {
            return false;
        }
        let runs_reader = words
            .get(index + 1)
            .is_some_and(|program| always_reads(program));
        if is_listed(FIND_RUNNING_OPTIONS, word) && !runs_reader {
            return false;
        }
    }
    true
}

fn is_xargs_reader(words: &[String]) -> bool {
    let grammar = Grammar {
        stops_at_operand: true,
        ..Grammar::valued("-I -L -n -P")
    };
    let args = grammar.parse(words);
    args.has_only("-0 -I -L -n -P -r")
        && args.values("-I").all(|marker| marker == "{}")
        && always_reads(args.operand(0))
}

/// Only scripts that print a range or substitute. Any other may hold a `w` or an `e`.
fn is_sed_reader(mut words: &[String]) -> bool {
    while let [option, rest @ ..] = words
        && is_listed("-n -E -r", option)
    {
        words = rest;
    }
    let [script, files @ ..] = words else {
        return false;
    };
    if files.iter().any(|file| file.starts_with('-')) {
        return false;
    }
    let delimiter = match script.as_bytes() {
        [b's', b'#', ..] => '#',
        [b's', b'|', ..] => '|',
        _ => '/',
    };
    // A delimiter after a backslash or inside brackets would shift which parts are patterns.
    if script.contains(&format!("\\{delimiter}")) || script.contains(['[', '\n']) {
        return false;
    }
    let parts: Vec<&str> = script.split(delimiter).collect();
    if let ["s", _pattern, _replacement, flags] = parts[..] {
        return flags.chars().all(|c| "gp".contains(c));
    }
    // Every second part is a pattern, as in `/start/,/end/p`.
    let is_range_or_print = |part: &&str| {
        part.chars()
            .all(|c| c.is_ascii_digit() || ",+$p; ".contains(c))
    };
    parts.iter().step_by(2).all(is_range_or_print)
}
