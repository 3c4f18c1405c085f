//! The methods of strings, worked out when the string and the arguments are known.

use super::arrays::slice;
use crate::analysis::script::machine::Machine;
use crate::analysis::script::memory::{Atom, List, Value};

/// Keeps `replaceAll` from multiplying a string's length.
const MAX_REPLACEMENT_BYTES: usize = 64;

pub fn characters(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(|_| true)
}

pub fn list_of<'a>(texts: impl Iterator<Item = &'a str>) -> List<'a> {
    List::Exact(texts.map(|text| Atom::Text(text).into()).collect())
}

impl<'a> Machine<'a> {
    pub(super) fn string_method(
        &mut self,
        owner: Atom<'a>,
        name: &str,
        arguments: &List<'a>,
    ) -> Value<'a> {
        if let (Atom::Text(text), List::Exact(values)) = (owner, arguments)
            && let Some(known) = values.iter().map(Value::only).collect::<Option<Vec<_>>>()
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
            ("replace" | "replaceAll", &[Atom::Ref(id), Atom::Text(by)]) => {
                new(self.replace_matches(text, id, by)?)
            }
            ("split", &[Atom::Ref(id)]) => {
                let (regex, _) = self.regex_for(id, text)?;
                // JavaScript puts the groups among the parts.
                if regex.captures_len() != 1 {
                    return None;
                }
                let parts = regex.split(text.as_bytes()).flat_map(str::from_utf8);
                return Some(self.array(list_of(parts)));
            }
            _ if !arguments.iter().all(|it| it.is_definite()) => return None,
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
                let mut all = Atom::Text(text).into();
                for &part in parts {
                    all = self.concatenate(&all, &part.into());
                }
                return Some(all);
            }
            ("replace" | "replaceAll", [Atom::Text(old), Atom::Text(by)])
                if !old.is_empty() && by.len() <= MAX_REPLACEMENT_BYTES && !by.contains('$') =>
            {
                let limit = if name == "replace" { 1 } else { usize::MAX };
                let replaced = text.replacen(old, by, limit);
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
                let parts = if separator.is_empty() {
                    list_of(characters(text))
                } else {
                    list_of(text.split(separator))
                };
                return Some(self.array(parts));
            }
            _ => return None,
        };
        Some(result.into())
    }
}
