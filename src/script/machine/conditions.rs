//! Tests: which branches are possible, and what each branch learns about the variable that was tested.

use std::rc::Rc;

use oxc_ast::ast::{BinaryOperator, ConditionalExpression, Expression, LogicalOperator, UnaryOperator};

use super::Machine;
use crate::script::memory::{Atom, Kind, State, Value};

/// The paths on which a test holds and on which it fails.
type Branches<'a> = (Option<State<'a>>, Option<State<'a>>);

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
                match machine.split(&value) {
                    (yes @ Some(_), no @ Some(_)) => (machine.assume(yes, test, true), machine.assume(no, test, false)),
                    decided => decided,
                }
            }
        })
    }

    pub(super) fn split(&mut self, value: &Value<'a>) -> Branches<'a> {
        let state = self.state.take();
        (state.clone().filter(|_| value.can_be(true)), state.filter(|_| value.can_be(false)))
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
        let (kept, needed) = match operator {
            LogicalOperator::And => (left.filter(|atom| atom.can_be(false)), left.can_be(true)),
            LogicalOperator::Or => (left.filter(|atom| atom.can_be(true)), left.can_be(false)),
            LogicalOperator::Coalesce => (
                left.filter(|atom| !atom.is_nullish()),
                left.is_empty() || left.iter().any(|atom| atom.is_nullish() || atom == Atom::Unknown),
            ),
        };
        if !needed {
            return kept;
        }
        if kept.is_empty() {
            return right(self);
        }
        // What `&&` keeps of an unknown value is falsy: `...(flag && { label })` cannot bring a model.
        let falsy = [Atom::Undefined, Atom::Null, Atom::Bool(false), Atom::number(0.0), Atom::Text("")];
        let kept = if operator == LogicalOperator::And {
            kept.replace(Atom::Unknown, &falsy.into_iter().collect())
        } else {
            kept
        };
        kept.or(&self.maybe(right))
    }

    /// The value of an expression that is plain enough to have no effects.
    pub(super) fn peek(&mut self, expression: &'a Expression<'a>) -> Option<Value<'a>> {
        match expression {
            Expression::Identifier(_) => Some(self.eval(expression)),
            Expression::ArrayExpression(array) => {
                let plain = array.elements.iter().all(|it| it.as_expression().is_some_and(Expression::is_literal));
                plain.then(|| self.eval(expression))
            }
            _ => expression.is_literal().then(|| self.eval(expression)),
        }
    }

    fn assume(&mut self, state: Option<State<'a>>, test: &'a Expression<'a>, holds: bool) -> Option<State<'a>> {
        self.state = state;
        match test {
            Expression::BinaryExpression(it) if it.operator.is_equality() => {
                for (subject, other) in [(&it.left, &it.right), (&it.right, &it.left)] {
                    if let Some(other) = self.peek(other).filter(|other| other.only().is_some_and(Atom::is_definite)) {
                        let strictly_equal = match it.operator {
                            BinaryOperator::StrictEquality => holds,
                            BinaryOperator::StrictInequality => !holds,
                            _ => false,
                        };
                        self.narrow(subject, |machine, value| match strictly_equal {
                            true => other,
                            false => {
                                let mut possible = |atom: &Atom<'a>| {
                                    machine.binary(it.operator, &(*atom).into(), &other).can_be(holds)
                                };
                                value.iter().filter(|atom| possible(atom)).collect()
                            }
                        });
                    }
                }
            }
            Expression::CallExpression(call) if holds => {
                if let Expression::StaticMemberExpression(method) = &call.callee
                    && matches!(method.property.name.as_str(), "includes" | "has")
                    && let Some(subject) = call.arguments.first().and_then(|argument| argument.as_expression())
                    && let Some(Atom::Ref(id)) = self.peek(&method.object).and_then(|list| list.only())
                    && matches!(self.object(id).kind, Kind::Array | Kind::Set)
                {
                    let allowed = self.object(id).items.any();
                    self.spend(self.object(id).size());
                    if allowed.iter().all(Atom::is_definite) {
                        self.narrow(subject, |_, value| match value.iter().all(Atom::is_definite) {
                            true => value.filter(|atom| allowed.has(atom)),
                            false => allowed,
                        });
                    }
                }
            }
            _ => self.narrow(test, |_, value| value.filter(|atom| atom.can_be(holds))),
        }
        self.state.take()
    }

    /// Replaces the value of `name` or `name.key` on this path, if that is one certain place.
    fn narrow(&mut self, subject: &'a Expression<'a>, narrow: impl FnOnce(&mut Self, &Value<'a>) -> Value<'a>) {
        let place = match subject {
            Expression::Identifier(name) => self.variable(name.name.as_str()).map(|id| (id, None)),
            Expression::StaticMemberExpression(member) => match self.peek(&member.object).and_then(|it| it.only()) {
                Some(Atom::Ref(id)) if self.object(id).kind == Kind::Plain => {
                    Some((id, Some(member.property.name.as_str())))
                }
                _ => None,
            },
            _ => None,
        };
        let Some((id, key)) = place else { return };
        let object = Rc::clone(self.object(id));
        let before = key.map_or_else(|| object.content.clone(), |key| object.own(key));
        let has_getter = key.is_some() && before.refs().any(|id| self.object(id).is_callable());
        if object.weak || !object.prototype.is_empty() || has_getter {
            return;
        }
        let after = narrow(self, &before);
        if after != before && !after.is_empty() {
            self.change(id, |object| match key {
                Some(_) => object.write(key, &after, true),
                None => object.content = after,
            });
        }
    }
}
