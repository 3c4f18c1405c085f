//! A persistent map from ids to objects: copying one is free, and joining two costs only what differs.

use std::rc::Rc;

use super::Object;

pub type Id = u32;

const BITS: u32 = 3;
const WIDTH: usize = 1 << BITS;
const LEVELS: u32 = 7;

#[derive(Clone, Default)]
pub enum Heap<'a> {
    #[default]
    Empty,
    Leaf(Rc<Object<'a>>),
    Branch(Rc<[Heap<'a>; WIDTH]>),
}

fn path(id: Id) -> impl Iterator<Item = usize> {
    (0..LEVELS)
        .rev()
        .map(move |level| (id >> (level * BITS)) as usize % WIDTH)
}

impl<'a> Heap<'a> {
    /// Ids stay below this.
    pub const CAPACITY: Id = 1 << (BITS * LEVELS);

    pub fn get(&self, id: Id) -> Option<&Rc<Object<'a>>> {
        let mut node = self;
        for index in path(id) {
            let Self::Branch(children) = node else {
                return None;
            };
            node = &children[index];
        }
        match node {
            Self::Leaf(object) => Some(object),
            _ => None,
        }
    }

    /// Returns what was there.
    pub fn replace(&mut self, id: Id, object: Option<Rc<Object<'a>>>) -> Option<Rc<Object<'a>>> {
        let mut node = self;
        for index in path(id) {
            if !matches!(node, Self::Branch(_)) {
                *node = Self::Branch(Rc::default());
            }
            let Self::Branch(children) = node else {
                return None;
            };
            node = &mut Rc::make_mut(children)[index];
        }
        let new = object.map_or(Self::Empty, Self::Leaf);
        match std::mem::replace(node, new) {
            Self::Leaf(old) => Some(old),
            _ => None,
        }
    }

    fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Empty, Self::Empty) => true,
            (Self::Leaf(a), Self::Leaf(b)) => Rc::ptr_eq(a, b),
            (Self::Branch(a), Self::Branch(b)) => Rc::ptr_eq(a, b),
            _ => false,
        }
    }

    /// An object that only one side has is unreachable on the other, so it is kept as it is.
    pub fn or(&self, other: &Self, work: &mut usize) -> Self {
        match (self, other) {
            (Self::Empty, _) => other.clone(),
            _ if self.is(other) => other.clone(),
            (Self::Leaf(a), Self::Leaf(b)) => {
                *work += a.size() + b.size();
                let joined = a.or(b);
                if joined == **b {
                    other.clone()
                } else {
                    Self::Leaf(Rc::new(joined))
                }
            }
            (Self::Branch(a), Self::Branch(b)) => {
                *work += 1;
                let joined: [Self; WIDTH] =
                    std::array::from_fn(|index| a[index].or(&b[index], work));
                // Sharing the node keeps the next join cheap.
                let unchanged = joined.iter().zip(b.iter()).all(|(new, old)| new.is(old));
                if unchanged {
                    other.clone()
                } else {
                    Self::Branch(Rc::new(joined))
                }
            }
            _ => self.clone(),
        }
    }

    /// The ids below `limit` that have been written since `earlier`.
    pub fn written_since(&self, earlier: &Self, limit: Id) -> Vec<Id> {
        let mut found = Vec::new();
        self.collect_written(earlier, 0..Self::CAPACITY, limit, &mut found);
        found
    }

    fn collect_written(
        &self,
        earlier: &Self,
        ids: std::ops::Range<Id>,
        limit: Id,
        found: &mut Vec<Id>,
    ) {
        match self {
            _ if ids.start >= limit || self.is(earlier) => {}
            Self::Empty => {}
            Self::Leaf(_) => found.push(ids.start),
            Self::Branch(children) => {
                let share = (ids.end - ids.start) >> BITS;
                for (index, child) in children.iter().enumerate() {
                    let before = match earlier {
                        Self::Branch(old) => &old[index],
                        _ => earlier,
                    };
                    let start = ids.start + share * index as Id;
                    child.collect_written(before, start..start + share, limit, found);
                }
            }
        }
    }
}
