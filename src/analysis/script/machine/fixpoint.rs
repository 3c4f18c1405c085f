//! Runs the body of a loop until another pass could show nothing new, and multiplies its counts.
//!
//! Each pass makes fresh objects, which keeps it precise. Those that outlive the pass are folded into one summary
//! for each place in the source, which keeps the search finite.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::Machine;
use crate::analysis::script::Count;
use crate::analysis::script::memory::{
    Atom, Counter, Heap, Id, Kind, List, Object, Scope, State, Tally, Value, Widening,
};

/// The summaries of one loop.
#[derive(Default)]
struct Summaries<'a> {
    /// By site, shape and enclosing scope.
    objects: BTreeMap<(u32, usize, Id), Id>,
    /// By the address of their names, and their parent.
    scopes: BTreeMap<(usize, Id), Rc<Scope<'a>>>,
}

/// The folding that ends one pass.
struct Fold<'a, 's> {
    summaries: &'s mut Summaries<'a>,
    /// Ids from here up were made by this pass.
    fresh: Id,
    seen: BTreeSet<Id>,
    /// Objects still to be copied into their summaries.
    pending: Vec<(Id, Id)>,
}

impl<'a> Machine<'a> {
    /// Runs `pass` any number of times within `passes`, which it may correct. Returns all that it can return.
    pub(super) fn repeat(
        &mut self,
        mut passes: Count,
        pass: &mut dyn FnMut(&mut Self, &mut Count) -> Value<'a>,
    ) -> Value<'a> {
        let Some(entry) = self.state.clone() else {
            return Value::NONE;
        };
        let at = self.at;
        let since = self.exits.len();
        let first_fresh = self.next_id;
        let mut widening = Widening {
            pass: 0,
            line: self.line(),
        };
        let mut head = entry.heap.clone();
        let mut summaries = Summaries::default();
        let mut results = Value::NONE;
        let mut each_pass = Tally::default();
        let mut facts = entry.facts.clone();
        self.summarizing += 1;
        while self.failure.is_none() {
            // The last pass covers the earlier ones.
            self.exits.truncate(since);
            self.state = Some(State {
                heap: head.clone(),
                facts: facts.clone(),
                ..State::default()
            });
            let fresh = self.next_id;
            let result = self.descend(|machine| pass(machine, &mut passes));
            self.at = at;
            let Some(end) = &self.state else { break };
            each_pass = end.tally.clone();
            let kept = facts.kept_in(&end.facts);
            let doubted = kept != facts;
            facts = kept;
            self.spend(facts.iter().count());
            let mut fold = Fold {
                summaries: &mut summaries,
                fresh,
                seen: BTreeSet::new(),
                pending: Vec::new(),
            };
            let result = self.fold_value(&result, &mut fold);
            results = results.or(&result);
            let written = self.fold_heap(&head, &mut fold);
            let changed = self.widen(&head, &written, fresh, widening);
            head = self.state.take().unwrap_or_default().heap;
            widening.pass += 1;
            if !changed && !doubted {
                break;
            }
        }
        self.summarizing -= 1;

