//! Everything that lives on the heap: objects, arrays, functions and variables.

use std::rc::Rc;

use oxc_ast::ast::{ArrowFunctionExpression, Class, Function};
use oxc_span::Span;

use super::properties::Properties;
use super::{Atom, Id, List, Scope, Value, Widening};

#[derive(Clone, Copy)]
pub enum Code<'a> {
    Function(&'a Function<'a>),
    Getter(&'a Function<'a>),
    Arrow(&'a ArrowFunctionExpression<'a>),
    Class(&'a Class<'a>),
}

impl Code<'_> {
    pub fn span(self) -> Span {
        match self {
            Self::Function(function) | Self::Getter(function) => function.span,
            Self::Arrow(arrow) => arrow.span,
            Self::Class(class) => class.span,
        }
    }

    pub fn returns_promise(self) -> bool {
        match self {
            Self::Function(function) | Self::Getter(function) => {
                function.r#async && !function.generator
            }
            Self::Arrow(arrow) => arrow.r#async,
            Self::Class(_) => false,
        }
    }
}

impl PartialEq for Code<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.span() == other.span()
    }
}

#[derive(Clone, PartialEq, Default)]
pub enum Kind<'a> {
    #[default]
    Plain,
    /// Its value is `content`.
    Variable,
    /// What it resolves to is `content`.
    Promise,
    Array,
    Set,
    /// Entries under known strings are `properties`. The other keys are `items`, and their values `content`.
    Map,
    Closure(Code<'a>, Rc<Scope<'a>>),
    /// The result of `bind`: `content` is the function, and `items` are `this` and the first arguments.
    Bound,
    /// A regular expression, as it is written: between slashes, and with its flags.
    Pattern(&'a str),
}

#[derive(Clone, PartialEq, Default)]
pub struct Object<'a> {
    pub kind: Kind<'a>,
    /// Where in the source it was made.
    pub site: u32,
    /// A write may not take effect, as this stands for several objects or is frozen: it adds to what is there.
    pub weak: bool,
    pub frozen: bool,
    /// Code or data that cannot be followed holds it.
    pub escaped: bool,
    /// Its length has changed in another way than by `push`.
    pub resized: bool,
    pub properties: Properties<'a>,
    /// What may be under any key that `properties` lacks.
    pub content: Value<'a>,
    pub items: List<'a>,
    pub prototype: Value<'a>,
    /// Objects that `filter` surely kept, though `items` has lost track of their places. Void once the array changes.
    pub kept: Vec<Id>,
}

impl<'a> Object<'a> {
    pub fn holding(kind: Kind<'a>, content: Value<'a>) -> Self {
        Self {
            kind,
            content,
            ..Self::default()
        }
    }

    pub fn listing(kind: Kind<'a>, items: List<'a>) -> Self {
        Self {
            kind,
            items,
            ..Self::default()
        }
    }

    pub fn is_callable(&self) -> bool {
        matches!(self.kind, Kind::Closure(..) | Kind::Bound)
    }

    /// The work of copying it.
    pub fn size(&self) -> usize {
        let atoms: usize = self.values().map(|value| value.atoms().len()).sum();
        1 + self.kept.len() + atoms
    }

    /// Includes `Missing` if the property may be absent.
    pub fn own(&self, key: &str) -> Value<'a> {
        match self.properties.get(key) {
            Some(value) => value.clone(),
            None => self.content.with(Atom::Missing),
        }
    }

    /// What is under a key that is not known.
    pub fn any_own(&self) -> Value<'a> {
        let named = self
            .properties
            .iter()
            .flat_map(|property| property.value.iter());
        named
            .chain(self.content.iter())
            .chain([Atom::Missing])
            .collect()
    }

    /// In the order of `Object.keys`.
    pub fn keys(&self) -> Vec<&'a str> {
        let index = |key: &str| match key.parse::<u32>() {
            Ok(index) if self.kind != Kind::Map => index,
            _ => u32::MAX,
        };
        let mut keys: Vec<_> = self
            .properties
            .iter()
            .map(|it| (index(it.key), it.rank, it.key))
            .collect();
        keys.sort_unstable();
        keys.into_iter().map(|(.., key)| key).collect()
    }

    /// `key` is `None` when it is not known. Unless the write is `certain`, the old value stays possible.
    pub fn write(&mut self, key: Option<&'a str>, value: &Value<'a>, certain: bool) {
        if let Some(key) = key
            && self.properties.has_room_for(key)
        {
            let value = if certain && !self.weak {
                value.clone()
            } else {
                self.own(key).or(value)
            };
            self.properties.set(key, value);
            return;
        }
        if key.is_none() {
            for property in self.properties.iter_mut() {
                property.value = property.value.or(value);
            }
        }
        self.content = self.content.or(&value.without(Atom::Missing));
    }

    pub fn set_items(&mut self, items: List<'a>) {
        self.items = if self.weak {
            self.items.or(&items)
        } else {
            items
        };
    }

    pub fn values(&self) -> impl Iterator<Item = &Value<'a>> {
        let named = self.properties.iter().map(|property| &property.value);
        named
            .chain(self.items.values())
            .chain([&self.content, &self.prototype])
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value<'a>> {
        let named = self
            .properties
            .iter_mut()
            .map(|property| &mut property.value);
        named
            .chain(self.items.values_mut())
            .chain([&mut self.content, &mut self.prototype])
    }

    pub fn or(&self, other: &Self) -> Self {
        Self {
            kind: self.kind.clone(),
            site: self.site,
            weak: self.weak || other.weak,
            frozen: self.frozen || other.frozen,
            escaped: self.escaped || other.escaped,
            resized: self.resized || other.resized,
            properties: self
                .properties
                .union(&other.properties, |key| self.own(key).or(&other.own(key))),
            content: self.content.or(&other.content),
            items: self.items.or(&other.items),
            prototype: self.prototype.or(&other.prototype),
            kept: if self.kept == other.kept {
                self.kept.clone()
            } else {
                Vec::new()
            },
        }
    }

    /// Covers both this object and what one pass of a loop made of it.
    pub fn widened_by(&self, later: &Self, widening: Widening) -> Self {
        let mut joined = self.or(later);
        for property in joined.properties.iter_mut() {
            property.value = property.value.widen(&self.own(property.key), widening);
        }
        joined.content = joined.content.widen(&self.content, widening);
        joined.items = joined.items.widen(&self.items, widening);
        joined
    }
}
