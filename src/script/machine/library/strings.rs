//! The methods of strings, worked out when the string and the arguments are known.

use oxc_ast::ast::{RegExpFlags, RegExpLiteral};

use super::arrays::slice;
use crate::script::machine::Machine;
use crate::script::memory::{Atom, Kind, List, Object, Value};

/// Keeps `replaceAll` from multiplying a string's length.
const MAX_REPLACEMENT_BYTES: usize = 64;

pub fn characters(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(|_| true)
}

/// `/one|other/.test(subject)`
pub fn has_word<'a>(subject: &Value<'a>, words: &str, any_case: bool) -> Value<'a> {
    let folded = |text: &str| if any_case { text.to_ascii_lowercase() } else { text.to_owned() };
    let test = |atom| match atom {
        Atom::Text(text) => Some(folded(words).split('|').any(|word| folded(text).contains(word))),
        _ => None,
    };
    subject.iter().map(|atom| Value::boolean(test(atom))).collect()
}

impl<'a> Machine<'a> {
    /// Any pattern but plain words is unknown: compiling it would cost more than the rest of a hook.
    pub(in crate::script::machine) fn pattern(&mut self, literal: &'a RegExpLiteral<'a>) -> Value<'a> {
        let (words, flags) = (literal.regex.pattern.text.as_str(), literal.regex.flags);
        let is_plain = words.len() <= MAX_REPLACEMENT_BYTES
            && words.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-|".contains(&byte));
        if !is_plain || !RegExpFlags::I.contains(flags) {
            return Value::UNKNOWN;
        }
        self.at = literal.span.start;
        self.create(Object { kind: Kind::Words(words, !flags.is_empty()), ..Object::default() })
    }

    pub(super) fn string_method(&mut self, owner: Atom<'a>, name: &str, arguments: &List<'a>) -> Value<'a> {
        if let (Atom::Text(text), List::Exact(values)) = (owner, arguments)
            && let Some(known) =
                values.iter().map(|value| value.only().filter(|it| it.is_definite())).collect::<Option<Vec<_>>>()
            && let Some(result) = self.compute(text, name, &known)
        {
            self.spend(text.len() / 8);
            return result;
        }
        // Only `replace` calls an argument, and none keeps one.
        self.escape(&arguments.any().filter(|atom| self.is_callable(atom)));
        Value::UNKNOWN
    }

    fn compute(&mut self, text: &'a str, name: &str, arguments: &[Atom<'a>]) -> Option<Value<'a>> {
        let arena = self.arena;
        let new = |text: String| Atom::text(arena.alloc_str(&text));
        let result = match (name, arguments) {
            ("toString" | "valueOf", []) => Atom::Text(text),
            ("toLowerCase", []) => new(text.to_lowercase()),
            ("toUpperCase", []) => new(text.to_uppercase()),
            ("trim", []) => Atom::Text(text.trim()),
            ("trimStart", []) => Atom::Text(text.trim_start()),
            ("trimEnd", []) => Atom::Text(text.trim_end()),
            ("substring", [start]) if text.is_ascii() => Atom::Text(text.get(start.as_index()?..)?),
            ("includes", [Atom::Text(part)]) => Atom::Bool(text.contains(part)),
            ("startsWith", [Atom::Text(part)]) => Atom::Bool(text.starts_with(part)),
            ("endsWith", [Atom::Text(part)]) => Atom::Bool(text.ends_with(part)),
            ("concat", parts) => {
                return Some(
                    parts.iter().fold(Atom::Text(text).into(), |all, &part| self.concatenate(&all, &part.into())),
                );
            }
            ("replace" | "replaceAll", [Atom::Text(old), Atom::Text(by)])
                if !old.is_empty() && by.len() <= MAX_REPLACEMENT_BYTES && !by.contains('$') =>
            {
                let replaced = text.replacen(old, by, if name == "replace" { 1 } else { usize::MAX });
                self.spend(replaced.len() / 8);
                new(replaced)
            }
            ("slice", [start, rest @ ..]) if text.is_ascii() => {
                let letters = self.iterate(&Atom::Text(text).into());
                let end = rest.first().map_or(Value::UNDEFINED, |&end| end.into());
                let kept = slice(&letters, &(*start).into(), &end);
                return Some(self.read_list(&kept, "join", &[Atom::Text("").into()].into()));
            }
            ("split", [Atom::Text(separator)]) => {
                let parts: Vec<_> =
                    if separator.is_empty() { characters(text).collect() } else { text.split(separator).collect() };
                return Some(self.array(List::Exact(parts.into_iter().map(|part| Atom::Text(part).into()).collect())));
            }
            _ => return None,
        };
        Some(result.into())
    }
}
