//! Promises, and the order in which async code runs.
//!
//! A call is followed to its end at once, though the part after an `await` really runs later. So its writes are not
//! certain to have happened, and it is looked at again if the script assigns something before waiting for it.

use std::rc::Rc;

use oxc_ast::ast::Expression;

use super::Machine;
use crate::analysis::script::memory::{Atom, Heap, Id, Kind, List, Object, Value};

#[derive(Default)]
pub struct Timing<'a> {
    /// The call about to be made is the operand of an `await`.
    pub awaited: bool,
    /// Callee, `this` and arguments of the calls that may still be running.
    unfinished: Vec<(Value<'a>, Value<'a>, List<'a>)>,
    /// Those calls can see the objects below this id.
    visible: Id,
    /// One of those objects has been assigned since.
    stale: bool,
    replaying: bool,
}

impl<'a> Machine<'a> {
    pub(super) fn promise(&mut self, value: &Value<'a>) -> Value<'a> {
        let settled = self.settled(value);
        self.create(Object::holding(Kind::Promise, settled))
    }

    pub(super) fn settled(&self, value: &Value<'a>) -> Value<'a> {
        let settle = |atom| match atom {
            Atom::Ref(id) if self.object(id).kind == Kind::Promise => {
                self.object(id).content.clone()
            }
            _ => atom.into(),
        };
        value.iter().map(settle).collect()
    }

    pub(super) fn await_expression(&mut self, operand: &'a Expression<'a>) -> Value<'a> {
        let earlier = self.timing.unfinished.len();
        let value = match operand {
            Expression::CallExpression(call) => self.call_expression(call, true),
            other => self.eval(other),
        };
        self.timing.awaited = false;
        self.suspend_at(self.heap());
        self.replay_unfinished();
        self.timing.unfinished.truncate(earlier);
        if earlier == 0 {
            self.timing.visible = 0;
        }
        self.settled(&value)
    }

    pub(super) fn suspend_at(&mut self, heap: Heap<'a>) {
        if let Some(frame) = self.frames.last_mut() {
            frame.suspended.get_or_insert(heap);
        }
    }

    /// Calls a function that runs some time after this point, such as the argument of `then`.
    pub(super) fn call_later(&mut self, callee: &Value<'a>, arguments: &List<'a>) -> Value<'a> {
        let before = self.heap();
        let facts = self.facts();
        let fresh = self.next_id;
        let result = self.attempt(|machine| machine.call(callee, &Value::UNDEFINED, arguments));
        self.unlearn_since(&facts);
        self.leave_unfinished(&before, fresh, callee.clone(), &Value::UNDEFINED, arguments);
        self.settled(&result)
    }

    /// The caller goes on from `suspended`, and may or may not see what the call wrote later to objects below `fresh`.
    pub(super) fn leave_unfinished(
        &mut self,
        suspended: &Heap<'a>,
        fresh: Id,
        callee: Value<'a>,
        this: &Value<'a>,
        arguments: &List<'a>,
    ) {
        for id in self.heap().written_since(suspended, fresh) {
            if let Some(before) = suspended.get(id) {
                let either = before.or(self.object(id));
                self.spend(either.size());
                self.store(id, Rc::new(either));
            }
        }
        self.timing
            .unfinished
            .push((callee, this.clone(), arguments.clone()));
        self.timing.visible = self.timing.visible.max(fresh);
    }

    pub(super) fn note_assignment(&mut self, id: Id, value: &Value<'a>) {
        // Counters change all the time, and a replay would count on from their last value.
        self.timing.stale |= id < self.timing.visible && !value.iter().all(Atom::is_natural);
    }

    pub(super) fn note_doubt(&mut self) {
        self.timing.stale |= !self.timing.unfinished.is_empty();
    }

    /// Reading a variable before its declaration throws, unless an `await` let the declaration run first.
    pub(super) fn not_yet_declared(&mut self) -> Value<'a> {
        self.timing.stale = true;
        Value::NONE
    }

    pub(super) fn replay_unfinished(&mut self) {
        if !self.timing.stale || self.timing.replaying || !self.live() {
            return;
        }
        self.timing.replaying = true;
        let unfinished = std::mem::take(&mut self.timing.unfinished);
        for (callee, this, arguments) in &unfinished {
            self.rehearse(|machine| machine.call(callee, this, arguments));
        }
        self.timing = Timing {
            unfinished,
            visible: self.timing.visible,
            ..Timing::default()
        };
    }

    /// `then`, `catch` and `finally`.
    pub(super) fn promise_method(
        &mut self,
        promise: Atom<'a>,
        name: &str,
        arguments: &List<'a>,
    ) -> Value<'a> {
        let value = self.settled(&promise.into());
        let (on_success, on_failure) = match name {
            "then" => (arguments.at(0), arguments.at(1)),
            "catch" => (Value::UNDEFINED, arguments.at(0)),
            _ => {
                self.call_later(&arguments.at(0), &List::default());
                return promise.into();
            }
        };
        let mut result = value;
        if on_success.iter().any(|atom| self.is_callable(atom)) {
            result = self.call_later(&on_success, &[result].into());
        }
        if on_failure.iter().any(|atom| self.is_callable(atom)) {
            let error = [Value::UNKNOWN].into();
            let recovered = self.maybe(|machine| machine.call_later(&on_failure, &error));
            result = result.or(&recovered);
        }
        self.promise(&result)
    }
}
