//! Copying and listing all the properties of an object.

use std::rc::Rc;

use super::Machine;
use crate::analysis::script::memory::{Atom, Kind, List, Object, Value};

impl<'a> Machine<'a> {
    /// `{ ...target, ...source }`
    pub(super) fn spread(&mut self, target: &mut Object<'a>, source: &Value<'a>) {
        let mut any: Option<Object<'a>> = None;
        for atom in source.iter() {
            let fields = self.descend(|machine| machine.fields(atom));
            let joined = match any.take() {
                Some(earlier) => earlier.or(&fields),
                None => fields,
            };
            self.spend(joined.size());
            if self.failure.is_none() {
                any = Some(joined);
            }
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
            let value = source.own(key).replace(Atom::Missing, &old);
            target.write(Some(key), &value, true);
        }
    }

    /// The own properties of `source`, as a plain object.
    fn fields(&mut self, source: Atom<'a>) -> Object<'a> {
        let id = match source {
            Atom::Ref(id) => id,
            Atom::Unknown => return Object::holding(Kind::Plain, Value::UNKNOWN),
            _ => return Object::default(),
        };
        let object = Rc::clone(self.object(id));
        if !matches!(object.kind, Kind::Plain | Kind::Array | Kind::Closure(..)) {
            return Object::default();
        }
        let mut fields = Object::holding(Kind::Plain, object.content.clone());
        match &object.items {
            List::Exact(items) => {
                for (index, item) in items.iter().enumerate() {
                    let name = self.key_name(Atom::number(index as f64));
                    fields.write(name, item, true);
                }
            }
            List::Loose { item, .. } => fields.content = fields.content.or(item),
        }
        for key in object.keys() {
            let value = self.through_getters(object.own(key), source);
            fields.write(Some(key), &value, true);
        }
        fields
    }

    /// What `select` makes of each key and value of an object.
    pub(super) fn entries(
        &mut self,
        source: &Value<'a>,
        select: &mut dyn FnMut(&mut Self, Value<'a>, Value<'a>) -> Value<'a>,
    ) -> List<'a> {
        let source = source.replace_all(Atom::is_text, Atom::Unknown);
        let mut fields = Object::default();
        self.spread(&mut fields, &source);
        self.list_entries(&fields, Atom::ANY_TEXT.into(), select)
    }

    pub(super) fn list_entries(
        &mut self,
        object: &Object<'a>,
        other_keys: Value<'a>,
        select: &mut dyn FnMut(&mut Self, Value<'a>, Value<'a>) -> Value<'a>,
    ) -> List<'a> {
        self.spend(object.size());
        let keys = object.keys();
        let mut named = Vec::with_capacity(keys.len());
        for key in keys {
            let value = object.own(key);
            if value.only() == Some(Atom::Missing) {
                named.push(value);
                continue;
            }
            let mut entry = select(self, Atom::Text(key).into(), value.without(Atom::Missing));
            if value.has(Atom::Missing) {
                entry = entry.with(Atom::Missing);
            }
            named.push(entry);
        }
        let mut list = List::Exact(named).compact();
        if !object.content.is_empty() {
            list.append(List::Loose {
                item: select(self, other_keys, object.content.clone()),
                length: self.unbounded(),
            });
        }
        list
    }
}
