//! What happens to values handed to code that cannot be followed.
//!
//! An object may then hold anything. A function is taken as called any number of times with unknown arguments: at
//! once, whenever unknown code runs again, and when the script ends.
//!
//! Data that is only stored in an unknown object is lent: it stays known until a write to such an object can reach it.

use std::collections::BTreeSet;

use super::properties::may_change_items;
use super::{GLOBAL, Machine};
use crate::analysis::script::memory::{Atom, Builtin, Code, Id, Kind, List, Object, Value};

#[derive(Default)]
pub struct Escaped {
    functions: Vec<Id>,
    running: bool,
    lent: BTreeSet<Id>,
    /// Counts the writes to the `model` of an unknown object.
    pub pins: usize,
}

impl Escaped {
    pub fn fold(&mut self, id: Id, summary: Id) {
        if self.lent.remove(&id) {
            self.lent.insert(summary);
        }
    }
}

impl<'a> Machine<'a> {
    pub(super) fn call_unknown(&mut self, this: &Value<'a>, arguments: &List<'a>) -> Value<'a> {
        self.release(&arguments.any().or(this));
        self.run_escaped();
        Value::UNKNOWN
    }

    pub(super) fn escape(&mut self, value: &Value<'a>) {
        let known = self.escaped.functions.len();
        self.release(value);
        if self.escaped.functions.len() > known {
            self.run_escaped();
        }
    }

    pub(super) fn lend(&mut self, value: &Value<'a>) {
        let mut pending = value.atoms().to_vec();
        let mut seen = BTreeSet::new();
        while let Some(atom) = pending.pop()
            && self.live()
        {
            match atom {
                Atom::Ref(id) if seen.contains(&id) => {}
                Atom::Ref(id)
                    if id != GLOBAL
                        && matches!(self.object(id).kind, Kind::Plain | Kind::Array) =>
                {
                    seen.insert(id);
                    pending.extend(self.object(id).values().flat_map(Value::iter));
                    self.spend(self.object(id).size());
                    self.change(id, |object| object.escaped = true);
                }
                Atom::Ref(_) | Atom::Builtin(_) => self.escape(&atom.into()),
                _ => {}
            }
        }
        self.escaped.lent.extend(seen);
    }

    /// Gives up on the lent objects for which a write to `key`, or to any key, would matter.
    pub(super) fn write_to_unknown(&mut self, key: Option<&str>) {
        self.spend(self.escaped.lent.len() / 8);
        if key == Some("model") {
            self.escaped.pins += 1;
        }
        let lent = self.escaped.lent.iter().copied();
        let reached = lent
            .filter(|&id| self.write_matters(id, key))
            .map(Atom::Ref)
            .collect();
        self.escape(&reached);
    }

    fn write_matters(&self, id: Id, key: Option<&str>) -> bool {
        let Some(object) = self.find_object(id) else {
            return false;
        };
        let already_unknown =
            object.content.has(Atom::Unknown) && object.own("model").has(Atom::Unknown);
        if already_unknown {
            return false;
        }
        if object.kind == Kind::Array {
            return may_change_items(key);
        }
        match key {
            None | Some("model" | "agentType") => true,
            Some(key) => object.properties.contains_key(key),
        }
    }

    /// The language itself calls these methods, in conversions and on `await`.
    pub(super) fn escape_if_implicitly_called(&mut self, key: &Value<'a>, value: &Value<'a>) {
        if matches!(
            key.only(),
            Some(Atom::Text("toString" | "valueOf" | "toJSON" | "then"))
        ) {
            self.escape(&value.filter(|atom| self.is_callable(atom)));
        }
    }

    fn release(&mut self, value: &Value<'a>) {
        let mut pending = value.atoms().to_vec();
        let mut seen = BTreeSet::new();
        while let Some(atom) = pending.pop()
            && self.live()
        {
            match atom {
                Atom::Builtin(builtin @ (Builtin::Agent | Builtin::Workflow)) => {
                    let arguments = List::unknown(self.line());
                    self.repeat(self.unbounded(), &mut |machine, _| {
                        machine.call_builtin(builtin, &arguments)
                    });
                }
                // A new promise is already taken to resolve to anything.
                Atom::Ref(id) if self.object(id).content.has(Atom::Builtin(Builtin::Settle)) => {}
                Atom::Ref(id) => {
                    if !seen.insert(id) {
                        continue;
                    }
                    pending.extend(self.object(id).values().flat_map(Value::iter));
                    self.spend(self.object(id).size() + self.escaped.functions.len() / 8);
                    if self.object(id).is_callable() && !self.escaped.functions.contains(&id) {
                        self.escaped.functions.push(id);
                    }
                    self.forget_contents(id);
                }
                _ => {}
            }
        }
    }

    fn forget_contents(&mut self, id: Id) {
        let length = self.unbounded();
        self.doubt(None);
        self.change(id, |object| {
            object.escaped = true;
            object.weak = true;
            if object.kind != Kind::Bound {
                object.write(None, &Value::UNKNOWN, false);
            }
            if matches!(object.kind, Kind::Array | Kind::Set | Kind::Map) {
                object.items = object.items.or(&List::Loose {
                    item: Value::UNKNOWN,
                    length,
                });
            }
        });
    }

    pub(super) fn run_escaped(&mut self) {
        let known = self.escaped.functions.len();
        if known == 0 || self.escaped.running {
            return;
        }
        self.escaped.running = true;
        let arguments = List::unknown(self.line());
        // Those that escape from here wait for the next pass on the heap, where the fixpoint keeps their number finite.
        let later = self.allocate(Object::holding(Kind::Variable, Value::NONE));
        self.iterating += 1;
        self.repeat(self.unbounded(), &mut |machine, _| {
            let mut functions = machine.escaped.functions.clone();
            functions.extend(machine.object(later).content.refs());
            machine.spend(functions.len());
            for id in functions {
                machine.maybe(|machine| {
                    let result = machine.attempt(|machine| machine.call_escaped(id, &arguments));
                    machine.release(&result);
                    Value::NONE
                });
            }
            let new = machine.escaped.functions.drain(known..);
            let new: Value = new.map(Atom::Ref).collect();
            machine.change(later, |later| later.content = later.content.or(&new));
            Value::NONE
        });
        self.iterating -= 1;
        self.escaped.functions.truncate(known);
        self.escaped.running = false;
    }

    fn call_escaped(&mut self, id: Id, arguments: &List<'a>) -> Value<'a> {
        let function = Atom::Ref(id).into();
        match self.object(id).kind {
            Kind::Closure(Code::Class(_), _) => self.construct(&function, arguments),
            _ => self.call(&function, &Value::UNKNOWN, arguments),
        }
    }
}
