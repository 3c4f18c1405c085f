//! Expressions: literals and operators here, the rest by way of the file that owns them.

use oxc_ast::ast::{
    ArrayExpression, ArrayExpressionElement, ChainElement, Expression, MemberExpression,
    ObjectExpression, ObjectPropertyKind, PropertyKey, PropertyKind, TemplateLiteral,
    UnaryExpression, UnaryOperator,
};

use super::Machine;
use super::narrowing::member_in;
use crate::analysis::script::memory::{Atom, Code, Kind, List, Object, Value};

impl<'a> Machine<'a> {
    pub(super) fn eval(&mut self, expression: &'a Expression<'a>) -> Value<'a> {
        let value = self.descend(|machine| machine.evaluate(expression));
        self.spend(value.atoms().len() / 2);
        value
    }

    /// Evaluates an expression that the syntax may leave out.
    pub(super) fn eval_or(
        &mut self,
        expression: Option<&'a Expression<'a>>,
        absent: Value<'a>,
    ) -> Value<'a> {
        match expression {
            Some(expression) => self.eval(expression),
            None => absent,
        }
    }

    fn evaluate(&mut self, expression: &'a Expression<'a>) -> Value<'a> {
        match expression {
            Expression::NullLiteral(_) => Atom::Null.into(),
            Expression::BooleanLiteral(it) => Atom::Bool(it.value).into(),
            Expression::NumericLiteral(it) => Atom::number(it.value).into(),
            Expression::StringLiteral(it) => Atom::text(it.value.as_str()).into(),
            Expression::TemplateLiteral(it) => self.template(it),
            Expression::RegExpLiteral(it) => {
                self.at = it.span.start;
                self.create(Object {
                    kind: Kind::Pattern(it.raw.map_or("", |raw| raw.as_str())),
                    ..Object::default()
                })
            }
            Expression::Identifier(it) => self.read(it.name.as_str()),
            Expression::ThisExpression(_) => self.read("this"),
            Expression::Super(_) => self.super_members(),
            Expression::ArrayExpression(it) => self.array_literal(it),
            Expression::ObjectExpression(it) => self.object_literal(it),
            Expression::ArrowFunctionExpression(it) => self.closure(Code::Arrow(it)),
            Expression::FunctionExpression(it) => self.function_expression(it),
            Expression::ClassExpression(it) => self.class(it),
            Expression::CallExpression(it) => self.call_expression(it, false),
            Expression::NewExpression(it) => self.new_expression(it),
            Expression::TaggedTemplateExpression(it) => self.tagged_template(it),
            Expression::AwaitExpression(it) => self.await_expression(&it.argument),
            Expression::YieldExpression(it) => self.yield_expression(it),
            Expression::AssignmentExpression(it) => self.assignment(it),
            Expression::UpdateExpression(it) => self.update(it),
            Expression::ConditionalExpression(it) => self.conditional(it),
            Expression::UnaryExpression(it) => self.unary_expression(it),
            Expression::ChainExpression(it) => self.chain(&it.expression),
            Expression::SequenceExpression(it) => {
                let mut last = Value::NONE;
                for expression in &it.expressions {
                    last = self.eval(expression);
                }
                last
            }
            Expression::BinaryExpression(it) => {
                let left = self.eval(&it.left);
                let right = self.eval(&it.right);
                self.binary(it.operator, &left, &right)
            }
            Expression::LogicalExpression(it) => {
                let left = self.eval(&it.left);
                self.short_circuit(it.operator, &left, |machine| machine.eval(&it.right))
            }
            Expression::PrivateInExpression(it) => {
                self.eval(&it.right);
                Value::UNKNOWN
            }
            Expression::ImportExpression(it) => {
                self.eval(&it.source);
                if let Some(options) = &it.options {
                    self.eval(options);
                }
                Value::UNKNOWN
            }
            _ => match expression.as_member_expression() {
                Some(member) => self.member(member),
                None => Value::UNKNOWN,
            },
        }
    }

    fn template(&mut self, template: &'a TemplateLiteral<'a>) -> Value<'a> {
        let mut text = Value::One(Atom::Text(""));
        for (index, quasi) in template.quasis.iter().enumerate() {
            let literal = match quasi.value.cooked {
                Some(cooked) => Atom::text(cooked.as_str()),
                None => Atom::ANY_TEXT,
            };
            text = self.concatenate(&text, &literal.into());
            if let Some(expression) = template.expressions.get(index) {
                let inserted = self.eval(expression);
                text = self.concatenate(&text, &inserted);
            }
        }
        text
    }

    fn unary_expression(&mut self, it: &'a UnaryExpression<'a>) -> Value<'a> {
        if it.operator == UnaryOperator::Delete
            && let Some(member) = member_in(&it.argument)
        {
            let (object, key) = self.member_parts(member);
            self.set(&object, &key, &Atom::Missing.into());
            return Value::boolean(None);
        }
        let operand = self.eval(&it.argument);
        self.unary(it.operator, &operand)
    }

    fn chain(&mut self, element: &'a ChainElement<'a>) -> Value<'a> {
        let outer = std::mem::take(&mut self.chain_cut);
        let value = match element {
            ChainElement::CallExpression(call) => self.call_expression(call, false),
            other => match other.as_member_expression() {
                Some(member) => self.member(member),
                None => Value::UNKNOWN,
            },
        };
        let cut = std::mem::replace(&mut self.chain_cut, outer);
        if cut {
            value.with(Atom::Undefined)
        } else {
            value
        }
    }

    fn member(&mut self, member: &'a MemberExpression<'a>) -> Value<'a> {
        let (object, key) = self.member_parts(member);
        let on_heap = self.get(&object, &key);
        self.recall(member, on_heap)
    }

    /// The object and the key.
    pub(super) fn member_parts(
        &mut self,
        member: &'a MemberExpression<'a>,
    ) -> (Value<'a>, Value<'a>) {
        let object = self.eval(member.object());
        self.chain_cut |= member.optional() && object.iter().any(Atom::is_nullish);
        let key = match member {
            MemberExpression::StaticMemberExpression(it) => {
                Atom::text(it.property.name.as_str()).into()
            }
            MemberExpression::PrivateFieldExpression(it) => {
                self.private_key(it.field.name.as_str())
            }
            MemberExpression::ComputedMemberExpression(it) => self.eval(&it.expression),
        };
        (object, key)
    }

    pub(super) fn key(&mut self, key: &'a PropertyKey<'a>) -> Value<'a> {
        match key {
            PropertyKey::StaticIdentifier(it) => Atom::text(it.name.as_str()).into(),
            PropertyKey::PrivateIdentifier(it) => self.private_key(it.name.as_str()),
            other => self.eval_or(other.as_expression(), Value::UNKNOWN),
        }
    }

    fn private_key(&mut self, name: &'a str) -> Value<'a> {
        self.concatenate(&Atom::Text("#").into(), &Atom::text(name).into())
    }

    fn array_literal(&mut self, array: &'a ArrayExpression<'a>) -> Value<'a> {
        let items = self.list(array.elements.iter().map(|element| match element {
            ArrayExpressionElement::SpreadElement(spread) => (Some(&spread.argument), true),
            other => (other.as_expression(), false),
        }));
        self.at = array.span.start;
        self.array(items)
    }

    /// Evaluates the elements of an array or the arguments of a call. Each comes with whether it is spread.
    pub(super) fn list(
        &mut self,
        elements: impl Iterator<Item = (Option<&'a Expression<'a>>, bool)>,
    ) -> List<'a> {
        let mut parts = Vec::new();
        let mut run = Vec::new();
        for (expression, is_spread) in elements {
            let value = self.eval_or(expression, Value::UNDEFINED);
            if is_spread {
                parts.push(List::Exact(std::mem::take(&mut run)));
                parts.push(self.iterate(&value));
            } else {
                run.push(value);
            }
        }
        if parts.is_empty() {
            return List::Exact(run);
        }
        parts.push(List::Exact(run));
        List::concat(parts)
    }

    fn object_literal(&mut self, literal: &'a ObjectExpression<'a>) -> Value<'a> {
        let mut object = Object::default();
        let mut opaque = false;
        for property in &literal.properties {
            match property {
                ObjectPropertyKind::SpreadProperty(spread) => {
                    let source = self.eval(&spread.argument);
                    let source = self.with_facts(&spread.argument, source);
                    self.spread(&mut object, &source);
                }
                ObjectPropertyKind::ObjectProperty(property) => {
                    let key = self.key(&property.key);
                    let value = match (property.kind, &property.value) {
                        (PropertyKind::Get, Expression::FunctionExpression(it)) => {
                            self.closure(Code::Getter(it))
                        }
                        (_, value) => self.eval(value),
                    };
                    if property.kind == PropertyKind::Set {
                        self.escape(&value);
                        opaque = true;
                    } else {
                        opaque |= key.has(Atom::Text("__proto__"));
                        self.escape_if_implicitly_called(&key, &value);
                        self.write(&mut object, &key, &value, true);
                    }
                }
            }
        }
        self.at = literal.span.start;
        let id = self.allocate(object);
        // With a setter or a prototype of its own, what is written is not what is read.
        if opaque {
            self.escape(&Atom::Ref(id).into());
        }
        Atom::Ref(id).into()
    }
}
