//! Proves that a command changes no file. This reads the tree alone, apart from the interpreter: that one passes over
//! whatever it does not know, and here whatever is not known counts as a write.
//!
//! It trusts that a name such as `ls` is the usual program, and that git's own config runs nothing that writes.

use super::arguments::{Grammar, is_listed};
use super::syntax::{Assigned, Assignment, Command, Part, Redirect, Word};

/// Programs and builtins that write no file and run no other program, whatever their words are.
const READERS: &str = ": [ basename cat cd cmp column comm cut df diff dirname du echo egrep exit false \
    fgrep fold grep head hexdump id jq ls md5sum nl nproc od paste popd printenv ps pushd pwd readlink \
    realpath rev seq sha1sum sha256sum shasum sleep stat strings tac tail test tr true type uname wc \
    which whoami";

/// git's subcommands that only write with one of [`GIT_WRITING_OPTIONS`].
const GIT_READERS: &str = "blame cat-file check-ignore describe diff diff-tree for-each-ref grep log \
    ls-files ls-remote ls-tree merge-base rev-list rev-parse shortlog show show-ref status";
const GIT_WRITING_OPTIONS: &str = "--ou[tput] --op[en-files-in-pager] -O --ext[-diff] --textc[onv] --filt[ers] --up[load-pack] --exe[c]";

/// With one of these, `git branch` and `git tag` only list.
const GIT_LISTING_OPTIONS: &str =
    "--list --contains --no-contains --merged --no-merged --points-at";

const FIND_WRITING_OPTIONS: &str = "-delete -fls -fprint -fprint0 -fprintf";
const FIND_RUNNING_OPTIONS: &str = "-exec -execdir -ok -okdir";

pub fn is_read_only(command: &Command) -> bool {
    match command {
        Command::Simple { assignments, words } => {
            assignments.iter().all(is_plain_assignment) && are_read_only(words) && is_reader(words)
        }
        Command::Redirected(command, redirects) => {
            redirects.iter().all(is_read_only_redirect) && is_read_only(command)
        }
        Command::Sequence(commands) | Command::Pipeline(commands) | Command::OneOf(commands) => {
            commands.iter().all(is_read_only)
        }
        Command::OnSuccess(body) | Command::OnFailure(body) | Command::Subshell(body) => {
            is_read_only(body)
        }
        Command::For { name, words, body } => {
            is_plain_variable(name) && are_read_only(words) && is_read_only(body)
        }
        Command::While { condition, body } => is_read_only(condition) && is_read_only(body),
        Command::Expand(words) => are_read_only(words),
        Command::Count { .. } | Command::Function { .. } | Command::Unparsed => false,
    }
}

fn are_read_only(words: &[Word]) -> bool {
    words.iter().flatten().all(is_read_only_part)
}

fn is_read_only_part(part: &Part) -> bool {
    match part {
        // A glob's qualifiers can run code in zsh.
        Part::Bare(text) => !text.contains('('),
        Part::Quoted(_) => true,
        // A subscript is evaluated, `=` assigns, and the other forms are not followed.
        Part::Parameter {
            name,
            operator,
            operand,
            ..
        } => {
            !name.contains('[')
                && !matches!(*operator, "=" | ":=" | "other")
                && operand.iter().all(is_read_only_part)
        }
        Part::Substitution { command, .. } | Part::Process(command) => is_read_only(command),
        Part::Number(_) => false,
    }
}

fn is_read_only_redirect(redirect: &Redirect) -> bool {
    match redirect {
        Redirect::Input(word) | Redirect::Text(word) => word.iter().all(is_read_only_part),
        Redirect::Output { target, .. } => literal(target).as_deref() == Some("/dev/null"),
        Redirect::Descriptor(_) => false,
    }
}

fn is_plain_assignment(assignment: &Assignment) -> bool {
    let Assigned::Scalar(word) = &assignment.value else {
        return false;
    };
    is_plain_variable(&assignment.name) && word.iter().all(is_read_only_part)
}

/// Whether setting a variable leaves alone what programs do. zsh ties `path` and its kin to `PATH`.
fn is_plain_variable(name: &str) -> bool {
    let is_lower_case = name
        .bytes()
        .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
    is_lower_case && !name.ends_with("path") || is_listed("LANG LC_ALL NO_COLOR TZ", name)
}

