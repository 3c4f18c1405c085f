//! The methods of arrays that take no callback. An unknown receiver is read as a list of unknown things.

use crate::analysis::script::Count;
use crate::analysis::script::machine::Machine;
use crate::analysis::script::machine::operators::equal;
use crate::analysis::script::memory::{Atom, Counter, Id, Kind, List, Value};

pub const READERS: [&str; 12] = [
    "at",
    "slice",
    "concat",
    "flat",
    "keys",
    "values",
    "entries",
    "toReversed",
    "with",
    "includes",
    "indexOf",
    "join",
];
pub const WRITERS: [&str; 7] = [
    "push", "unshift", "pop", "shift", "splice", "fill", "reverse",
];

/// `flat(Infinity)` goes this deep.
const MAX_FLATTENED: usize = 8;

impl<'a> Machine<'a> {
    pub(super) fn array_method(
        &mut self,
        owner: Atom<'a>,
        name: &str,
        arguments: &List<'a>,
    ) -> Option<Value<'a>> {
        if let (Atom::Ref(id), "push") = (owner, name) {
            self.push(id, arguments.clone());
            return Some(Atom::Natural.into());
        }
        if !super::is_array_method(name) {
            return None;
        }
        let items = self.iterate(&owner.into());
        Some(match owner {
            _ if super::callbacks::METHODS.contains(&name) => {
                self.callback_method(owner, &items, name, arguments)
            }
            Atom::Ref(id) if WRITERS.contains(&name) => self.rearrange(id, &items, name, arguments),
            // It may be a string.
            Atom::Unknown if matches!(name, "slice" | "concat") => {
                self.read_list(&items, name, arguments).with(Atom::ANY_TEXT)
            }
            Atom::Unknown if matches!(name, "keys" | "values" | "entries") => Value::UNKNOWN,
            Atom::Unknown if WRITERS.contains(&name) => {
                self.write_to_unknown(Some("length"));
                self.lend(&arguments.any());
                self.run_escaped();
                Value::UNKNOWN
            }
            _ => self.read_list(&items, name, arguments),
        })
    }

    pub(in crate::analysis::script::machine) fn push(&mut self, id: Id, more: List<'a>) {
        if self.summarizing > 0 {
            self.count(Counter::Pushes(id), more.length());
        }
        if self.object(id).escaped {
            self.escape(&more.any());
        }
        let work = match (&self.object(id).items, &more) {
            // It is appended in place.
            (List::Exact(_), List::Exact(_)) => more.size(),
            _ => self.object(id).size(),
        };
        self.spend(work);
        self.change(id, |array| {
            if array.weak {
                array.set_items(List::concat(vec![array.items.clone(), more]));
            } else {
                array.items.append(more);
            }
        });
    }

    pub(super) fn replace_items(&mut self, id: Id, items: List<'a>) {
        if self.object(id).escaped {
            self.escape(&items.any());
        }
        self.change(id, |array| {
            array.resized = true;
            array.set_items(items);
        });
    }

    fn rearrange(
        &mut self,
        id: Id,
        items: &List<'a>,
        name: &str,
        arguments: &List<'a>,
    ) -> Value<'a> {
        let (left, result) = match name {
            "unshift" => (
                List::concat(vec![arguments.clone(), items.clone()]),
                Atom::Natural.into(),
            ),
            "shift" => (items.skip(1), items.at(0)),
            "pop" => (reversed(&reversed(items).skip(1)), reversed(items).at(0)),
            "reverse" => (reversed(items), Atom::Ref(id).into()),
            "fill" if arguments.length() == Count::ONE => {
                (items.map(|_| arguments.at(0)), Atom::Ref(id).into())
            }
            "fill" => (
                items.map(|item| item.or(&arguments.at(0))),
                Atom::Ref(id).into(),
            ),
            _ => {
                let (left, removed) = splice(items, arguments);
                (left, self.array(removed))
            }
        };
        self.replace_items(id, left);
        result
    }

    pub(super) fn read_list(
        &mut self,
        items: &List<'a>,
        name: &str,
        arguments: &List<'a>,
    ) -> Value<'a> {
        let first = arguments.at(0);
        let list = match name {
            "at" => return item_at(items, &first),
            "includes" => return Value::boolean(includes(items, &first)),
            "indexOf" => {
                return match position(items, &first) {
                    Some(index) => Atom::number(index).into(),
                    None => Value::UNKNOWN,
                };
            }
            "join" => {
                let separator = first.replace(Atom::Undefined, &Atom::Text(",").into());
                return self.join_items(items, separator);
            }
            "slice" => slice(items, &first, &arguments.at(1)),
            "concat" => List::concat(vec![items.clone(), self.flatten(arguments)]),
            "flat" => {
                let depth = match first.as_number() {
                    Some(depth) => (depth as usize).min(MAX_FLATTENED),
                    None if first == Value::UNDEFINED => 1,
                    None => MAX_FLATTENED,
                };
                let mut flat = items.clone();
                for _ in 0..depth {
                    flat = self.flatten(&flat);
                }
                flat
            }
            "keys" => self.each(items, &mut |_, _, index| index),
            "entries" => self.each(items, &mut |machine, item, index| machine.pair(index, item)),
            "with" => match (items.clone(), first.as_index()) {
                (List::Exact(mut items), Some(index)) if index < items.len() => {
                    items[index] = arguments.at(1);
                    List::Exact(items)
                }
                _ => items.map(|item| item.or(&arguments.at(1))),
            },
            "toReversed" => reversed(items),
            _ => items.clone(),
        };
        self.array(list)
    }

    /// Replaces each array among the items by its own items.
    pub(super) fn flatten(&mut self, list: &List<'a>) -> List<'a> {
        match list {
            List::Exact(items) => {
                let mut parts = Vec::with_capacity(items.len());
                for item in items {
                    parts.push(self.flatten_item(item));
                }
                List::concat(parts)
            }
            List::Loose { item, length } => {
                let inner = self.flatten_item(item);
                List::Loose {
                    item: inner.any(),
                    length: length.times(inner.length()),
                }
            }
        }
    }

    fn flatten_item(&mut self, item: &Value<'a>) -> List<'a> {
        let is_list = |atom| match atom {
            Atom::Ref(id) => self.object(id).kind == Kind::Array,
            _ => atom == Atom::Unknown,
        };
        let lists = item.filter(is_list);
        let single = item.filter(|atom| !is_list(atom));
        if lists.is_empty() {
            return [single].into();
        }
        let inner = self.iterate(&lists);
        if single.is_empty() {
            return inner;
        }
        inner.or(&[single].into())
    }

    fn join_items(&mut self, items: &List<'a>, separator: Value<'a>) -> Value<'a> {
        let List::Exact(items) = items else {
            return Atom::ANY_TEXT.into();
        };
        let mut text = Value::One(Atom::Text(""));
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                text = self.concatenate(&text, &separator);
            }
            let item = item.replace_all(Atom::is_nullish, Atom::Text(""));
            text = self.concatenate(&text, &item);
        }
        text
    }
}

