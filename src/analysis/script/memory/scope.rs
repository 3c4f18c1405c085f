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
        let mut next = Some(self);
        while let Some(scope) = next {
            searched += 1;
            if let Ok(index) = scope.names.binary_search(&name) {
                return (Some(scope.base + index as Id), searched);
            }
            next = scope.parent.as_deref();
        }
        (None, searched)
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
