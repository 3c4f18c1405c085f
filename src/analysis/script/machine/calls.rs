//! Calls: finding the function and evaluating its arguments.

use std::rc::Rc;

use oxc_ast::ast::{
    Argument, CallExpression, Expression, MemberExpression, TaggedTemplateExpression,
};

use super::Machine;
use crate::analysis::script::memory::{Atom, Builtin, Code, Id, Kind, List, Object, Value};

impl<'a> Machine<'a> {
    pub(super) fn closure(&mut self, code: Code<'a>) -> Value<'a> {
        let at = std::mem::replace(&mut self.at, code.span().start);
        let closure = self.create(Object {
            kind: Kind::Closure(code, Rc::clone(&self.scope)),
            ..Object::default()
        });
        self.at = at;
        closure
    }

    pub(super) fn arguments(&mut self, arguments: &'a [Argument<'a>]) -> List<'a> {
        self.list(arguments.iter().map(|argument| match argument {
            Argument::SpreadElement(spread) => (Some(&spread.argument), true),
            other => (other.as_expression(), false),
        }))
    }

    pub(super) fn call_expression(
        &mut self,
        call: &'a CallExpression<'a>,
        awaited: bool,
    ) -> Value<'a> {
        if call.callee.is_super() {
            let arguments = self.arguments(&call.arguments);
            return self.super_call(&arguments);
        }
        if let Some(copy) = self.json_copy(call) {
            return copy;
        }
        match call.callee.as_member_expression() {
            Some(member) => self.method_call_expression(call, member, awaited),
            None => self.function_call_expression(call, awaited),
        }
    }

    fn function_call_expression(
        &mut self,
        call: &'a CallExpression<'a>,
        awaited: bool,
    ) -> Value<'a> {
        let callee = self.eval(&call.callee);
        let mut arguments = self.arguments(&call.arguments);
        if callee.only() == Some(Atom::Builtin(Builtin::Agent))
            && let [prompt, source] = &call.arguments[..]
            && let [_, options] = arguments.values_mut()
            && !prompt.is_spread()
            && let Some(source) = source.as_expression()
        {
            *options = self.with_facts(source, options.clone());
        }
        self.chain_cut |= call.optional && callee.iter().any(Atom::is_nullish);
        self.at = call.span.start;
        self.timing.awaited = awaited;
        self.call(&callee, &Value::UNDEFINED, &arguments)
    }

    fn method_call_expression(
        &mut self,
        call: &'a CallExpression<'a>,
        member: &'a MemberExpression<'a>,
        awaited: bool,
    ) -> Value<'a> {
        let (receiver, key) = self.member_parts(member);
        let arguments = self.arguments(&call.arguments);
        if call.optional {
            self.chain_cut |= self.get(&receiver, &key).iter().any(Atom::is_nullish);
        }
        self.at = match member {
            MemberExpression::StaticMemberExpression(it) => it.property.span.start,
            _ => call.span.end - 1,
        };
        self.timing.awaited = awaited;
        if matches!(member.object(), Expression::Super(_)) {
            let method = self.get(&receiver, &key);
            let this = self.read("this");
            return self.call(&method, &this, &arguments);
        }
        let pins = self.escaped.pins;
        let result = self.call_method(&receiver, &key, &arguments);
        if !self.is_unknown_list(&receiver) {
            return result;
        }
        match key.only() {
            Some(Atom::Text("push" | "unshift")) if arguments.any() != Value::UNKNOWN => {
                self.assume_rows(member.object(), arguments.any().with(Atom::Unknown));
            }
            Some(Atom::Text("forEach")) if self.escaped.pins > pins => {
                self.assume_pins(member.object(), &|machine, item| {
                    let passed = [item, Atom::Natural.into(), Value::UNKNOWN].into();
                    machine.call(&arguments.at(0), &arguments.at(1), &passed)
                });
            }
            _ => {}
        }
        result
    }

    pub(super) fn tagged_template(&mut self, it: &'a TaggedTemplateExpression<'a>) -> Value<'a> {
        let (tag_or_receiver, key) = match it.tag.as_member_expression() {
            Some(member) => {
                let (receiver, key) = self.member_parts(member);
                (receiver, Some(key))
            }
            None => (self.eval(&it.tag), None),
        };
        let expressions = it.quasi.expressions.iter();
        let inserted = self.list(expressions.map(|expression| (Some(expression), false)));
        self.at = it.span.start;
        let texts = it
            .quasi
            .quasis
            .iter()
            .map(|quasi| match quasi.value.cooked {
                Some(text) => Atom::text(text.as_str()).into(),
                None => Value::UNDEFINED,
            });
        let mut strings = Object::listing(Kind::Array, List::Exact(texts.collect()));
        strings.write(Some("raw"), &Value::UNKNOWN, true);
        let strings = self.create(strings);
        let arguments = List::concat(vec![[strings].into(), inserted]);
        match key {
            Some(key) => self.call_method(&tag_or_receiver, &key, &arguments),
            None => self.call(&tag_or_receiver, &Value::UNDEFINED, &arguments),
        }
    }

    fn call_method(
        &mut self,
        receiver: &Value<'a>,
        key: &Value<'a>,
        arguments: &List<'a>,
    ) -> Value<'a> {
        let at = self.at;
        self.either(&self.receivers(receiver, key), &mut |machine, owner| {
            machine.either(key, &mut |machine, key| {
                machine.at = at;
                machine.call_method_of(owner, key, arguments)
            })
        })
    }

    fn call_method_of(
        &mut self,
        owner: Atom<'a>,
        key: Atom<'a>,
        arguments: &List<'a>,
    ) -> Value<'a> {
        let name = self.key_name(key);
        let defined = self.defined_method(owner, key, name);
        let methods = defined.filter(|atom| atom == Atom::Missing || self.is_callable(atom));
        let name = name.unwrap_or("");
        self.either(&methods, &mut |machine, method| match method {
            Atom::Missing => machine.descend(|it| it.standard_method(owner, name, arguments)),
            _ => machine.call(&method.into(), &owner.into(), arguments),
        })
    }

    /// What `owner` has under `key`. Includes `Missing` if the method may be a standard one.
    fn defined_method(
        &mut self,
        owner: Atom<'a>,
        key: Atom<'a>,
        name: Option<&'a str>,
    ) -> Value<'a> {
        match (owner, name) {
            (Atom::Ref(id), Some(name)) if has_standard_methods(id, name) => {
                let object = self.object(id);
                let may_define_it = match object.kind {
                    Kind::Plain | Kind::Closure(..) => true,
                    Kind::Array => object.properties.contains_key(name),
                    _ => false,
                };
                if !may_define_it {
                    return Atom::Missing.into();
                }
                let method = self.inherited(id, Some(name));
                self.through_getters(method, owner)
            }
            (Atom::Builtin(builtin), Some(name)) => match builtin.member(name) {
                Some(member) => Atom::Builtin(member).into(),
                None => Atom::Missing.into(),
            },
            (Atom::Ref(_), _) => self.get(&owner.into(), &key.into()),
            _ => Atom::Missing.into(),
        }
    }

    /// Leaves out the receivers on which the call would throw.
    fn receivers(&self, receiver: &Value<'a>, key: &Value<'a>) -> Value<'a> {
        let iterates = matches!(
            key.only(),
            Some(Atom::Text(
                "map" | "flatMap" | "forEach" | "filter" | "reduce"
            ))
        );
        receiver.filter(|atom| !(atom.is_nullish() || (iterates && atom.is_text())))
    }

    pub(super) fn is_callable(&self, atom: Atom<'a>) -> bool {
        match atom {
            Atom::Ref(id) => self.object(id).is_callable(),
            _ => matches!(atom, Atom::Builtin(_) | Atom::Unknown),
        }
    }

    pub(super) fn call(
        &mut self,
        callee: &Value<'a>,
        this: &Value<'a>,
        arguments: &List<'a>,
    ) -> Value<'a> {
        let at = self.at;
        let awaited = std::mem::take(&mut self.timing.awaited);
        self.spend(arguments.size() / 2);
        let callable = callee.filter(|atom| self.is_callable(atom));
        self.either(&callable, &mut |machine, callee| {
            let result =
                machine.descend(|machine| machine.call_one(callee, this, arguments, awaited));
            machine.at = at;
            result
        })
    }

    fn call_one(
        &mut self,
        callee: Atom<'a>,
        this: &Value<'a>,
        arguments: &List<'a>,
        awaited: bool,
    ) -> Value<'a> {
        match callee {
            Atom::Builtin(builtin) => self.call_builtin(builtin, arguments),
            Atom::Ref(id) if self.object(id).kind == Kind::Bound => {
                let bound = Rc::clone(self.object(id));
                let all = List::concat(vec![bound.items.skip(1), arguments.clone()]);
                self.call(&bound.content, &bound.items.at(0), &all)
            }
            Atom::Ref(id) => self.call_closure(id, this, arguments, awaited),
            _ => self.call_unknown(this, arguments),
        }
    }
}

fn has_standard_methods(id: Id, name: &str) -> bool {
    id != super::GLOBAL && name.parse::<usize>().is_err()
}
