//! What inline code prints of the environment, and which files it prints.

use std::collections::BTreeMap;

use super::tokens::Token::{self, Mark, Name, Template, Text};
use super::tokens::{following, split_arguments};
use crate::analysis::shell::arguments::is_listed;

const PRINTERS: &str = "print pprint pp p puts printf say log info dir table error";
const FILE_READERS: &str = "open readFileSync readTextFileSync read";

/// Around or after a value, these tell something about it without showing it.
const SUMMARIES: &str =
    "bool len Boolean keys length size defined exists sorted list hasOwn sha256 md5";
const SUMMARY_METHODS: &str =
    "length size keys key has_key include nil empty slice substring startswith startsWith";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Printed {
    Variable(String),
    Environment,
    File(String),
}

/// `prints_result` is set where the interpreter prints the value of the code, as `node -p` does.
pub fn printed(tokens: &[Token], prints_result: bool) -> Vec<Printed> {
    let mut bound = BTreeMap::new();
    let mut printed = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let Name(name) = token else { continue };
        let after = following(tokens, at);
        let is_printer = is_listed(PRINTERS, name)
            || *name == "write" && matches!(tokens[..at], [.., Name("stdout"), Mark('.')]);
        match after {
            [Mark('='), value @ ..] if value.first() != Some(&Mark('=')) => {
                match source(value) {
                    Some((found, length)) if !is_summarised(&value[length..]) => {
                        bound.insert(*name, found)
                    }
                    _ => bound.remove(name),
                };
            }
            [Mark('('), inside @ ..] if is_printer => {
                for argument in split_arguments(inside) {
                    shown_by(argument, &bound, &mut printed);
                }
            }
            [Name(_) | Text(_) | Template(_), ..] if is_printer => {
                let line = after
                    .split(|token| *token == Mark('\n'))
                    .next()
                    .unwrap_or(after);
                for argument in split_arguments(line) {
                    shown_by(argument, &bound, &mut printed);
                }
            }
            _ => {}
        }
    }
    if prints_result {
        shown_by(tokens, &bound, &mut printed);
    }
    printed
}

fn shown_by(expression: &[Token], bound: &BTreeMap<&str, Printed>, printed: &mut Vec<Printed>) {
    for (at, token) in expression.iter().enumerate() {
        if let Template(pieces) = token {
            for piece in pieces {
                shown_by(piece, bound, printed);
            }
            continue;
        }
        let (before, rest) = expression.split_at(at);
        let found = match (token, before.last()) {
            (_, Some(Mark('.'))) => None,
            (Name(name), _) if bound.contains_key(name) => Some((bound[name].clone(), 1)),
            _ => source(rest),
        };
        if let Some((found, length)) = found
            && !is_tested(before)
            && !is_summarised(&rest[length..])
            && !is_argument_of_a_request(before)
        {
            printed.push(found);
        }
    }
}

/// The read of the environment or of a file that `tokens` start with, and how many of them it takes.
fn source(tokens: &[Token]) -> Option<(Printed, usize)> {
    let start = match tokens {
        [
            Name("os" | "process" | "Deno" | "Bun" | "fs" | "File"),
            Mark('.'),
            ..,
        ] => 2,
        [
            Name("require"),
            Mark('('),
            Text(_),
            Mark(')'),
            Mark('.'),
            ..,
        ] => 5,
        _ => 0,
    };
    // A length includes the closing bracket, which may be missing.
    let variable = |name: &str, length: usize| {
        let length = tokens.len().min(start + length);
        Some((Printed::Variable(name.to_owned()), length))
    };
    let rest = match &tokens[start..] {
        [Name(reader), Mark('('), Text(path), ..] if is_listed(FILE_READERS, reader) => {
            return Some((Printed::File(path.clone()), start + 3));
        }
        [
            Name("Path"),
            Mark('('),
            Text(path),
            Mark(')'),
            Mark('.'),
            Name("read_text"),
            ..,
        ] => {
            return Some((Printed::File(path.clone()), start + 6));
        }
        [Name("getenv"), Mark('('), Text(name), ..] => return variable(name, 4),
        [Name("environ" | "ENV" | "$ENV"), rest @ ..] => rest,
        [Name("env"), rest @ ..] if start == 2 => rest,
        _ => return None,
    };
    match rest {
        [Mark('[' | '{'), Text(name), ..] => variable(name, 4),
        [Mark('{'), Name(name), ..] => variable(name, 4),
        [Mark('.'), Name("get" | "fetch"), Mark('('), Text(name), ..] => variable(name, 6),
        [
            Mark('.'),
            Name("items" | "values" | "copy" | "to_h" | "inspect" | "toObject"),
            ..,
        ] => Some((Printed::Environment, start + 1)),
        [Mark('.'), Name(name), ..] => variable(name, 3),
        [Mark('['), ..] => None,
        _ => Some((Printed::Environment, start + 1)),
    }
}

fn is_tested(before: &[Token]) -> bool {
    match before {
        [.., Name(function), Mark('(')] => is_listed(SUMMARIES, function),
        [
            ..,
            Mark('!') | Name("if" | "not" | "typeof" | "defined" | "exists"),
        ] => true,
        // A loop over the environment gives its names, unless it asks for the values too.
        [.., Name("for"), Name(_), Mark(','), Name(_), Name("in")] => false,
        [.., Name("in")] => true,
        _ => false,
    }
}

fn is_summarised(mut after: &[Token]) -> bool {
    while let [Text(_), Mark(')'), rest @ ..] = after {
        after = rest;
    }
    match after {
        [Mark('?'), Mark('?'), ..] => false,
        [Mark('?'), Mark('.'), Name(method), ..] | [Mark('.'), Name(method), ..] => {
            is_listed(SUMMARY_METHODS, method)
        }
        [Mark('?' | '[' | '!' | '=') | Name("is"), ..] => true,
        _ => false,
    }
}

/// In `print(get(url, token=secret))` it is the answer that is printed.
fn is_argument_of_a_request(before: &[Token]) -> bool {
    const FORMATTERS: &str =
        "str repr dict format dumps stringify join String entries values loads load parse";
    let mut closed = 0usize;
    for pair in before.windows(2).rev() {
        match pair {
            [_, Mark(')')] => closed += 1,
            [_, Mark('(')] if closed > 0 => closed -= 1,
            [Name(function), Mark('(')] if !is_listed(FORMATTERS, function) => return true,
            _ => {}
        }
    }
    false
}
