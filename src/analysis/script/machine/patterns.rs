//! Declarations and assignments, with destructuring and defaults.

use oxc_ast::ast::{
    AssignmentExpression, AssignmentTarget, AssignmentTargetMaybeDefault, AssignmentTargetProperty,
    BinaryOperator, BindingPattern, Expression, MemberExpression, SimpleAssignmentTarget,
    UpdateExpression, UpdateOperator,
};

use super::Machine;
use crate::analysis::script::memory::{Atom, Object, Value};

/// Something that can be read and assigned, with its object and key evaluated once.
enum Place<'a> {
    Variable(&'a str),
    Property(Value<'a>, Value<'a>, Option<&'a MemberExpression<'a>>),
}

impl<'a> Machine<'a> {
    pub(super) fn bind(&mut self, pattern: &'a BindingPattern<'a>, value: Value<'a>) {
        self.descend(|machine| match pattern {
            BindingPattern::BindingIdentifier(id) => machine.declare(id.name.as_str(), value),
            BindingPattern::AssignmentPattern(it) => {
                let value = machine.or_default(value, Some(&it.right));
                machine.bind(&it.left, value);
            }
            BindingPattern::ObjectPattern(it) => {
                let mut taken = Vec::new();
                for property in &it.properties {
                    let key = machine.key(&property.key);
                    let field = machine.get(&value, &key);
                    machine.bind(&property.value, field);
                    taken.push(key);
                }
                if let Some(rest) = &it.rest {
                    let others = machine.all_but(&value, &taken);
                    machine.bind(&rest.argument, others);
                }
            }
            BindingPattern::ArrayPattern(it) => {
                let items = machine.iterate(&value);
                for (index, element) in it.elements.iter().enumerate() {
                    if let Some(element) = element {
                        machine.bind(element, items.at(index));
                    }
                }
                if let Some(rest) = &it.rest {
                    let others = machine.array(items.skip(it.elements.len()));
                    machine.bind(&rest.argument, others);
                }
            }
        });
    }

    pub(super) fn or_default(
        &mut self,
        value: Value<'a>,
        default: Option<&'a Expression<'a>>,
    ) -> Value<'a> {
        let Some(default) = default else { return value };
        if value == Value::UNDEFINED {
            return self.eval(default);
        }
        if !value.has(Atom::Undefined) && !value.has(Atom::Unknown) {
            return value;
        }
        let default = self.maybe(|machine| machine.eval(default));
        value.without(Atom::Undefined).or(&default)
    }

    fn all_but(&mut self, source: &Value<'a>, taken: &[Value<'a>]) -> Value<'a> {
        let mut rest = Object::default();
        self.spread(&mut rest, source);
        for key in taken {
            self.write(&mut rest, key, &Atom::Missing.into(), true);
        }
        self.create(rest)
    }

    pub(super) fn assignment(&mut self, it: &'a AssignmentExpression<'a>) -> Value<'a> {
        let Some(target) = it.left.as_simple_assignment_target() else {
            let value = self.eval(&it.right);
            self.assign_to(&it.left, value.clone());
            return value;
        };
        let place = self.place(target);
        if let Some(operator) = it.operator.to_logical_operator() {
            let old = self.read_place(&place);
            let new = self.short_circuit(operator, &old, |machine| machine.eval(&it.right));
            self.write_place(&place, new.clone());
            return new;
        }
        let new = match it.operator.to_binary_operator() {
            Some(operator) => {
                let old = self.read_place(&place);
                let operand = self.eval(&it.right);
                self.binary(operator, &old, &operand)
            }
            None => self.eval(&it.right),
        };
        self.write_place(&place, new.clone());
        new
    }

    pub(super) fn update(&mut self, it: &'a UpdateExpression<'a>) -> Value<'a> {
        let place = self.place(&it.argument);
        let old = self.read_place(&place);
        let step = match it.operator {
            UpdateOperator::Increment => 1.0,
            UpdateOperator::Decrement => -1.0,
        };
        let old = old.replace_all(Atom::is_text, Atom::Unknown);
        let new = self.binary(BinaryOperator::Addition, &old, &Atom::number(step).into());
        self.write_place(&place, new.clone());
        if it.prefix { new } else { old }
    }

    pub(super) fn assign_to(&mut self, target: &'a AssignmentTarget<'a>, value: Value<'a>) {
        self.descend(|machine| match target {
            AssignmentTarget::ArrayAssignmentTarget(it) => {
                let items = machine.iterate(&value);
                for (index, element) in it.elements.iter().enumerate() {
                    if let Some(element) = element {
                        machine.assign_with_default(element, items.at(index));
                    }
                }
                if let Some(rest) = &it.rest {
                    let others = machine.array(items.skip(it.elements.len()));
                    machine.assign_to(&rest.target, others);
                }
            }
            AssignmentTarget::ObjectAssignmentTarget(it) => {
                let mut taken = Vec::with_capacity(it.properties.len());
                for property in &it.properties {
                    taken.push(machine.assign_field(property, &value));
                }
                if let Some(rest) = &it.rest {
                    let others = machine.all_but(&value, &taken);
                    machine.assign_to(&rest.target, others);
                }
            }
            simple => {
                let place = machine.place(simple.to_simple_assignment_target());
                machine.write_place(&place, value);
            }
        });
    }

    /// Returns the key that it took from `source`.
    fn assign_field(
        &mut self,
        property: &'a AssignmentTargetProperty<'a>,
        source: &Value<'a>,
    ) -> Value<'a> {
        match property {
            AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(it) => {
                let name = it.binding.name.as_str();
                let field = self.get_named(source, name);
                let field = self.or_default(field, it.init.as_ref());
                self.assign(name, field);
                Atom::Text(name).into()
            }
            AssignmentTargetProperty::AssignmentTargetPropertyProperty(it) => {
                let key = self.key(&it.name);
                let field = self.get(source, &key);
                self.assign_with_default(&it.binding, field);
                key
            }
        }
    }

    fn assign_with_default(
        &mut self,
        target: &'a AssignmentTargetMaybeDefault<'a>,
        value: Value<'a>,
    ) {
        if let AssignmentTargetMaybeDefault::AssignmentTargetWithDefault(it) = target {
            let value = self.or_default(value, Some(&it.init));
            self.assign_to(&it.binding, value);
        } else {
            self.assign_to(target.to_assignment_target(), value);
        }
    }

    fn place(&mut self, target: &'a SimpleAssignmentTarget<'a>) -> Place<'a> {
        if let SimpleAssignmentTarget::AssignmentTargetIdentifier(it) = target {
            return Place::Variable(it.name.as_str());
        }
        let Some(member) = target.as_member_expression() else {
            return Place::Property(Value::NONE, Value::NONE, None);
        };
        let (object, key) = self.member_parts(member);
        Place::Property(object, key, Some(member))
    }

    fn read_place(&mut self, place: &Place<'a>) -> Value<'a> {
        match place {
            Place::Variable(name) => self.read(name),
            Place::Property(object, key, member) => {
                let on_heap = self.get(object, key);
                match member {
                    Some(member) => self.recall(member, on_heap),
                    None => on_heap,
                }
            }
        }
    }

    fn write_place(&mut self, place: &Place<'a>, value: Value<'a>) {
        match place {
            Place::Variable(name) => self.assign(name, value),
            Place::Property(object, key, member) => {
                self.set(object, key, &value);
                if let Some(member) = member {
                    self.learn(member, object, &value);
                }
            }
        }
    }
}