/// What `splice` leaves in the array, and what it removes.
fn splice<'a>(items: &List<'a>, arguments: &List<'a>) -> (List<'a>, List<'a>) {
    let count = if arguments.length() == Count::ONE {
        Some(usize::MAX)
    } else {
        arguments.at(1).as_index()
    };
    let inserted = arguments.skip(2);
    if let Some(start) = arguments.at(0).as_index()
        && let Some(count) = count
    {
        let after = items.skip(start.saturating_add(count));
        let left = List::concat(vec![items.take(start), inserted, after]);
        return (left, items.skip(start).take(count));
    }
    (List::concat(vec![some_of(items), inserted]), some_of(items))
}

pub fn reversed<'a>(items: &List<'a>) -> List<'a> {
    let mut reversed = items.clone();
    reversed.values_mut().reverse();
    reversed
}

pub fn some_of<'a>(items: &List<'a>) -> List<'a> {
    List::Loose {
        item: items.any(),
        length: items.length().or(Count::ZERO),
    }
}

/// `None` if it can go either way.
pub fn includes<'a>(items: &List<'a>, wanted: &Value<'a>) -> Option<bool> {
    position(items, wanted).map(|index| index >= 0.0)
}

fn position<'a>(items: &List<'a>, wanted: &Value<'a>) -> Option<f64> {
    let List::Exact(items) = items else {
        return None;
    };
    let wanted = wanted.only()?;
    for (index, item) in items.iter().enumerate() {
        if equal(item.only()?, wanted, true)? {
            return Some(index as f64);
        }
    }
    Some(-1.0)
}

fn item_at<'a>(items: &List<'a>, index: &Value<'a>) -> Value<'a> {
    match index.as_number() {
        Some(index) if index <= -1.0 => reversed(items).at((-index) as usize - 1),
        Some(index) => items.at(index as usize),
        None => items.any().with(Atom::Undefined),
    }
}

pub fn slice<'a>(items: &List<'a>, start: &Value<'a>, end: &Value<'a>) -> List<'a> {
    let offset = |bound: &Value<'a>, default: usize| match bound.as_number() {
        Some(offset) if offset < 0.0 => {
            let length = items.length().known()?;
            Some((length as f64 + offset.trunc()) as usize)
        }
        Some(offset) => Some(offset as usize),
        None if *bound == Value::UNDEFINED => Some(default),
        None => None,
    };
    match (offset(start, 0), offset(end, usize::MAX)) {
        (Some(start), Some(usize::MAX)) => items.skip(start),
        (Some(start), Some(end)) => items.take(end).skip(start),
        (None, Some(end)) if end < usize::MAX => some_of(&items.take(end)),
        _ => some_of(items),
    }
}
