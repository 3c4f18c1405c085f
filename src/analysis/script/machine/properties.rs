//! Reading and writing the properties of objects.

use std::rc::Rc;

use super::{GLOBAL, Machine};
use crate::analysis::script::Count;
use crate::analysis::script::memory::{Atom, Builtin, Code, Id, Kind, List, Object, Value};

fn length_of<'a>(length: Count) -> Value<'a> {
    match length.known() {
        Some(length) => Atom::number(length as f64).into(),
        None => Atom::Natural.into(),
    }
}

impl<'a> Machine<'a> {
    /// `None` if it could be any.
    pub(super) fn key_name(&self, key: Atom<'a>) -> Option<&'a str> {
        match self.stringify(key) {
            Atom::Text(name) => Some(name),
            _ => None,
        }
    }

    pub(super) fn get_named(&mut self, object: &Value<'a>, name: &'a str) -> Value<'a> {
        self.get(object, &Atom::Text(name).into())
    }

    pub(super) fn get(&mut self, object: &Value<'a>, key: &Value<'a>) -> Value<'a> {
        let mut found = Vec::new();
        for owner in object.iter() {
            for key in key.iter() {
                let value = self.descend(|machine| machine.property(owner, key));
                self.spend(value.atoms().len() / 2);
                found.push(self.through_getters(value, owner));
            }
        }
        Value::from_iter(found).replace(Atom::Missing, &Value::UNDEFINED)
    }

    fn property(&mut self, owner: Atom<'a>, key: Atom<'a>) -> Value<'a> {
        if let Atom::Builtin(builtin) = owner
            && let Atom::Text(name) = key
            && let Some(member) = builtin.member(name)
        {
            return Atom::Builtin(member).into();
        }
        match (owner, key) {
            (Atom::Missing | Atom::Undefined | Atom::Null, _) => Value::NONE,
            (Atom::Text(text), Atom::Text("length")) => {
                Atom::number(text.encode_utf16().count() as f64).into()
            }
            (Atom::Sketch(_), Atom::Text("length")) => Atom::Natural.into(),
            (Atom::Ref(GLOBAL), _) => match self.key_name(key) {
                Some(name) => self.read_global(name),
                None => self.object(GLOBAL).any_own().with(Atom::Unknown),
            },
            (Atom::Ref(id), _) => self.object_property(id, key),
            (
                Atom::Text(_) | Atom::Bool(_) | Atom::Number(_) | Atom::Natural,
                Atom::Text("model" | "agentType"),
            ) => Value::UNDEFINED,
            (
                Atom::Builtin(Builtin::Agent | Builtin::Workflow),
                Atom::Text("call" | "apply" | "bind"),
            ) => {
                self.escape(&owner.into());
                Value::UNKNOWN
            }
            _ => Value::UNKNOWN,
        }
    }

    fn object_property(&mut self, id: Id, key: Atom<'a>) -> Value<'a> {
        let object = Rc::clone(self.object(id));
        let name = self.key_name(key);
        if object.kind == Kind::Array
            && let Some(index) = key.as_index().or_else(|| index_in(name))
        {
            return object.items.at(index);
        }
        match (&object.kind, name) {
            (Kind::Array, Some("length")) | (Kind::Set, Some("size")) => {
                length_of(object.items.length())
            }
            (Kind::Array, None) => {
                self.spend(object.size());
                object.items.any().or(&object.any_own())
            }
            (Kind::Array, Some(name)) if super::library::is_array_method(name) => Value::UNKNOWN,
            (Kind::Map, Some("size")) => Atom::Natural.into(),
            (Kind::Promise, Some("model" | "agentType")) => Value::UNDEFINED,
            (Kind::Map | Kind::Set | Kind::Promise | Kind::Bound | Kind::Pattern(_), _) => {
                Value::UNKNOWN
            }
            (Kind::Closure(..), Some("prototype"))
                if !object.properties.contains_key("prototype") =>
            {
                let prototype = self.create(Object::default());
                self.change(id, |function| function.write(name, &prototype, true));
                prototype
            }
            (Kind::Closure(..), Some("name" | "length" | "call" | "apply" | "bind"))
            | (_, Some("constructor")) => self
                .inherited(id, name)
                .replace(Atom::Missing, &Value::UNKNOWN),
            _ => self.inherited(id, name),
        }
    }

    /// The object's own property, or that of its prototypes. Includes `Missing` if none may have it.
    pub(super) fn inherited(&mut self, id: Id, name: Option<&str>) -> Value<'a> {
        let object = Rc::clone(self.object(id));
        let own = match name {
            Some(name) => object.own(name),
            None => {
                self.spend(object.size());
                object.any_own()
            }
        };
        if !own.has(Atom::Missing) || object.prototype.is_empty() {
            return own;
        }
        let from_prototype = object.prototype.iter().map(|prototype| match prototype {
            // A summary of several objects can be its own prototype.
            Atom::Ref(prototype) if prototype == id => Atom::Missing.into(),
            Atom::Ref(prototype) => self.descend(|machine| machine.inherited(prototype, name)),
            Atom::Unknown | Atom::Builtin(_) => Value::UNKNOWN,
            _ => Atom::Missing.into(),
        });
        own.replace(Atom::Missing, &from_prototype.collect())
    }

    pub(super) fn through_getters(&mut self, value: Value<'a>, owner: Atom<'a>) -> Value<'a> {
        let is_getter = |machine: &Self, id| {
            matches!(machine.object(id).kind, Kind::Closure(Code::Getter(_), _))
        };
        if !value.refs().any(|id| is_getter(self, id)) {
            return value;
        }
        self.either(&value, &mut |machine, atom| match atom {
            Atom::Ref(id) if is_getter(machine, id) => {
                machine.call(&atom.into(), &owner.into(), &List::default())
            }
            _ => atom.into(),
        })
    }

    /// Assigns a property; assigning `Missing` deletes it.
    pub(super) fn set(&mut self, object: &Value<'a>, key: &Value<'a>, value: &Value<'a>) {
        let owners = object.iter().filter(|atom| !atom.is_nullish()).count();
        let certain = owners == 1 && key.only().is_some();
        let unbounded = self.unbounded();
        self.escape_if_implicitly_called(key, value);
        for key in key.iter() {
            let name = self.key_name(key);
            self.doubt(name);
            if object.has(Atom::Unknown) {
                self.write_to_unknown(name);
            }
        }
        for id in object.refs() {
            self.note_assignment(id, value);
            if self.failure.is_some() {
                continue;
            }
            for key in key.iter() {
                let name = self.key_name(key);
                let target = self.object(id);
                let touches_all = name.is_none() || (target.kind == Kind::Array && !certain);
                let touched = if touches_all { target.size() } else { 1 };
                self.spend(touched + value.atoms().len());
                self.change(id, |object| match object.kind {
                    Kind::Array if may_change_items(name) => {
                        set_item(object, name, value, certain, unbounded);
                    }
                    Kind::Plain | Kind::Array | Kind::Closure(..) => {
                        object.write(name, value, certain)
                    }
                    _ => {}
                });
            }
        }
        let untracked = |atom| match atom {
            Atom::Ref(id) => {
                let object = self.object(id);
                object.escaped
                    || !matches!(object.kind, Kind::Plain | Kind::Array | Kind::Closure(..))
            }
            _ => matches!(atom, Atom::Unknown | Atom::Builtin(_)),
        };
        if key.has(Atom::Text("__proto__")) {
            self.escape(&object.or(value));
        } else if object.iter().any(untracked) {
            if object.only() == Some(Atom::Unknown) {
                self.lend(value)
            } else {
                self.escape(value)
            }
        }
    }

    /// Writes to an object that is not on the heap yet.
    pub(super) fn write(
        &mut self,
        object: &mut Object<'a>,
        key: &Value<'a>,
        value: &Value<'a>,
        certain: bool,
    ) {
        for atom in key.iter() {
            let name = self.key_name(atom);
            let touched = if name.is_some() { 1 } else { object.size() };
            self.spend(touched);
            if self.failure.is_none() {
                object.write(name, value, certain && key.only().is_some());
            }
        }
    }
}