        let kept_pushes = if self.summarizing == 0 {
            0
        } else {
            first_fresh
        };
        let after = |passes: Count, last: &Tally| {
            let mut tally = entry.tally.clone();
            let mut added = Tally::default();
            added.add_all(&each_pass, passes);
            added.add_all(last, Count::ONE);
            added.forget_pushes_from(kept_pushes);
            tally.add_all(&added, Count::ONE);
            tally
        };
        self.spend((entry.tally.size() + each_pass.size()) * (1 + self.exits.len() - since));
        if self.failure.is_some() {
            return Value::NONE;
        }
        for exit in &mut self.exits[since..] {
            exit.state.tally = after(passes.minus(1).or(Count::ZERO), &exit.state.tally);
        }
        let failing = entry.failing && each_pass.get(Counter::Agents) == Count::ZERO;
        self.state = Some(State {
            heap: head,
            facts,
            tally: after(passes, &Tally::default()),
            failing,
        });
        self.restore_lengths(&entry.heap, &each_pass, passes);
        results
    }

    /// Widening lost the length of each array that grew. If it only grew by `push`, the pushes tell.
    fn restore_lengths(&mut self, entry: &Heap<'a>, each_pass: &Tally, passes: Count) {
        for (counter, pushes) in each_pass.iter() {
            if let Counter::Pushes(id) = counter
                && let Some(before) = entry.get(id)
                && !(self.object(id).resized || self.object(id).weak)
            {
                let length = before.items.length().plus(passes.times(pushes));
                self.change(id, |array| {
                    array.items = List::Loose {
                        item: array.items.any(),
                        length,
                    }
                });
            }
        }
    }

    /// Makes the `written` objects cover what they were at `head` too. True if that is more than `head` knew.
    fn widen(&mut self, head: &Heap<'a>, written: &[Id], fresh: Id, widening: Widening) -> bool {
        let mut changed = false;
        for &id in written {
            let Some(before) = head.get(id) else {
                changed |= id < fresh;
                continue;
            };
            let widened = before.widened_by(self.object(id), widening);
            self.spend(widened.size());
            changed |= widened != **before;
            self.store(id, Rc::new(widened));
        }
        changed
    }

    /// Points the older objects at summaries instead of fresh objects. Returns all that were written.
    fn fold_heap(&mut self, head: &Heap<'a>, fold: &mut Fold<'a, '_>) -> Vec<Id> {
        let mut written = match &self.state {
            Some(state) => state.heap.written_since(head, fold.fresh),
            None => Vec::new(),
        };
        for &id in &written {
            let folded = self.fold_object(id, fold);
            self.store(id, Rc::new(folded));
        }
        while let Some((id, summary)) = fold.pending.pop()
            && self.failure.is_none()
        {
            if self.find_object(id).is_none() {
                continue;
            }
            let mut folded = self.fold_object(id, fold);
            folded.weak = true;
            let joined = match self.find_object(summary) {
                Some(old) => old.or(&folded),
                None => folded,
            };
            self.spend(joined.size());
            self.store(summary, Rc::new(joined));
            written.push(summary);
        }
        written.sort_unstable();
        written.dedup();
        written
    }

    fn fold_object(&mut self, id: Id, fold: &mut Fold<'a, '_>) -> Object<'a> {
        let mut object = Object::clone(self.object(id));
        self.spend(object.size());
        for value in object.values_mut() {
            *value = self.fold_value(value, fold);
        }
        if let Kind::Closure(_, scope) = &mut object.kind {
            *scope = self.fold_scope(scope, fold);
        }
        object
    }

    fn fold_value(&mut self, value: &Value<'a>, fold: &mut Fold<'a, '_>) -> Value<'a> {
        let folded = value.iter().map(|atom| match atom {
            Atom::Ref(id) if id >= fold.fresh => Atom::Ref(self.summary_of(id, fold)),
            other => other,
        });
        folded.collect()
    }

    fn summary_of(&mut self, id: Id, fold: &mut Fold<'a, '_>) -> Id {
        let object = Rc::clone(self.object(id));
        // One call of the library can make several kinds of object, such as a list and the pairs in it.
        let (shape, scope) = match &object.kind {
            Kind::Closure(_, scope) => (0, self.fold_scope(scope, fold).base),
            Kind::Plain | Kind::Variable | Kind::Pattern(_) => (1, 0),
            Kind::Promise => (2, 0),
            Kind::Set => (3, 0),
            Kind::Map => (4, 0),
            Kind::Bound => (5, 0),
            Kind::Array => (6 + usize::from(object.items.values().len() == 2), 0),
        };
        let key = (object.site, shape, scope);
        let entry = fold.summaries.objects.entry(key);
        let summary = *entry.or_insert_with(|| self.reserve(1));
        self.escaped.fold(id, summary);
        if fold.seen.insert(id) {
            fold.pending.push((id, summary));
        }
        summary
    }

    fn fold_scope(&mut self, scope: &Rc<Scope<'a>>, fold: &mut Fold<'a, '_>) -> Rc<Scope<'a>> {
        let parent = match &scope.parent {
            Some(parent) if scope.base >= fold.fresh => parent,
            _ => return Rc::clone(scope),
        };
        let parent = self.fold_scope(parent, fold);
        let key = (scope.names.as_ptr().addr(), parent.base);
        let summary = fold.summaries.scopes.entry(key).or_insert_with(|| {
            let base = self.reserve(scope.names.len());
            Rc::new(Scope {
                parent: Some(parent),
                names: Rc::clone(&scope.names),
                base,
            })
        });
        self.spend(1);
        if fold.seen.insert(scope.base) {
            fold.pending
                .extend(scope.variables().zip(summary.variables()));
        }
        Rc::clone(summary)
    }
}
