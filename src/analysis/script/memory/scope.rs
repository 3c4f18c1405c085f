//! Lexical scopes. A scope only names its variables; their values are on the heap.

use std::rc::Rc;

use super::Id;

/// The names that one block or function declares, sorted.
pub type Names<'a> = Rc<[&'a str]>;

pub struct Scope<'a> {
    pub parent: Option<Rc<Scope<'a>>>,
    pub names: Names<'a>,
    /// The first variable's place; the others follow it. No two scopes share one.
    pub base: Id,
}

impl Scope<'_> {
    /// The variable called `name`, and how many scopes were searched for it.
    pub fn find(&self, name: &str) -> (Option<Id>, usize) {
        let mut searched = 0;
        let found =
            std::iter::successors(Some(self), |scope| scope.parent.as_deref()).find_map(|scope| {
                searched += 1;
                scope
                    .names
                    .binary_search(&name)
                    .ok()
                    .map(|index| scope.base + index as Id)
            });
        (found, searched)
    }

    pub fn variables(&self) -> std::ops::Range<Id> {
        self.base..self.base + self.names.len() as Id
    }
}

impl PartialEq for Scope<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.base == other.base
    }
}
