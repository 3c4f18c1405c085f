//! The methods of arrays that call a function for each item.

use super::arrays::{reversed, some_of};
use crate::analysis::script::machine::Machine;
use crate::analysis::script::memory::{Atom, Kind, List, Object, Value};

pub const METHODS: [&str; 14] = [
    "map",
    "flatMap",
    "forEach",
    "filter",
    "find",
    "findLast",
    "findIndex",
    "findLastIndex",
    "some",
    "every",
    "reduce",
    "reduceRight",
    "sort",
    "toSorted",
];

impl<'a> Machine<'a> {
    pub(super) fn callback_method(
        &mut self,
        owner: Atom<'a>,
        items: &List<'a>,
        name: &str,
        arguments: &List<'a>,
    ) -> Value<'a> {
        let callback = arguments.at(0);
        let this = arguments.at(1);
        let mut visit = |machine: &mut Self, item, index| {
            machine.call(&callback, &this, &[item, index, owner.into()].into())
        };
        let list = match name {
            "forEach" => {
                self.each(items, &mut |machine, item, index| {
                    visit(machine, item, index);
                    Value::NONE
                });
                return Value::UNDEFINED;
            }
            "map" => self.each(items, &mut visit),
            "flatMap" => {
                let nested = self.each(items, &mut visit);
                self.flatten(&nested)
            }
            "filter" => {
                let selected = self.select(items, &mut visit);
                let mut kept = Vec::new();
                if let List::Exact(items) = &selected {
                    for item in items {
                        if let Some(Atom::Ref(id)) = item.only() {
                            kept.push(id);
                        }
                    }
                }
                return self.create(Object {
                    kept,
                    ..Object::listing(Kind::Array, selected.compact())
                });
            }
            "reduce" => return self.reduce(owner, items, arguments),
            "reduceRight" => return self.reduce(owner, &reversed(items).unordered(), arguments),
            "sort" | "toSorted" => {
                let any = items.any();
                if callback != Value::UNDEFINED && !any.is_empty() {
                    let pair = [any.clone(), any].into();
                    self.repeat(self.unbounded(), &mut |machine, _| {
                        machine.call(&callback, &Value::UNDEFINED, &pair)
                    });
                }
                if let (Atom::Ref(id), "sort") = (owner, name) {
                    self.change(id, |array| array.items = array.items.unordered());
                    return owner.into();
                }
                items.unordered()
            }
            _ => return self.search(items, name, &mut visit),
        };
        self.array(list)
    }

    /// Each item if it can pass `test`, with `Missing` if it can fail.
    fn select(
        &mut self,
        items: &List<'a>,
        test: &mut dyn FnMut(&mut Self, Value<'a>, Value<'a>) -> Value<'a>,
    ) -> List<'a> {
        self.each(items, &mut |machine, item, index| {
            machine.either(&item, &mut |machine, atom| {
                let verdict = test(machine, atom.into(), index.clone());
                match verdict.truth() {
                    Some(true) => atom.into(),
                    Some(false) => Atom::Missing.into(),
                    None => Value::One(atom).with(Atom::Missing),
                }
            })
        })
    }

    /// `find`, `some` and the others that stop at the first hit.
    fn search(
        &mut self,
        items: &List<'a>,
        name: &str,
        test: &mut dyn FnMut(&mut Self, Value<'a>, Value<'a>) -> Value<'a>,
    ) -> Value<'a> {
        let in_order = matches!(items, List::Exact(_)) && matches!(name, "find" | "some" | "every");
        let candidates = if in_order {
            items.clone()
        } else {
            some_of(items)
        };
        // `every` stops at the first item that fails.
        let wanted = name != "every";
        let hits = self.select(&candidates, &mut |machine, item, index| {
            let verdict = machine.maybe(|machine| test(machine, item, index));
            Value::boolean(verdict.truth().map(|truth| truth == wanted))
        });
        let certain = match &hits {
            List::Exact(hits) => hits.iter().position(|hit| !hit.has(Atom::Missing)),
            List::Loose { .. } => None,
        };
        let reachable = match certain {
            Some(first) => hits.take(first + 1).any(),
            None => hits.any(),
        };
        let found = reachable.without(Atom::Missing);
        let exists = if found.is_empty() {
            Some(false)
        } else if certain.is_some() {
            Some(true)
        } else {
            None
        };
        match name {
            "find" | "findLast" if certain.is_some() => found,
            "find" | "findLast" => found.with(Atom::Undefined),
            "some" => Value::boolean(exists),
            "every" => Value::boolean(exists.map(|exists| !exists)),
            _ => Value::UNKNOWN,
        }
    }

    fn reduce(&mut self, owner: Atom<'a>, items: &List<'a>, arguments: &List<'a>) -> Value<'a> {
        let seeded = arguments.length().at_least > 1;
        let (seed, items) = if seeded {
            (arguments.at(1), items.clone())
        } else {
            (items.at(0), items.skip(1))
        };
        // On the heap, where a fixpoint sees it change.
        let total = self.allocate(Object::holding(Kind::Variable, seed));
        self.each(&items, &mut |machine, item, index| {
            let index = if seeded { index } else { Atom::Natural.into() };
            let so_far = machine.object(total).content.clone();
            let passed = [so_far, item, index, owner.into()].into();
            let next = machine.call(&arguments.at(0), &Value::UNDEFINED, &passed);
            machine.set_variable(total, next);
            Value::NONE
        });
        self.object(total).content.clone()
    }
}
