//! `Map` and `Set`.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::arrays::{includes, some_of};
use crate::analysis::script::machine::Machine;
use crate::analysis::script::memory::{Atom, Id, Kind, List, Object, Value};

impl<'a> Machine<'a> {
    /// The keys and values in a list of pairs, each with whether it is certain to be there.
    pub(super) fn pairs(&mut self, source: &Value<'a>) -> Vec<(Value<'a>, Value<'a>, bool)> {
        let list = self.iterate(source);
        let mut pairs = Vec::new();
        if let Some(Atom::Ref(id)) = source.only()
            && !(self.object(id).resized || self.object(id).weak)
        {
            // These show that a key is there. Which value it ends up with is left to the rest.
            for kept in self.object(id).kept.clone() {
                let pair = self.iterate(&Atom::Ref(kept).into());
                pairs.push((pair.at(0), pair.at(1), true));
            }
        }
        for item in list.values() {
            let certain = matches!(list, List::Exact(_)) && item.only().is_some();
            for atom in item.iter() {
                let pair = self.iterate(&atom.into());
                pairs.push((pair.at(0), pair.at(1), certain));
            }
        }
        pairs
    }

    pub(super) fn new_map(&mut self, source: &Value<'a>) -> Value<'a> {
        let id = self.allocate(Object::listing(Kind::Map, List::default()));
        let certain_source = !source.iter().any(Atom::is_nullish);
        for (key, value, certain) in self.pairs(source) {
            self.map_set(id, &key, &value, certain && certain_source);
        }
        Atom::Ref(id).into()
    }

    fn map_set(&mut self, id: Id, key: &Value<'a>, value: &Value<'a>, certain: bool) {
        if self.object(id).escaped {
            self.escape(&key.or(value));
        }
        self.note_assignment(id, value);
        let length = self.unbounded();
        for atom in key.iter() {
            let touched = match atom {
                Atom::Text(_) => 1,
                _ => self.object(id).size(),
            };
            self.spend(touched);
            if !self.live() {
                return;
            }
            self.change(id, |map| match atom {
                Atom::Text(name) => map.write(Some(name), value, certain && key.only().is_some()),
                _ => {
                    if matches!(atom, Atom::Unknown | Atom::Sketch(_)) {
                        map.write(None, value, false);
                    }
                    map.content = map.content.or(&value.without(Atom::Missing));
                    map.items = List::Loose {
                        item: map.items.any().with(atom),
                        length,
                    };
                }
            });
        }
    }

    fn map_get(&mut self, id: Id, key: &Value<'a>) -> Value<'a> {
        let map = Rc::clone(self.object(id));
        let named = key.filter(|atom| matches!(atom, Atom::Text(_)));
        let mut found: Value = named
            .iter()
            .filter_map(|atom| self.key_name(atom))
            .map(|name| map.own(name))
            .collect();
        if named != *key {
            self.spend(map.size());
            found = found.or(&map.any_own());
        }
        found
    }

    pub(super) fn map_entries(
        &mut self,
        id: Id,
        select: &mut dyn FnMut(&mut Self, Value<'a>, Value<'a>) -> Value<'a>,
    ) -> List<'a> {
        let map = Rc::clone(self.object(id));
        self.list_entries(&map, map.items.any(), select)
    }

    pub(super) fn map_method(
        &mut self,
        id: Id,
        name: &str,
        arguments: &List<'a>,
    ) -> Option<Value<'a>> {
        let first = arguments.at(0);
        let map = Value::One(Atom::Ref(id));
        let list = match name {
            "get" => {
                let found = self.map_get(id, &first);
                return Some(found.replace(Atom::Missing, &Value::UNDEFINED));
            }
            "has" => {
                let found = self.map_get(id, &first);
                let answers = found.iter().map(|it| Atom::Bool(it != Atom::Missing));
                return Some(answers.collect());
            }
            "set" => {
                self.map_set(id, &first, &arguments.at(1), true);
                return Some(map);
            }
            "delete" | "clear" => {
                let key = if name == "clear" {
                    Value::UNKNOWN
                } else {
                    first
                };
                self.map_set(id, &key, &Atom::Missing.into(), true);
                return Some(Value::UNKNOWN);
            }
            "forEach" => {
                let entries = self.map_entries(id, &mut Self::pair);
                self.each(&entries, &mut |machine, entry, _| {
                    let entry = machine.iterate(&entry);
                    let passed = [entry.at(1), entry.at(0), map.clone()].into();
                    machine.call(&first, &arguments.at(1), &passed)
                });
                return Some(Value::UNDEFINED);
            }
            "keys" => self.map_entries(id, &mut |_, key, _| key),
            "values" => self.map_entries(id, &mut |_, _, value| value),
            "entries" => self.map_entries(id, &mut Self::pair),
            _ => return None,
        };
        Some(self.array(list))
    }

    pub(super) fn new_set(&mut self, source: &Value<'a>) -> Value<'a> {
        let mut items = self.iterate(source);
        if source.iter().any(Atom::is_nullish) {
            items = items.or(&List::default());
        }
        self.create(Object::listing(Kind::Set, distinct(&items)))
    }

    pub(super) fn set_method(
        &mut self,
        id: Id,
        name: &str,
        arguments: &List<'a>,
    ) -> Option<Value<'a>> {
        let first = arguments.at(0);
        let set = Value::One(Atom::Ref(id));
        let items = self.iterate(&set);
        match name {
            "has" => return Some(Value::boolean(includes(&items, &first))),
            "keys" | "values" => return Some(self.array(items)),
            "add" => {
                let items = List::concat(vec![items, [first].into()]);
                self.replace_items(id, distinct(&items));
                return Some(set);
            }
            "delete" => self.replace_items(id, some_of(&items)),
            "clear" => self.replace_items(id, List::default()),
            "forEach" => {
                self.each(&items, &mut |machine, item, _| {
                    let passed = [item.clone(), item, set.clone()].into();
                    machine.call(&first, &arguments.at(1), &passed)
                });
            }
            _ => return None,
        }
        Some(Value::UNKNOWN)
    }
}

fn distinct<'a>(list: &List<'a>) -> List<'a> {
    let is_definite = |item: &Value| item.only().is_some_and(Atom::is_definite);
    if let List::Exact(items) = list
        && items.iter().all(is_definite)
    {
        let mut seen = BTreeSet::new();
        let mut kept = Vec::new();
        for item in items {
            if seen.insert(item.only()) {
                kept.push(item.clone());
            }
        }
        return List::Exact(kept);
    }
    let mut length = list.length();
    length.at_least = length.at_least.min(1);
    List::Loose {
        item: list.any(),
        length,
    }
}
