//! The heap and the counts on one path through a script, and how two paths meet.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Facts, Heap, Id};
use crate::analysis::script::Count;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Counter {
    Agents,
    /// Calls of the nested workflow with this number.
    Workflow(usize),
    /// Items pushed on an array inside a loop that is not unrolled.
    Pushes(Id),
}

#[derive(Clone, Default)]
pub struct Tally(Rc<BTreeMap<Counter, Count>>);

impl Tally {
    pub fn get(&self, counter: Counter) -> Count {
        self.0.get(&counter).copied().unwrap_or(Count::ZERO)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Counter, Count)> {
        self.0.iter().map(|(&counter, &count)| (counter, count))
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    pub fn add(&mut self, counter: Counter, count: Count) {
        let sum = self.get(counter).plus(count);
        Rc::make_mut(&mut self.0).insert(counter, sum);
    }

    pub fn add_all(&mut self, other: &Self, times: Count) {
        for (counter, count) in other.iter() {
            self.add(counter, times.times(count));
        }
    }

    pub fn forget_pushes_from(&mut self, first: Id) {
        if self.0.range(Counter::Pushes(first)..).next().is_some() {
            Rc::make_mut(&mut self.0).split_off(&Counter::Pushes(first));
        }
    }

    fn merge(&self, other: &Self, work: &mut usize, merge: impl Fn(Count, Count) -> Count) -> Self {
        if Rc::ptr_eq(&self.0, &other.0) {
            return self.clone();
        }
        *work += self.size() + other.size();
        let counters = self.0.keys().chain(other.0.keys());
        let merged =
            counters.map(|&counter| (counter, merge(self.get(counter), other.get(counter))));
        Self(Rc::new(merged.collect()))
    }
}

#[derive(Clone, Default)]
pub struct State<'a> {
    pub heap: Heap<'a>,
    pub facts: Facts<'a>,
    pub tally: Tally,
    /// The path is giving up, after an error or a failed guard, so it does not lower the floor of a count.
    pub failing: bool,
}

impl State<'_> {
    pub fn or(&self, other: &Self, work: &mut usize) -> Self {
        let tally = self.tally.merge(&other.tally, work, |ours, theirs| {
            let mut count = ours.or(theirs);
            if self.failing && !other.failing {
                count.at_least = theirs.at_least;
            } else if other.failing && !self.failing {
                count.at_least = ours.at_least;
            }
            count
        });
        *work += self.facts.iter().count() + other.facts.iter().count();
        let facts = self.facts.or(&other.facts);
        Self {
            heap: self.heap.or(&other.heap, work),
            facts,
            tally,
            failing: self.failing && other.failing,
        }
    }
}
