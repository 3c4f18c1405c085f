//! Tests: which branches are possible.

use oxc_ast::ast::{ConditionalExpression, Expression, LogicalOperator, UnaryOperator};

use super::Machine;
use crate::analysis::script::memory::{Atom, State, Value};

/// The paths on which a test holds and on which it fails.
pub type Branches<'a> = (Option<State<'a>>, Option<State<'a>>);

impl<'a> Machine<'a> {
    /// Takes the current path and divides it by `test`.
    pub(super) fn branch(&mut self, test: &'a Expression<'a>) -> Branches<'a> {
        self.descend(|machine| match test {
            Expression::UnaryExpression(not) if not.operator == UnaryOperator::LogicalNot => {
                let (yes, no) = machine.branch(&not.argument);
                (no, yes)
            }
            Expression::LogicalExpression(both) if both.operator == LogicalOperator::And => {
                let (first, early) = machine.branch(&both.left);
                machine.state = first;
                let (yes, no) = machine.branch(&both.right);
                (yes, machine.joined(early, no))
            }
            Expression::LogicalExpression(any) if any.operator == LogicalOperator::Or => {
                let (early, first) = machine.branch(&any.left);
                machine.state = first;
                let (yes, no) = machine.branch(&any.right);
                (machine.joined(early, yes), no)
            }
            _ => {
                let value = machine.eval(test);
                let (mut yes, mut no) = machine.split(&value);
                if yes.is_some() && no.is_some() {
                    yes = machine.assume(yes, test, true);
                    no = machine.assume(no, test, false);
                }
                (yes, no)
            }
        })
    }

    pub(super) fn split(&mut self, value: &Value<'a>) -> Branches<'a> {
        let state = self.state.take();
        match value.truth() {
            Some(true) => (state, None),
            Some(false) => (None, state),
            None => (state.clone(), state),
        }
    }

    pub(super) fn conditional(&mut self, it: &'a ConditionalExpression<'a>) -> Value<'a> {
        let (yes, no) = self.branch(&it.test);
        self.state = yes;
        let first = self.eval(&it.consequent);
        let end = std::mem::replace(&mut self.state, no);
        let second = self.eval(&it.alternate);
        self.merge(end);
        first.or(&second)
    }

    /// `left && right` and its kin, where `right` runs only if it is needed.
    pub(super) fn short_circuit(
        &mut self,
        operator: LogicalOperator,
        left: &Value<'a>,
        right: impl FnOnce(&mut Self) -> Value<'a>,
    ) -> Value<'a> {
        let (mut kept, needed) = match operator {
            LogicalOperator::And => (left.filter(|atom| atom.can_be(false)), left.can_be(true)),
            LogicalOperator::Or => (left.filter(|atom| atom.can_be(true)), left.can_be(false)),
            LogicalOperator::Coalesce => {
                let may_be_nullish = |atom: Atom| atom.is_nullish() || atom == Atom::Unknown;
                let needed = left.is_empty() || left.iter().any(may_be_nullish);
                (left.filter(|atom| !atom.is_nullish()), needed)
            }
        };
        if !needed {
            return kept;
        }
        if kept.is_empty() {
            return right(self);
        }
        // What `&&` keeps of an unknown value is falsy: `...(flag && { label })` cannot bring a model.
        let falsy = [
            Atom::Undefined,
            Atom::Null,
            Atom::Bool(false),
            Atom::number(0.0),
            Atom::Text(""),
        ];
        if operator == LogicalOperator::And {
            kept = kept.replace(Atom::Unknown, &falsy.into_iter().collect());
        }
        let right = self.maybe(right);
        kept.or(&right)
    }
}
