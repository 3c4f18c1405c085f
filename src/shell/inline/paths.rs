//! Evaluates the expressions that scripts build paths from: literals, variables, joins and the home folder.

use std::collections::HashMap;

use super::split_arguments;
use super::tokens::Token::{self, Mark, Name, Text};
use crate::shell::arguments::is_listed;

/// Calls whose value is their arguments, joined as a path.
const JOINS: &str = "Path PurePath Pathname join resolve expanduser expand_path abspath realpath str";
/// No real path is longer, and the cap keeps `a = a + a` from doubling without end.
const MAX_PATH: usize = 4096;
/// How far back the start of a method's receiver is looked for, in tokens.
const MAX_RECEIVER: usize = 40;

pub struct Paths<'a> {
    home: &'a str,
    arguments: &'a [&'a str],
    variables: HashMap<&'a str, String>,
}

impl<'a> Paths<'a> {
    pub fn new(home: &'a str, arguments: &'a [&'a str]) -> Self {
        Self { home, arguments, variables: HashMap::new() }
    }

    pub fn assign(&mut self, name: &'a str, statement: &[Token]) {
        let end = statement.iter().position(|token| matches!(token, Mark('\n' | ';'))).unwrap_or(statement.len());
        match self.value(&statement[..end]) {
            Some(value) => self.variables.insert(name, value),
            None => self.variables.remove(name),
        };
    }

    /// The path that a method is called on, given the tokens up to the method's name.
    pub fn receiver(&self, before: &[Token]) -> Option<String> {
        let [before @ .., Mark('.')] = before else { return None };
        let near = &before[before.len().saturating_sub(MAX_RECEIVER)..];
        let mut depth = 0usize;
        let outside = near.iter().rposition(|token| {
            match token {
                Mark(')') => depth += 1,
                Mark('(') if depth > 0 => depth -= 1,
                Mark('.') => {}
                Mark(_) | Name("with" | "in" | "if" | "else" | "return") => return depth == 0,
                _ => {}
            }
            false
        });
        self.value(&near[outside.map_or(0, |index| index + 1)..])
    }

    /// The value of `tokens`, if all of them make up a path.
    pub fn value(&self, tokens: &[Token]) -> Option<String> {
        let tokens = &tokens[tokens.iter().take_while(|token| **token == Mark('\n')).count()..];
        let (mut path, mut rest) = self.term(tokens)?;
        loop {
            let (separator, after) = match rest {
                [] | [Mark('\n') | Name("or"), ..] => break,
                [Mark('.'), Name("expanduser" | "resolve" | "absolute"), Mark('('), Mark(')'), after @ ..] => {
                    rest = after;
                    continue;
                }
                [Mark('/'), after @ ..] => ("/", after),
                [Mark('+' | '.'), after @ ..] => ("", after),
                _ => return None,
            };
            let (next, after) = self.term(after)?;
            (path, rest) = (format!("{path}{separator}{next}"), after);
        }
        let path = path.strip_prefix("~/").map_or(path.clone(), |below| format!("{}/{below}", self.home));
        (path.len() <= MAX_PATH).then_some(path)
    }

    fn term<'t, 's>(&self, tokens: &'t [Token<'s>]) -> Option<(String, &'t [Token<'s>])> {
        match tokens {
            [Text(text), rest @ ..] if text.len() <= MAX_PATH => Some((text.clone(), rest)),
            [Name("home" | "homedir"), Mark('('), Mark(')'), rest @ ..] | [Name("HOME"), rest @ ..] => {
                Some((self.home.into(), rest))
            }
            [Name("environ" | "ENV"), Mark('['), Text(name), Mark(']'), rest @ ..] if name == "HOME" => {
                Some((self.home.into(), rest))
            }
            [Name("cwd" | "getcwd"), Mark('('), Mark(')'), rest @ ..] => Some((".".into(), rest)),
            [Name("argv"), Mark('['), Name(index), Mark(']'), rest @ ..] => {
                Some(((*self.arguments.get(index.parse::<usize>().ok()?.checked_sub(1)?)?).into(), rest))
            }
            [Name(name), rest @ ..] if self.variables.contains_key(name) => {
                Some((self.variables.get(name)?.clone(), rest))
            }
            [Name(name), Mark('('), inside @ ..] if is_listed(JOINS, name) => self.joined(inside),
            [Mark('('), inside @ ..] => self.joined(inside),
            [Name("require"), Mark('('), Text(_), Mark(')'), Mark('.'), rest @ ..]
            | [Name(_), Mark('.'), rest @ ..] => self.term(rest),
            _ => None,
        }
    }

    fn joined<'t, 's>(&self, inside: &'t [Token<'s>]) -> Option<(String, &'t [Token<'s>])> {
        let arguments = split_arguments(inside);
        let length: usize = arguments.iter().map(|argument| argument.len() + 1).sum();
        let pieces: Vec<String> = arguments.iter().map(|argument| self.value(argument)).collect::<Option<_>>()?;
        Some((pieces.join("/"), inside.get(length..)?))
    }
}
