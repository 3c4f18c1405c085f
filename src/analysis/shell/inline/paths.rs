//! Evaluates the expressions that scripts build paths from: literals, variables, lists, joins and the home folder.
//! A value is every path that the expression may stand for.

use std::cell::Cell;
use std::collections::HashMap;

use super::tokens::Token::{self, Mark, Name, Template, Text};
use super::tokens::split_arguments;
use crate::analysis::shell::arguments::is_listed;
use crate::analysis::shell::value::{NAME, UNKNOWN};

/// Calls whose value is their arguments, joined as a path.
const JOINS: &str =
    "Path PurePath Pathname join resolve expanduser expand_path abspath realpath str sorted list";
/// Calls that list files. A loop may skip any of them, so only their folder counts.
const GLOBS: &str = "glob iglob rglob globSync";
/// No real path is longer, and the cap keeps `a = a + a` from doubling without end.
pub const MAX_PATH: usize = 4096;
/// Paths in one value. A value keeps one more, to show that it was cut short.
pub const MAX_CHOICES: usize = 200;
/// Bytes of paths that one script may build.
const MAX_WORK: usize = 8 << 20;
/// How far back the start of a method's receiver is looked for, in tokens.
const MAX_RECEIVER: usize = 40;

pub type Choices = Vec<String>;

pub struct Paths<'a> {
    home: &'a str,
    arguments: &'a [&'a str],
    variables: HashMap<&'a str, Choices>,
    work: Cell<usize>,
    /// Set when a text is dropped for its length. No path is that long, but a command can be.
    pub has_dropped_text: Cell<bool>,
}

pub fn unknown() -> Choices {
    vec![UNKNOWN.into()]
}

