//! What each branch of a test learns about the variable or the property that was tested.

use std::rc::Rc;

use oxc_ast::ast::{
    AssignmentTarget, BinaryExpression, BinaryOperator, CallExpression, Expression,
    MemberExpression,
};

use super::Machine;
use crate::analysis::script::memory::{Atom, Id, Kind, State, Value};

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
            Expression::CallExpression(call) => self.assume_call(test, call, holds),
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
            let Some(other) = self.peek(other) else {
                continue;
            };
            if !other.only().is_some_and(Atom::is_definite) {
                continue;
            }
            self.narrow(subject, |machine, value| {
                if strictly_equal {
                    return other;
                }
                let mut possible = Vec::new();
                for atom in value.iter() {
                    let outcome = machine.binary(it.operator, &atom.into(), &other);
                    if outcome.can_be(holds) {
                        possible.push(atom);
                    }
                }
                Value::from(possible)
            });
        }
    }

    fn assume_call(&mut self, test: &'a Expression<'a>, call: &'a CallExpression<'a>, holds: bool) {
        let argument = |index: usize| call.arguments.get(index)?.as_expression();
        let Some(method) = call.callee.as_member_expression() else {
            return;
        };
        let Some(first) = argument(0) else { return };
        let receiver = method.object();
        match method.static_property_name() {
            Some("hasOwn") if holds => {
                if let Some(key) = argument(1) {
                    self.assume_key(first, key);
                }
            }
            Some("hasOwnProperty") if holds => self.assume_key(receiver, first),
            Some("includes" | "has" | "startsWith" | "endsWith" | "test") => {
                self.assume_search(test, receiver, first, holds);
            }
            _ => {}
        }
    }

    /// `test` looks for `wanted` in `receiver`.
    fn assume_search(
        &mut self,
        test: &'a Expression<'a>,
        receiver: &'a Expression<'a>,
        wanted: &'a Expression<'a>,
        holds: bool,
    ) {
        let Some(owner) = self.peek(receiver) else {
            return;
        };
        if self.peek(wanted).is_none() {
            return;
        }
        self.try_each_text(receiver, test, holds);
        self.try_each_text(wanted, test, holds);
        if !holds {
            return;
        }
        let Some(Atom::Ref(id)) = owner.only() else {
            return;
        };
        self.spend(self.object(id).size());
        match self.object(id).kind {
            Kind::Array | Kind::Set => self.narrow_to(wanted, self.object(id).items.any()),
            Kind::Map => self.assume_key(receiver, wanted),
            _ => {}
        }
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
            let mut possible = Vec::new();
            for atom in value.iter() {
                if let Atom::Text(_) = atom {
                    let outcome = machine.rehearse(|machine| {
                        machine.declare(name.name.as_str(), atom.into());
                        machine.eval(test)
                    });
                    if !outcome.can_be(holds) {
                        continue;
                    }
                }
                possible.push(atom);
            }
            Value::from(possible)
        });
    }

    /// `table` has something under `key`.
    fn assume_key(&mut self, table: &'a Expression<'a>, key: &'a Expression<'a>) {
        let Some(Value::One(Atom::Ref(id))) = self.peek(table) else {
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
        if !allowed.iter().all(Atom::is_definite) {
            return;
        }
        self.narrow(subject, |_, value| {
            if value.iter().all(Atom::is_definite) {
                value.filter(|atom| allowed.has(atom))
            } else {
                allowed
            }
        });
    }

    /// Replaces the value of `name` or `name.key` on this path.
    pub(super) fn narrow(
        &mut self,
        subject: &'a Expression<'a>,
        narrow: impl FnOnce(&mut Self, &Value<'a>) -> Value<'a>,
    ) {
        match subject {
            Expression::Identifier(name) => self.narrow_variable(name.name.as_str(), narrow),
            Expression::AssignmentExpression(it) => {
                if let AssignmentTarget::AssignmentTargetIdentifier(name) = &it.left {
                    self.narrow_variable(name.name.as_str(), narrow);
                }
            }
            _ => self.narrow_property(subject, narrow),
        }
    }

    fn narrow_variable(
        &mut self,
        name: &str,
        narrow: impl FnOnce(&mut Self, &Value<'a>) -> Value<'a>,
    ) {
        let Some(id) = self.variable(name) else {
            return;
        };
        let variable = self.object(id);
        if variable.weak || !variable.prototype.is_empty() {
            return;
        }
        let before = variable.content.clone();
        let after = narrow(self, &before);
        if after != before && !after.is_empty() {
            self.change(id, |variable| variable.content = after);
        }
    }

    fn narrow_property(
        &mut self,
        subject: &'a Expression<'a>,
        narrow: impl FnOnce(&mut Self, &Value<'a>) -> Value<'a>,
    ) {
        let Some(member) = member_in(subject) else {
            return;
        };
        let Some(owner) = self.peek(member.object()) else {
            return;
        };
        let Some(key) = member.static_property_name() else {
            return;
        };
        if owner.refs().any(|id| self.may_have_getter(id, key)) {
            return;
        }
        if let Some(Atom::Ref(id)) = owner.only()
            && !self.object(id).weak
        {
            let object = self.object(id);
            if object.kind != Kind::Plain || !object.prototype.is_empty() {
                return;
            }
            let before = object.own(key);
            let after = narrow(self, &before);
            if after != before && !after.is_empty() {
                self.change(id, |object| object.write(Some(key), &after, true));
            }
            return;
        }
        // The owner may be one of several objects, so the heap cannot hold what is learned.
        let Some(before) = self.peek(subject) else {
            return;
        };
        let after = narrow(self, &before);
        if after != before {
            self.learn(member, &owner, &after);
        }
    }

    fn may_have_getter(&self, id: Id, key: &str) -> bool {
        let property = self.object(id).own(key);
        property.refs().any(|id| self.object(id).is_callable())
    }
}

pub fn member_in<'a>(expression: &'a Expression<'a>) -> Option<&'a MemberExpression<'a>> {
    match expression {
        Expression::ChainExpression(chain) => chain.expression.as_member_expression(),
        other => other.as_member_expression(),
    }
}
