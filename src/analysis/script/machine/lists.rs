//! What the script's own tests and writes tell about a list whose items are not all known.

use oxc_ast::ast::Expression;

use super::Machine;
use crate::analysis::script::memory::{Atom, Kind, List, Object, Value};

impl<'a> Machine<'a> {
    /// A list has an item if `test`, which is about its length, cannot come out as `holds` at zero.
    pub(super) fn assume_items(&mut self, test: &'a Expression<'a>, holds: bool) {
        let (length, comparison) = match test {
            Expression::BinaryExpression(it) => (&it.left, Some(it)),
            _ => (test, None),
        };
        let Some(length) = length.as_member_expression() else {
            return;
        };
        if length.static_property_name() != Some("length") {
            return;
        }
        let Some(Value::One(Atom::Ref(id))) = self.peek(length.object()) else {
            return;
        };
        let mut at_zero = Atom::number(0.0).into();
        if let Some(it) = comparison {
            let Some(other) = self.peek(&it.right) else {
                return;
            };
            let decided = self.decided;
            at_zero = self.binary(it.operator, &at_zero, &other);
            self.decided = decided;
        }
        if at_zero.can_be(holds) || self.object(id).weak {
            return;
        }
        self.change(id, |array| {
            if let List::Loose { length, .. } = &mut array.items {
                length.at_least = length.at_least.max(1);
            }
        });
    }

    /// True of `args.tasks ?? []` too.
    pub(super) fn is_unknown_list(&self, list: &Value<'a>) -> bool {
        let is_empty =
            |id| self.object(id).kind == Kind::Array && self.object(id).items == List::default();
        list.filter(|atom| !matches!(atom, Atom::Ref(id) if is_empty(id))) == Value::UNKNOWN
    }

    /// After `pass` has run on every item of the unknown `list`: what it leaves in the `model` of each.
    pub(super) fn assume_pins(
        &mut self,
        list: &'a Expression<'a>,
        pass: &dyn Fn(&mut Self, Value<'a>) -> Value<'a>,
    ) {
        let row = self.allocate(Object::holding(Kind::Plain, Value::UNKNOWN));
        let exits = self.exits.len();
        let model = self.rehearse(|machine| {
            pass(machine, Atom::Ref(row).into());
            let model = machine.object(row).own("model");
            let is_known = machine.exits.len() == exits && model.iter().all(Atom::is_text);
            if is_known {
                model
            } else {
                model.filter(Atom::is_text).with(Atom::Unknown)
            }
        });
        self.change(row, |row| {
            row.write(Some("model"), &model, true);
            row.weak = true;
        });
        self.assume_rows(list, Atom::Ref(row).into());
    }

    /// From here on, `list` holds any number of `rows`. Other names for it stay unknown.
    pub(super) fn assume_rows(&mut self, list: &'a Expression<'a>, rows: Value<'a>) {
        let array = self.array(List::Loose {
            item: rows,
            length: self.unbounded(),
        });
        self.lend(&array);
        self.narrow(list, |_, _| array);
    }
}
