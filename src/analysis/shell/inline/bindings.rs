//! Where a script gives a name a value: assignments, loops and the parameters of its own functions.

use std::collections::HashMap;

use super::paths::{MAX_CHOICES, Paths};
use super::tokens::Token::{self, Mark, Name};
use super::tokens::{Language, following, split_arguments};

/// The tokens after the opening bracket of each call, by the function's name.
pub type Calls<'t, 'a> = HashMap<&'a str, Vec<&'t [Token<'a>]>>;

pub fn calls<'t, 'a>(tokens: &'t [Token<'a>]) -> Calls<'t, 'a> {
    let mut calls = Calls::new();
    for (at, window) in tokens.windows(3).enumerate() {
        if let [before, Name(name), Mark('(')] = window
            && !matches!(before, Mark('.') | Name("def" | "function"))
        {
            calls
                .entry(name)
                .or_default()
                .push(following(tokens, at + 2));
        }
    }
    calls
}

/// Takes in whatever is bound at `tokens[at]`. `depth` is the number of round brackets that are open there.
pub fn bind<'a>(
    paths: &mut Paths<'a>,
    language: Language,
    tokens: &[Token<'a>],
    at: usize,
    calls: &Calls,
    depth: usize,
) {
    let before = tokens[..at].last();
    let starts_statement = matches!(before, None | Some(Mark('\n' | ';')));
    let is_keyword_argument = language == Language::Python && depth > 0;
    match (&tokens[at], following(tokens, at)) {
        (Name("for"), after) => bind_loop(paths, after),
        // A comprehension uses its variable before it names it.
        (Mark('['), after) => {
            let first = split_arguments(after).first().copied().unwrap_or_default();
            if let Some(start) = first.iter().position(|token| *token == Name("for")) {
                bind_loop(paths, &first[start + 1..]);
            }
        }
        (Name("def" | "function"), [Name(function), Mark('('), inside @ ..]) => {
            let calls = calls.get(function).map(Vec::as_slice);
            bind_parameters(paths, inside, calls.unwrap_or_default());
        }
        (Name(_), [Mark('='), Mark('=' | '>' | '~'), ..]) => {}
        (Name(_), _) if is_keyword_argument || before == Some(&Mark('.')) => {}
        (Name(name), [Mark('='), value @ ..]) => paths.bind(name, paths.value(value)),
        (Name(name), [Mark(':'), Name(_), Mark('='), value @ ..])
            if starts_statement && *name != "else" =>
        {
            paths.bind(name, paths.value(value));
        }
        (Name(name), [Mark('+' | '/'), Mark('='), ..]) | (Name("as"), [Name(name), ..]) => {
            paths.bind(name, None)
        }
        _ => {}
    }
}

/// `head` follows `for`: `name in list` or `(const name of list)`.
fn bind_loop<'a>(paths: &mut Paths<'a>, head: &[Token<'a>]) {
    let Some(keyword) = head
        .iter()
        .take(12)
        .position(|token| matches!(token, Name("in" | "of")))
    else {
        return;
    };
    let mut names = Vec::new();
    for token in &head[..keyword] {
        if let Name(name) = *token
            && !matches!(name, "const" | "let" | "var")
        {
            names.push(name);
        }
    }
    if let [name] = names[..] {
        paths.bind(name, paths.value(&head[keyword + 1..]));
        return;
    }
    for name in names {
        paths.bind(name, None);
    }
}

/// Each parameter stands for whatever the script's own calls pass for it.
fn bind_parameters<'a>(paths: &mut Paths<'a>, parameters: &[Token<'a>], calls: &[&[Token]]) {
    let calls: Vec<_> = calls
        .iter()
        .take(MAX_CHOICES + 1)
        .map(|inside| split_arguments(inside))
        .collect();
    for (index, parameter) in split_arguments(parameters).into_iter().enumerate() {
        let [Name(name), ..] = parameter else {
            continue;
        };
        let mut given = Vec::new();
        for arguments in &calls {
            given.extend(arguments.get(index));
        }
        paths.bind(name, paths.any_of(&given));
    }
}
