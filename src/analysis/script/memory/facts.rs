//! What one path knows about `name.key` where the heap cannot hold it, as `name` may be one of several objects.

use std::rc::Rc;

use super::{Atom, Id, Value};

/// A fact is used soon after it is learned, so only the newest are kept.
const MAX_FACTS: usize = 16;

/// A variable and the keys that lead from it to a value.
#[derive(Clone, PartialEq)]
pub struct Chain<'a> {
    /// `None` for a global.
    pub variable: Option<Id>,
    /// The variable's name comes first.
    pub names: Vec<&'a str>,
}

/// In a fact, `Missing` stands for whatever the heap says.
#[derive(Clone, Default, PartialEq)]
pub struct Facts<'a>(Option<Rc<[(Chain<'a>, Value<'a>)]>>);

impl<'a> Facts<'a> {
    pub fn iter(&self) -> impl Iterator<Item = &(Chain<'a>, Value<'a>)> {
        self.0.iter().flat_map(|facts| facts.iter())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn get(&self, chain: &Chain<'a>) -> Value<'a> {
        match self.iter().find(|(known, _)| known == chain) {
            Some((_, value)) => value.clone(),
            None => Atom::Missing.into(),
        }
    }

    pub fn learn(&mut self, chain: Chain<'a>, value: Value<'a>) {
        let others: Vec<_> = self
            .iter()
            .filter(|(known, _)| *known != chain)
            .cloned()
            .collect();
        *self = Self::of([(chain, value)].into_iter().chain(others));
    }

    pub fn forget(&mut self, is_stale: impl Fn(&Chain<'a>) -> bool) {
        if self.iter().any(|(chain, _)| is_stale(chain)) {
            *self = Self::of(self.iter().filter(|(chain, _)| !is_stale(chain)).cloned());
        }
    }

    /// These facts after a write to `key` of some object, or to any key.
    pub fn doubted(&self, key: Option<&str>) -> Self {
        self.doubted_if(|chain, _| key.is_none_or(|key| chain.names.contains(&key)))
    }

    /// These facts, each doubted unless it still holds in `later`.
    pub fn kept_in(&self, later: &Self) -> Self {
        self.doubted_if(|chain, value| later.get(chain).iter().any(|atom| !value.has(atom)))
    }

    fn doubted_if(&self, is_in_doubt: impl Fn(&Chain<'a>, &Value<'a>) -> bool) -> Self {
        Self::of(self.iter().map(|(chain, value)| {
            let value = if is_in_doubt(chain, value) {
                value.with(Atom::Missing)
            } else {
                value.clone()
            };
            (chain.clone(), value)
        }))
    }

    pub fn or(&self, other: &Self) -> Self {
        let only_theirs = other
            .iter()
            .filter(|(chain, _)| self.iter().all(|(ours, _)| ours != chain));
        let chains = self.iter().chain(only_theirs).map(|(chain, _)| chain);
        Self::of(chains.map(|chain| (chain.clone(), self.get(chain).or(&other.get(chain)))))
    }

    fn of(facts: impl Iterator<Item = (Chain<'a>, Value<'a>)>) -> Self {
        let facts: Vec<_> = facts.take(MAX_FACTS).collect();
        if facts.is_empty() {
            return Self(None);
        }
        Self(Some(facts.into()))
    }
}
