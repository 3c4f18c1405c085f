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
    ls-files ls-tree merge-base rev-list rev-parse shortlog show show-ref status";
const GIT_WRITING_OPTIONS: &str =
    "--ou[tput] --op[en-files-in-pager] -O --ext[-diff] --textc[onv] --filt[ers]";

const FIND_WRITING_OPTIONS: &str =
    "-delete -exec -execdir -ok -okdir -fls -fprint -fprint0 -fprintf";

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
        "find" => !words
            .iter()
            .any(|word| is_listed(FIND_WRITING_OPTIONS, word)),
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
    match subcommand.as_str() {
        "branch" => has_only("-a -r -v -vv --all --list --show-current"),
        "remote" => has_only("-v"),
        "tag" => has_only("-l --list"),
        "stash" | "worktree" => words == ["list"],
        subcommand => is_listed(GIT_READERS, subcommand),
    }
}

/// Only `sed -n 10,20p` and its like: any other script may hold a `w` or an `e`.
fn is_sed_reader(words: &[String]) -> bool {
    let [quiet, script, files @ ..] = words else {
        return false;
    };
    quiet == "-n"
        && script
            .chars()
            .all(|c| c.is_ascii_digit() || ",$p; ".contains(c))
        && !files.iter().any(|file| file.starts_with('-'))
}
