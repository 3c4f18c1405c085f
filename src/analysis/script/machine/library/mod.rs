//! JavaScript's standard library, as far as workflow scripts use it. The rest is unknown code.

mod arrays;
mod callbacks;
mod collections;
mod functions;
mod json;
mod regexes;
mod strings;

use super::Machine;
use crate::analysis::script::memory::{Atom, Builtin, Kind, List, Object, Value};

/// Methods that neither keep, change nor call their arguments, whatever they are called on.
fn is_inert(name: &str) -> bool {
    matches!(
        name,
        "includes"
            | "indexOf"
            | "lastIndexOf"
            | "has"
            | "hasOwnProperty"
            | "join"
            | "test"
            | "toString"
            | "toFixed"
    )
}

pub fn is_array_method(name: &str) -> bool {
    callbacks::METHODS.contains(&name)
        || arrays::READERS.contains(&name)
        || arrays::WRITERS.contains(&name)
}

impl<'a> Machine<'a> {
    /// Calls a method that the script did not define. `name` is empty if it is not known.
    pub(super) fn standard_method(
        &mut self,
        owner: Atom<'a>,
        name: &str,
        arguments: &List<'a>,
    ) -> Value<'a> {
        let awaited = std::mem::take(&mut self.timing.awaited);
        let kind = match owner {
            Atom::Ref(id) => Some((id, self.object(id).kind.clone())),
            _ => None,
        };
        let is_function = owner != Atom::Unknown && self.is_callable(owner);
        let known = match (name, kind) {
            ("then" | "catch" | "finally", _) => Some(self.promise_method(owner, name, arguments)),
            ("call" | "apply", _) if is_function => {
                let passed = if name == "call" {
                    arguments.skip(1)
                } else {
                    self.iterate(&arguments.at(1))
                };
                self.timing.awaited = awaited;
                Some(self.call(&owner.into(), &arguments.at(0), &passed))
            }
            ("bind", _) if is_function => {
                let bound = Object {
                    content: owner.into(),
                    ..Object::listing(Kind::Bound, arguments.clone())
                };
                Some(self.create(bound))
            }
            (_, Some((id, Kind::Map))) => self.map_method(id, name, arguments),
            (_, Some((id, Kind::Set))) => self.set_method(id, name, arguments),
            // An iterator is the list of what it has yet to give.
            ("next", Some((_, Kind::Array))) => {
                self.escape(&arguments.any());
                let next = self.array_method(owner, "shift", arguments);
                let mut step = Object::holding(Kind::Plain, Value::UNKNOWN);
                step.write(Some("value"), &next.unwrap_or_default(), true);
                Some(self.create(step))
            }
            (_, Some((_, Kind::Array))) => self.array_method(owner, name, arguments),
            ("test", Some((_, Kind::Pattern(literal)))) => {
                Some(self.test_pattern(literal, &arguments.at(0)))
            }
            _ if owner == Atom::Unknown => self.array_method(owner, name, arguments),
            _ if owner.is_text() => Some(self.string_method(owner, name, arguments)),
            _ => None,
        };
        match known {
            Some(result) => result,
            None if is_inert(name) => Value::UNKNOWN,
            None if owner == Atom::Builtin(Builtin::Math) => Value::UNKNOWN,
            None => self.call_unknown(&owner.into(), arguments),
        }
    }

    /// What `for…of` and `...` get out of a value.
    pub(super) fn iterate(&mut self, source: &Value<'a>) -> List<'a> {
        let mut any: Option<List<'a>> = None;
        // Next to a list, a string is only the other reading of `unknown.slice(…)`.
        let has_list = source.refs().next().is_some();
        for atom in source.iter() {
            if has_list && atom == Atom::ANY_TEXT {
                continue;
            }
            let items = match atom {
                Atom::Ref(id) => match self.object(id).kind {
                    Kind::Array | Kind::Set => self.object(id).items.clone(),
                    Kind::Map => self.map_entries(id, &mut Self::pair),
                    _ => {
                        self.escape(&atom.into());
                        List::unknown(self.line())
                    }
                },
                Atom::Text(text) => strings::list_of(strings::characters(text)),
                Atom::Unknown | Atom::Sketch(_) => List::unknown(self.line()),
                _ => continue,
            };
            let joined = match any.take() {
                Some(earlier) => earlier.or(&items),
                None => items,
            };
            self.spend(joined.size());
            if self.failure.is_none() {
                any = Some(joined);
            }
        }
        any.unwrap_or_default()
    }

    fn pair(&mut self, key: Value<'a>, value: Value<'a>) -> Value<'a> {
        self.array([key, value].into())
    }
}
