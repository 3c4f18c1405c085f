//! An object's named properties. Most objects have a few, for which a sorted list takes a fifth of a tree's memory.

use super::Value;

/// Adding one moves those after it, so there is a limit.
const MAX_PROPERTIES: usize = 4096;

#[derive(Clone, PartialEq, Default)]
pub struct Properties<'a>(Vec<Property<'a>>);

#[derive(Clone, PartialEq)]
pub struct Property<'a> {
    pub key: &'a str,
    /// Its place in the order of insertion.
    pub rank: usize,
    pub value: Value<'a>,
}

impl<'a> Properties<'a> {
    pub fn get(&self, key: &str) -> Option<&Value<'a>> {
        self.place(key).ok().map(|at| &self.0[at].value)
    }

    pub fn contains_key(&self, key: &str) -> bool {
        self.place(key).is_ok()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn has_room_for(&self, key: &str) -> bool {
        self.len() < MAX_PROPERTIES || self.contains_key(key)
    }

    pub fn set(&mut self, key: &'a str, value: Value<'a>) {
        match self.place(key) {
            Ok(at) => self.0[at].value = value,
            Err(at) => {
                if self.len() < 4 {
                    self.0.reserve_exact(1);
                }
                let rank = self.len();
                self.0.insert(at, Property { key, rank, value });
            }
        }
    }

    /// Every key of either, with the value that `join` gives it.
    pub fn union(&self, other: &Self, join: impl Fn(&str) -> Value<'a>) -> Self {
        let keys = self
            .iter()
            .chain(other.iter().filter(|theirs| !self.contains_key(theirs.key)));
        let mut all: Vec<_> = keys
            .map(|&Property { key, rank, .. }| Property {
                key,
                rank,
                value: join(key),
            })
            .collect();
        all.sort_unstable_by_key(|property| property.key);
        Self(all)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Property<'a>> {
        self.0.iter()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Property<'a>> {
        self.0.iter_mut()
    }

    fn place(&self, key: &str) -> Result<usize, usize> {
        self.0.binary_search_by_key(&key, |property| property.key)
    }
}