/// The text of a word that has no expansion and cannot turn into an option.
fn literal(word: &Word) -> Option<String> {
    let mut text = String::new();
    for part in word {
        match part {
            Part::Bare(bare) => {
                if let Some((before, _)) = bare.split_once(['*', '?', '[', '{'])
                    && bare != "["
                    && bare != "{}"
                {
                    let start = text.clone() + before;
                    if start.is_empty() || start.starts_with('-') {
                        return None;
                    }
                }
                text.push_str(bare);
            }
            Part::Quoted(quoted) => text.push_str(quoted),
            _ => return None,
        }
    }
    Some(text)
}

fn is_reader(words: &[Word]) -> bool {
    let Some((name, words)) = words.split_first() else {
        return true;
    };
    let Some(name) = literal(name) else {
        return false;
    };
    if is_listed(READERS, &name) {
        return true;
    }
    match words.iter().map(literal).collect::<Option<Vec<_>>>() {
        Some(words) => only_reads_with(&name, &words),
        None => false,
    }
}

/// Whether a simple command with these expanded words only reads.
pub fn is_reading_command(words: &[String]) -> bool {
    match words.split_first() {
        Some((name, words)) => is_listed(READERS, name) || only_reads_with(name, words),
        None => true,
    }
}

/// For the programs that write with some words and not with others.
fn only_reads_with(name: &str, words: &[String]) -> bool {
    let args = Grammar::default().parse(words);
    match name {
        "git" => is_git_reader(words),
        "sed" => is_sed_reader(words),
        "find" => is_find_reader(words),
        "xargs" => is_xargs_reader(words),
        "gh" => is_gh_reader(words),
        "base64" => !args.has("-o --o[utput]"),
        "rg" => !args.has("--pre --hostname-bin"),
        "sort" => !args.has("-o --o[utput] --co[mpress-program]"),
        "tree" => !args.has("-o -R"),
        "file" => !args.has("-C --co[mpile]"),
        "printf" => !args.has("-v"),
        "date" => words
            .iter()
            .all(|word| word.starts_with('+') || word == "-u"),
        "uniq" => args.operands.is_empty(),
        "command" => matches!(words, [option, ..] if option == "-v"),
        _ => false,
    }
}

fn is_git_reader(mut words: &[String]) -> bool {
    loop {
        match words {
            [option, _, rest @ ..] if option == "-C" => words = rest,
            [option, rest @ ..] if option == "--no-pager" => words = rest,
            _ => break,
        }
    }
    let Some((subcommand, words)) = words.split_first() else {
        return false;
    };
    if Grammar::default().parse(words).has(GIT_WRITING_OPTIONS) {
        return false;
    }
    let has_only = |options| words.iter().all(|word| is_listed(options, word));
    let first = words.first().map_or("", String::as_str);
    let lists = is_listed(GIT_LISTING_OPTIONS, first);
    match subcommand.as_str() {
        "branch" => lists || has_only("-a -r -v -vv --all --show-current"),
        "tag" => lists || first == "-l" || words.is_empty(),
        "remote" => has_only("-v") || first == "get-url",
        "config" => is_listed("--get --get-all --get-regexp --list -l", first),
        "stash" => is_listed("list show", first),
        "worktree" => first == "list",
        subcommand => is_listed(GIT_READERS, subcommand),
    }
}

/// The GitHub CLI's commands that only print what the server has.
fn is_gh_reader(words: &[String]) -> bool {
    match words {
        [command, rest @ ..] if command == "api" => {
            !Grammar::default().parse(rest).has("-X --method")
        }
        [command, action, ..] => {
            is_listed("pr issue run repo release workflow", command)
                && is_listed("view list diff checks status", action)
        }
        _ => false,
    }
}

/// What `find` and `xargs` run gets words that are not known here, so it must only read whatever they are.
fn is_find_reader(words: &[String]) -> bool {
    for (index, word) in words.iter().enumerate() {
        if is_listed(FIND_WRITING_OPTIONS, word) {
            return false;
        }
        let runs_reader = words
            .get(index + 1)
            .is_some_and(|program| is_listed(READERS, program));
        if is_listed(FIND_RUNNING_OPTIONS, word) && !runs_reader {
            return false;
        }
    }
    true
}

fn is_xargs_reader(words: &[String]) -> bool {
    for word in words {
        if !is_listed("-0 -r", word) {
            return is_listed(READERS, word);
        }
    }
    false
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
    // A slash after a backslash or inside brackets would shift which parts are patterns.
    if script.contains("\\/") || script.contains(['[', '\n']) {
        return false;
    }
    let parts: Vec<&str> = script.split('/').collect();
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
