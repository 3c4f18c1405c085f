//! Recursion: followed call by call while its tests can be decided, then treated as a loop over the function's body.

use super::Machine;
use crate::analysis::script::memory::{Atom, Code, Heap, Id, Kind, List, Object, State, Value};

const MAX_UNROLLED_CALLS: usize = 40;
const PADDED_ARGUMENTS: usize = 8;

/// A function whose further calls are being summarized.
pub struct Recursion<'a> {
    code: Code<'a>,
    /// Collects every callee, `this`, argument and result, on the heap so that the fixpoint sees them grow.
    record: Id,
    /// The heap when this pass began, which covers what an inner call leaves behind.
    head: Heap<'a>,
    /// The heaps that inner calls start from.
    entries: Heap<'a>,
}

impl<'a> Machine<'a> {
    pub(super) fn call_closure(
        &mut self,
        id: Id,
        this: &Value<'a>,
        arguments: &List<'a>,
        awaited: bool,
    ) -> Value<'a> {
        let Kind::Closure(code, _) = self.object(id).kind else {
            return Value::NONE;
        };
        if let Some(index) = self.recursions.iter().position(|it| it.code == code) {
            return self.defer_call(index, id, this, arguments);
        }
        self.spend(self.frames.len() / 16);
        let mut running = self.frames.iter().rev().filter(|frame| frame.code == code);
        let Some(latest) = running.next() else {
            return self.invoke(id, this, arguments, awaited);
        };
        let earlier = running.count();
        let advancing = self.decided > latest.decided && earlier < MAX_UNROLLED_CALLS;
        self.iterating += 1;
        // A wrapper inside itself, as in `retry(() => retry(…))`, is not yet a recursion.
        let result = if self.can_unroll() && (earlier < 2 || advancing) {
            self.invoke(id, this, arguments, awaited)
        } else {
            self.summarize_calls(code, id, this, arguments)
        };
        self.iterating -= 1;
        result
    }

    fn summarize_calls(
        &mut self,
        code: Code<'a>,
        id: Id,
        this: &Value<'a>,
        arguments: &List<'a>,
    ) -> Value<'a> {
        let mut first = call_record(id, this, arguments);
        first.write(Some("result"), &Value::NONE, true);
        let record = self.allocate(first);
        let index = self.recursions.len();
        self.recursions.push(Recursion {
            code,
            record,
            head: Heap::Empty,
            entries: Heap::Empty,
        });
        self.repeat(self.unbounded(), &mut |machine, _| {
            machine.recursions[index].head = machine.heap();
            let call = Object::clone(machine.object(record));
            let result = machine.attempt(|machine| machine.invoke_recorded(&call));
            let entries = std::mem::take(&mut machine.recursions[index].entries);
            machine.merge(Some(State {
                heap: entries,
                ..State::default()
            }));
            machine.change(record, |record| {
                record.write(Some("result"), &result, false)
            });
            Value::NONE
        });
        self.recursions.pop();
        self.object(record).own("result")
    }

    fn invoke_recorded(&mut self, call: &Object<'a>) -> Value<'a> {
        self.either(&call.own("callee"), &mut |machine, callee| match callee {
            Atom::Ref(id) => machine.invoke(id, &call.own("this"), &call.items, false),
            _ => Value::NONE,
        })
    }

    /// Notes the call for the next pass, and answers with what the passes so far have returned.
    fn defer_call(
        &mut self,
        index: usize,
        id: Id,
        this: &Value<'a>,
        arguments: &List<'a>,
    ) -> Value<'a> {
        let record = self.recursions[index].record;
        let result = self.object(record).own("result");
        let mut call = call_record(id, this, arguments);
        call.write(Some("result"), &result, true);
        self.change(record, |record| *record = record.or(&call));
        let heap = self.heap();
        let mut work = 0;
        let recursion = &mut self.recursions[index];
        recursion.entries = recursion.entries.or(&heap, &mut work);
        if let Some(state) = &mut self.state {
            state.heap = recursion.head.or(&heap, &mut work);
        }
        self.spend(work);
        result
    }

    pub(super) fn heap(&self) -> Heap<'a> {
        match &self.state {
            Some(state) => state.heap.clone(),
            None => Heap::Empty,
        }
    }
}

fn call_record<'a>(callee: Id, this: &Value<'a>, arguments: &List<'a>) -> Object<'a> {
    let mut arguments = arguments.clone();
    // Padding keeps the arguments in their places when two calls pass different numbers of them.
    if let List::Exact(values) = &mut arguments {
        values.resize(values.len().max(PADDED_ARGUMENTS), Value::UNDEFINED);
    }
    let mut record = Object::listing(Kind::Plain, arguments);
    record.write(Some("callee"), &Atom::Ref(callee).into(), true);
    record.write(Some("this"), this, true);
    record
}
