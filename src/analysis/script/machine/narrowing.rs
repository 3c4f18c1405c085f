//! What each branch of a test learns about the variable or the property that was tested.

use std::rc::Rc;

use oxc_ast::ast::{
    AssignmentTarget, BinaryExpression, BinaryOperator, CallExpression, Expression,
    MemberExpression,
};

use super::Machine;
use crate::analysis::script::memory::{Atom, Kind, State, Value};

impl<'a> Machine<'a> {
    /// The value of an expression that is plain enough to have no effects.
    pub(super) fn peek(&mut self, expression: &'a Expression<'a>) -> Option<Value<'a>> {
        let is_plain = match expression {
            Expression::Identifier(_) => true,
            Expression::ArrayExpression(array) => array
                .elements
                .iter()
                .all(|it| it.as_expression().is_some_and(Expression::is_literal)),
            _ => expression.is_literal(),
        };
        if is_plain {
            return Some(self.eval(expression));
        }
        self.chain_of(member_in(expression)?)?;
        Some(self.rehearse(|machine| machine.eval(expression)))
    }

    pub(super) fn assume(
        &mut self,
        state: Option<State<'a>>,
        test: &'a Expression<'a>,
        holds: bool,
    ) -> Option<State<'a>> {
        self.state = state;
        self.assume_items(test, holds);
        match test {
            Expression::BinaryExpression(it) if it.operator.is_equality() => {
                self.assume_equality(it, holds)
            }
            Expression::BinaryExpression(it) if it.operator == BinaryOperator::In && holds => {
                self.assume_key(&it.right, &it.left);
            }
            Expression::ComputedMemberExpression(it) if holds && !it.expression.is_literal() => {
                self.assume_key(&it.object, &it.expression);
            }
            Expression::CallExpression(call) => drop(self.assume_call(test, call, holds)),
            _ => self.narrow(test, |_, value| value.filter(|atom| atom.can_be(holds))),
        }
        self.state.take()
    }

    fn assume_equality(&mut self, it: &'a BinaryExpression<'a>, holds: bool) {
        let strictly_equal = match it.operator {
            BinaryOperator::StrictEquality => holds,
            BinaryOperator::StrictInequality => !holds,
            _ => false,
        };
        for (subject, other) in [(&it.left, &it.right), (&it.right, &it.left)] {
            let Some(other) = self
                .peek(other)
                .filter(|other| other.only().is_some_and(Atom::is_definite))
            else {
                continue;
            };
            self.narrow(subject, |machine, value| match strictly_equal {
                true => other,
                false => value
                    .iter()
                    .filter(|&atom| {
                        machine
                            .binary(it.operator, &atom.into(), &other)
                            .can_be(holds)
                    })
                    .collect(),
            });
        }
    }

    fn assume_call(
        &mut self,
        test: &'a Expression<'a>,
        call: &'a CallExpression<'a>,
        holds: bool,
    ) -> Option<()> {
        let method = call.callee.as_member_expression()?;
        let argument = |index: usize| call.arguments.get(index)?.as_expression();
        let (receiver, name, first) = (
            method.object(),
            method.static_property_name()?,
            argument(0)?,
        );
        match name {
            "hasOwn" if holds => self.assume_key(first, argument(1)?),
            "hasOwnProperty" if holds => self.assume_key(receiver, first),
            "includes" | "has" | "startsWith" | "endsWith" | "test" => {
                let owner = self.peek(receiver)?;
                self.peek(first)?;
                [receiver, first]
                    .into_iter()
                    .for_each(|subject| self.try_each_text(subject, test, holds));
                if !holds {
                    return None;
                }
                let Some(Atom::Ref(id)) = owner.only() else {
                    return None;
                };
                self.spend(self.object(id).size());
                match self.object(id).kind {
                    Kind::Array | Kind::Set => self.narrow_to(first, self.object(id).items.any()),
                    Kind::Map => self.assume_key(receiver, first),
                    _ => {}
                }
            }
            _ => {}
        }
        Some(())
    }

    /// Keeps those strings of the variable `subject` with which `test` can come out as `holds`.
    fn try_each_text(
        &mut self,
        subject: &'a Expression<'a>,
        test: &'a Expression<'a>,
        holds: bool,
    ) {
        let Expression::Identifier(name) = subject else {
            return;
        };
        self.narrow(subject, |machine, value| {
            let mut is_possible = |atom: Atom<'a>| {
                machine.rehearse(|machine| {
                    machine.declare(name.name.as_str(), atom.into());
                    machine.eval(test).can_be(holds)
                })
            };
            value
                .iter()
                .filter(|&atom| !matches!(atom, Atom::Text(_)) || is_possible(atom))
                .collect()
        });
    }

    /// `table` has something under `key`.
    fn assume_key(&mut self, table: &'a Expression<'a>, key: &'a Expression<'a>) {
        let Some(Atom::Ref(id)) = self.peek(table).and_then(|table| table.only()) else {
            return;
        };
        let table = Rc::clone(self.object(id));
        self.spend(table.size());
        let keys = table.keys();
        // A number finds the same property as its digits do.
        let are_words = keys
            .iter()
            .all(|key| key.starts_with(char::is_alphabetic) && !matches!(*key, "true" | "false"));
        if matches!(table.kind, Kind::Plain | Kind::Map)
            && table.content.or(&table.prototype).is_empty()
            && are_words
        {
            self.narrow_to(key, keys.into_iter().map(Atom::Text).collect());
        }
    }

    fn narrow_to(&mut self, subject: &'a Expression<'a>, allowed: Value<'a>) {
        if allowed.iter().all(Atom::is_definite) {
            self.narrow(subject, |_, value| {
                match value.iter().all(Atom::is_definite) {
                    true => value.filter(|atom| allowed.has(atom)),
                    false => allowed,
                }
            });
        }
    }

    /// Replaces the value of `name` or `name.key` on this path.
    pub(super) fn narrow(
        &mut self,
        subject: &'a Expression<'a>,
        narrow: impl FnOnce(&mut Self, &Value<'a>) -> Value<'a>,
    ) {
        let (id, key) = match (subject, member_in(subject)) {
            (Expression::Identifier(name), _) => (self.variable(name.name.as_str()), None),
            (Expression::AssignmentExpression(it), _) => {
                let AssignmentTarget::AssignmentTargetIdentifier(name) = &it.left else {
                    return;
                };
                (self.variable(name.name.as_str()), None)
            }
            (_, Some(member)) => {
                let Some((owner, key)) = self
                    .peek(member.object())
                    .zip(member.static_property_name())
                else {
                    return;
                };
                let has_getter = |id| {
                    self.object(id)
                        .own(key)
                        .refs()
                        .any(|id| self.object(id).is_callable())
                };
                match owner.only() {
                    _ if owner.refs().any(has_getter) => return,
                    Some(Atom::Ref(id)) if !self.object(id).weak => (
                        Some(id).filter(|&id| self.object(id).kind == Kind::Plain),
                        Some(key),
                    ),
                    _ => {
                        let Some(before) = self.peek(subject) else {
                            return;
                        };
                        let after = narrow(self, &before);
                        return if after != before {
                            self.learn(member, &owner, &after)
                        };
                    }
                }
            }
            _ => return,
        };
        let Some(id) =
            id.filter(|&id| !self.object(id).weak && self.object(id).prototype.is_empty())
        else {
            return;
        };
        let before = key.map_or_else(
            || self.object(id).content.clone(),
            |key| self.object(id).own(key),
        );
        let after = narrow(self, &before);
        if after != before && !after.is_empty() {
            self.change(id, |object| match key {
                Some(_) => object.write(key, &after, true),
                None => object.content = after,
            });
        }
    }
}

fn member_in<'a>(expression: &'a Expression<'a>) -> Option<&'a MemberExpression<'a>> {
    match expression {
        Expression::ChainExpression(chain) => chain.expression.as_member_expression(),
        other => other.as_member_expression(),
    }
}
