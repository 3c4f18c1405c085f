//! Reading, writing, spreading and listing the properties of objects.

use std::rc::Rc;

use super::{GLOBAL, Machine};
use crate::analysis::script::memory::{Atom, Code, Id, Kind, List, Object, Value};
use crate::analysis::script::{Count, memory::Builtin};

fn length_of<'a>(length: Count) -> Value<'a> {
    length
        .known()
        .map_or(Atom::Natural, |n| Atom::number(n as f64))
        .into()
}

impl<'a> Machine<'a> {
    /// `None` if it could be any.
    pub(super) fn key_name(&self, key: Atom<'a>) -> Option<&'a str> {
        if let Atom::Text(name) = self.stringify(key) {
            Some(name)
        } else {
            None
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
        found
            .into_iter()
            .collect::<Value>()
            .replace(Atom::Missing, &Value::UNDEFINED)
    }

    fn property(&mut self, owner: Atom<'a>, key: Atom<'a>) -> Value<'a> {
        match (owner, key) {
            (Atom::Missing | Atom::Undefined | Atom::Null, _) => Value::NONE,
            (Atom::Text(text), Atom::Text("length")) => {
                Atom::number(text.encode_utf16().count() as f64).into()
            }
            (Atom::Sketch(_), Atom::Text("length")) => Atom::Natural.into(),
            (Atom::Builtin(builtin), Atom::Text(name)) if builtin.member(name).is_some() => builtin
                .member(name)
                .map(Atom::Builtin)
                .into_iter()
                .collect(),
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
        let index = key.as_index().or_else(|| name?.parse().ok());
        match (&object.kind, name) {
            (Kind::Array, Some("length")) | (Kind::Set, Some("size")) => {
                length_of(object.items.length())
            }
            (Kind::Array, _) if index.is_some() => object.items.at(index.unwrap_or_default()),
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
        self.spend(if name.is_some() { 0 } else { object.size() });
        let own = name.map_or_else(|| object.any_own(), |name| object.own(name));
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
        let certain =
            object.iter().filter(|atom| !atom.is_nullish()).count() == 1 && key.only().is_some();
        let unbounded = self.unbounded();
        self.escape_if_implicitly_called(key, value);
        for name in key.iter().map(|key| self.key_name(key)).collect::<Vec<_>>() {
            self.doubt(name);
            if object.has(Atom::Unknown) {
                self.write_to_unknown(name);
            }
        }
        for id in object.refs() {
            self.note_assignment(id, value);
            for key in key
                .iter()
                .take_while(|_| self.failure.is_none())
                .collect::<Vec<_>>()
            {
                let name = self.key_name(key);
                let touches_all = name.is_none() || self.object(id).kind == Kind::Array && !certain;
                self.spend(
                    if touches_all {
                        self.object(id).size()
                    } else {
                        1
                    } + value.atoms().len(),
                );
                self.change(id, |object| match object.kind {
                    Kind::Array
                        if name.is_none_or(|name| {
                            name == "length" || name.parse::<usize>().is_ok()
                        }) =>
                    {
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
        for name in key.iter().map(|key| self.key_name(key)).collect::<Vec<_>>() {
            self.spend(if name.is_some() { 1 } else { object.size() });
            if self.failure.is_none() {
                object.write(name, value, certain && key.only().is_some());
            }
        }
    }

    /// `{ ...target, ...source }`
    pub(super) fn spread(&mut self, target: &mut Object<'a>, source: &Value<'a>) {
        let mut any: Option<Object<'a>> = None;
        for atom in source.iter() {
            let fields = self.descend(|machine| machine.fields(atom));
            let joined = any.map(|any| any.or(&fields)).unwrap_or(fields);
            self.spend(joined.size());
            any = if self.failure.is_none() {
                Some(joined)
            } else {
                None
            };
        }
        let Some(source) = any else { return };
        let named: Vec<_> = source
            .keys()
            .into_iter()
            .map(|key| (key, target.own(key)))
            .collect();
        if !source.content.is_empty() {
            self.spend(target.size());
            target.write(None, &source.content, false);
        }
        for (key, old) in named {
            target.write(
                Some(key),
                &source.own(key).replace(Atom::Missing, &old),
                true,
            );
        }
    }

    /// The own properties of `source`, as a plain object.
    fn fields(&mut self, source: Atom<'a>) -> Object<'a> {
        let mut fields = Object::default();
        match source {
            Atom::Unknown => fields.content = Value::UNKNOWN,
            Atom::Ref(id)
                if matches!(
                    self.object(id).kind,
                    Kind::Plain | Kind::Array | Kind::Closure(..)
                ) =>
            {
                let object = Rc::clone(self.object(id));
                fields.content = object.content.clone();
                match &object.items {
                    List::Exact(items) => {
                        for (index, item) in items.iter().enumerate() {
                            fields.write(self.key_name(Atom::number(index as f64)), item, true);
                        }
                    }
                    List::Loose { item, .. } => fields.content = fields.content.or(item),
                }
                for key in object.keys() {
                    fields.write(
                        Some(key),
                        &self.through_getters(object.own(key), source),
                        true,
                    );
                }
            }
            _ => {}
        }
        fields
    }

    /// What `select` makes of each key and value of an object.
    pub(super) fn entries(
        &mut self,
        source: &Value<'a>,
        select: &mut dyn FnMut(&mut Self, Value<'a>, Value<'a>) -> Value<'a>,
    ) -> List<'a> {
        let mut fields = Object::default();
        self.spread(
            &mut fields,
            &source
                .iter()
                .map(|atom| if atom.is_text() { Atom::Unknown } else { atom })
                .collect(),
        );
        self.list_entries(&fields, Atom::ANY_TEXT.into(), select)
    }

    pub(super) fn list_entries(
        &mut self,
        object: &Object<'a>,
        other_keys: Value<'a>,
        select: &mut dyn FnMut(&mut Self, Value<'a>, Value<'a>) -> Value<'a>,
    ) -> List<'a> {
        self.spend(object.size());
        let named = object.keys().into_iter().map(|key| match object.own(key) {
            Value::One(Atom::Missing) => Atom::Missing.into(),
            value => {
                let entry = select(self, Atom::Text(key).into(), value.without(Atom::Missing));
                if value.has(Atom::Missing) {
                    entry.with(Atom::Missing)
                } else {
                    entry
                }
            }
        });
        let mut list = List::Exact(named.collect()).compact();
        if !object.content.is_empty() {
            list.append(List::Loose {
                item: select(self, other_keys, object.content.clone()),
                length: self.unbounded(),
            });
        }
        list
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
    let index = name.and_then(|name| name.parse::<usize>().ok());
    let certain = certain && !array.weak;
    match (&mut array.items, index) {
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
            *items = match value.only().and_then(Atom::as_index) {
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