impl<'a> Paths<'a> {
    pub fn new(home: &'a str, arguments: &'a [&'a str]) -> Self {
        Self {
            home,
            arguments,
            variables: HashMap::new(),
            work: 0.into(),
            has_dropped_text: false.into(),
        }
    }

    pub fn bind(&mut self, name: &'a str, value: Option<Choices>) {
        match value {
            Some(choices) if !choices.is_empty() => self.variables.insert(name, choices),
            _ => self.variables.remove(name),
        };
    }

    /// The path that a method is called on, given the tokens up to the method's name.
    pub fn receiver(&self, before: &[Token]) -> Option<Choices> {
        let [before @ .., Mark('.')] = before else {
            return None;
        };
        let near = &before[before.len().saturating_sub(MAX_RECEIVER)..];
        let mut depth = 0usize;
        for (index, token) in near.iter().enumerate().rev() {
            match token {
                Mark(')') => depth += 1,
                Mark('(') if depth > 0 => depth -= 1,
                Mark('.') => {}
                Mark(_) | Name("with" | "in" | "if" | "else" | "return") if depth == 0 => {
                    return self.value(&near[index + 1..]);
                }
                _ => {}
            }
        }
        self.value(near)
    }

    /// Every path that one of `expressions` may stand for.
    pub fn any_of(&self, expressions: &[&[Token]]) -> Option<Choices> {
        let mut choices = Choices::new();
        for expression in expressions {
            choices.extend(self.value(expression).unwrap_or_default());
            choices.truncate(MAX_CHOICES + 1);
        }
        if choices.is_empty() {
            None
        } else {
            Some(choices)
        }
    }

    /// The value of the expression that `tokens` start with, if it is a path.
    pub fn value(&self, mut tokens: &[Token]) -> Option<Choices> {
        self.spend(tokens.len() + 1)?;
        while let [Mark('\n'), rest @ ..] = tokens {
            tokens = rest;
        }
        let (mut paths, mut rest) = self.term(tokens)?;
        loop {
            let (separator, next) = match rest {
                []
                | [
                    Mark('\n' | ';' | ',' | ':' | ')' | ']') | Name("or" | "if"),
                    ..,
                ] => break,
                [
                    Mark('.'),
                    Name("expanduser" | "resolve" | "absolute"),
                    Mark('('),
                    Mark(')'),
                    after @ ..,
                ] => ("", Some((vec![String::new()], after))),
                [Mark('.'), Name("iterdir"), Mark('('), Mark(')'), after @ ..] => {
                    ("/", Some((vec![NAME.into()], after)))
                }
                [Mark('.'), Name("joinpath"), Mark('('), inside @ ..] => ("/", self.joined(inside)),
                [Mark('.'), after @ ..] if matches!(after, [Name(name), ..] if is_listed(GLOBS, name)) => {
                    ("/", self.term(after))
                }
                [Mark('.'), after @ ..] => ("", Some(self.term(after)?)),
                [Mark('/'), after @ ..] => ("/", self.term(after)),
                [Mark('+'), after @ ..] => ("", self.term(after)),
                _ => return None,
            };
            let (next, after) = next.unwrap_or((unknown(), &[]));
            paths = self.product(&paths, separator, &next)?;
            rest = after;
        }
        let in_home = |path: String| match path.strip_prefix('~') {
            Some(below) if below.is_empty() || below.starts_with('/') => {
                format!("{}{below}", self.home)
            }
            _ => path,
        };
        Some(paths.into_iter().map(in_home).collect())
    }

    /// Each of `left` followed by each of `right`.
    pub fn product(&self, left: &[String], separator: &str, right: &[String]) -> Option<Choices> {
        let mut paths = Choices::new();
        for left in left {
            for right in right {
                let path = format!("{left}{separator}{right}");
                self.spend(path.len())?;
                if path.len() > MAX_PATH {
                    self.has_dropped_text.set(true);
                    return None;
                }
                paths.push(path);
                if paths.len() > MAX_CHOICES {
                    return Some(paths);
                }
            }
        }
        Some(paths)
    }

    fn spend(&self, work: usize) -> Option<()> {
        self.work.set(self.work.get().saturating_add(work));
        if self.is_spent() { None } else { Some(()) }
    }

    pub fn is_spent(&self) -> bool {
        self.work.get() > MAX_WORK
    }

    fn term<'t, 's>(&self, tokens: &'t [Token<'s>]) -> Option<(Choices, &'t [Token<'s>])> {
        let one = |text: &str, rest| Some((vec![text.to_owned()], rest));
        match tokens {
            [Text(text), ..] if text.len() > MAX_PATH => {
                self.has_dropped_text.set(true);
                None
            }
            [Text(text), rest @ ..] => one(text, rest),
            [Template(pieces), rest @ ..] => Some((
                self.concatenated(pieces.iter().map(Vec::as_slice), "")?,
                rest,
            )),
            [Name("home" | "homedir"), Mark('('), Mark(')'), rest @ ..]
            | [Name("HOME"), rest @ ..] => one(self.home, rest),
            [
                Name("environ" | "ENV"),
                Mark('['),
                Text(name),
                Mark(']'),
                rest @ ..,
            ] if name == "HOME" => one(self.home, rest),
            [Name("cwd" | "getcwd"), Mark('('), Mark(')'), rest @ ..] => one(".", rest),
            [Name("argv"), Mark('['), Name(index), Mark(']'), rest @ ..] => one(
                self.arguments
                    .get(index.parse::<usize>().ok()?.checked_sub(1)?)?,
                rest,
            ),
            [Name(name), Mark('('), inside @ ..] if is_listed(JOINS, name) => self.joined(inside),
            [Name(name), Mark('('), inside @ ..] if is_listed(GLOBS, name) => {
                let (arguments, rest) = enclosed(inside)?;
                let patterns = self.value(arguments.first()?)?;
                Some((
                    patterns
                        .iter()
                        .map(|pattern| pattern.replace(['*', '?'], &NAME.to_string()))
                        .collect(),
                    rest,
                ))
            }
            [Name(name), rest @ ..] if self.variables.contains_key(name) => {
                let choices = self.variables.get(name)?;
                self.spend(choices.iter().map(String::len).sum())?;
                Some((choices.clone(), rest))
            }
            [Mark('(' | '['), inside @ ..] => {
                if let Some((items, rest)) = enclosed(inside) {
                    return Some((self.any_of(&items)?, rest));
                }
                // The list goes on past what is read, so its value is marked as cut short.
                let mut choices = self.any_of(&split_arguments(inside))?;
                choices.resize(MAX_CHOICES + 1, UNKNOWN.into());
                Some((choices, &[]))
            }
            [
                Name("require"),
                Mark('('),
                Text(_),
                Mark(')'),
                Mark('.'),
                rest @ ..,
            ] => self.term(rest),
            // After a module comes a function or a constant of its own, never one of the script's variables.
            [Name(_), Mark('.'), rest @ ..] => match rest {
                [Name(name), ..]
                    if self.variables.contains_key(name) && !matches!(*name, "path" | "env") =>
                {
                    None
                }
                [Name("path" | "env"), Mark('.'), rest @ ..] => self.term(rest),
                _ => self.term(rest),
            },
            _ => None,
        }
    }

    fn joined<'t, 's>(&self, inside: &'t [Token<'s>]) -> Option<(Choices, &'t [Token<'s>])> {
        let (arguments, rest) = enclosed(inside)?;
        Some((self.concatenated(arguments.into_iter(), "/")?, rest))
    }

    fn concatenated<'t, 's: 't>(
        &self,
        pieces: impl Iterator<Item = &'t [Token<'s>]>,
        separator: &str,
    ) -> Option<Choices> {
        let mut values = pieces.map(|piece| self.value(piece).unwrap_or_else(unknown));
        let mut paths = values.next()?;
        for next in values {
            paths = self.product(&paths, separator, &next)?;
        }
        Some(paths)
    }
}

/// The items up to the closing bracket, and what follows it.
fn enclosed<'t, 's>(inside: &'t [Token<'s>]) -> Option<(Vec<&'t [Token<'s>]>, &'t [Token<'s>])> {
    let items = split_arguments(inside);
    let length: usize = items.iter().map(|item| item.len() + 1).sum();
    Some((items, inside.get(length..)?))
}
