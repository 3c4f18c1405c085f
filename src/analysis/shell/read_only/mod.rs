//! Proves that a command changes no file. This reads the tree alone, apart from the interpreter: that one passes over
//! whatever it does not know, and here whatever is not known counts as a write.
//!
//! It trusts that a name such as `ls` is the usual program, and that git's own config runs nothing that writes.

mod git;
mod programs;

pub use self::programs::is_reading_command;
use self::programs::{always_reads, is_plain_variable, only_reads_with};
use super::syntax::{Assigned, Assignment, Command, Part, Redirect, Word};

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

/// The text of a word that has no expansion and cannot turn into an option.
fn literal(word: &Word) -> Option<String> {
    let mut text = String::new();
    for part in word {
        match part {
            Part::Bare(bare) => {
                if let Some((before, _)) = bare.split_once(['*', '?', '[', '{'])
                    && !matches!(bare.as_str(), "[" | "{}" | "-I{}")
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
    if always_reads(&name) {
        return true;
    }
    match words.iter().map(literal).collect::<Option<Vec<_>>>() {
        Some(words) => only_reads_with(&name, &words),
        None => false,
    }
}