fn index_in(name: Option<&str>) -> Option<usize> {
    name?.parse().ok()
}

/// Whether a write to this key of an array, or to any key, can reach its items.
pub fn may_change_items(name: Option<&str>) -> bool {
    match name {
        None | Some("length") => true,
        Some(name) => name.parse::<usize>().is_ok(),
    }
}

fn set_item<'a>(
    array: &mut Object<'a>,
    name: Option<&str>,
    value: &Value<'a>,
    certain: bool,
    unbounded: Count,
) {
    let value = value.clone().replace(Atom::Missing, &Value::UNDEFINED);
    let certain = certain && !array.weak;
    match (&mut array.items, index_in(name)) {
        (List::Exact(items), Some(index)) if index < items.len() => {
            items[index] = if certain {
                value
            } else {
                items[index].or(&value)
            };
            return;
        }
        (List::Exact(items), Some(index)) if index == items.len() && certain => items.push(value),
        (items, _) if name == Some("length") => {
            *items = match value.as_index() {
                Some(length) if certain && length as u64 <= items.length().at_least => {
                    items.take(length)
                }
                _ => List::Loose {
                    item: items.any().with(Atom::Undefined),
                    length: unbounded,
                },
            };
        }
        (items, _) => {
            *items = List::Loose {
                item: items.any().or(&value),
                length: items.length().plus(unbounded),
            }
        }
    }
    array.resized = true;
}
