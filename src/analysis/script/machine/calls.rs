//! Calls: finding the function, passing its arguments and running its body.

use std::rc::Rc;

use oxc_ast::ast::{
    Argument, ArrowFunctionBody, CallExpression, Expression, FormalParameters, FunctionBody,
    MemberExpression, TaggedTemplateExpression, YieldExpression,
};

use super::Machine;
use super::paths::Jump;
use super::scopes::{body_names, pattern_names};
use crate::analysis::script::memory::{
    Atom, Builtin, Code, Heap, Id, Kind, List, Object, Scope, Value,
};

/// The name, which no script can use, of a generator's list of what it yields.
const YIELDED: &str = "yield";

/// One running function.
pub struct Frame<'a> {
    pub code: Code<'a>,
    /// `Machine::decided` when it began.
    pub decided: usize,
    /// The heap at its first `await`, where its caller goes on.
    pub suspended: Option<Heap<'a>>,
}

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
        let Some(member) = call.callee.as_member_expression() else {
            let callee = self.eval(&call.callee);
            let mut arguments = self.arguments(&call.arguments);
            if callee.only() == Some(Atom::Builtin(Builtin::Agent))
                && let ([prompt, source], [_, options]) =
                    (&call.arguments[..], arguments.values_mut())
                && !prompt.is_spread()
                && let Some(source) = source.as_expression()
            {
                *options = self.with_facts(source, options.clone());
            }
            self.chain_cut |= call.optional && callee.iter().any(Atom::is_nullish);
            self.at = call.span.start;
            self.timing.awaited = awaited;
            return self.call(&callee, &Value::UNDEFINED, &arguments);
        };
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
        let method = if self.is_unknown_list(&receiver) {
            key.only()
        } else {
            None
        };
        match method {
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
        let (receiver, key) = it
            .tag
            .as_member_expression()
            .map(|member| self.member_parts(member))
            .unzip();
        let tag = if receiver.is_none() {
            self.eval(&it.tag)
        } else {
            Value::NONE
        };
        let inserted = self.list(
            it.quasi
                .expressions
                .iter()
                .map(|expression| (Some(expression), false)),
        );
        self.at = it.span.start;
        let texts = it.quasi.quasis.iter().map(|it| {
            it.value
                .cooked
                .map_or(Atom::Undefined, |it| Atom::text(it.as_str()))
        });
        let mut strings =
            Object::listing(Kind::Array, List::Exact(texts.map(Value::from).collect()));
        strings.write(Some("raw"), &Value::UNKNOWN, true);
        let arguments = List::concat(vec![[self.create(strings)].into(), inserted]);
        match receiver.zip(key) {
            Some((receiver, key)) => self.call_method(&receiver, &key, &arguments),
            None => self.call(&tag, &Value::UNDEFINED, &arguments),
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
                let name = machine.key_name(key);
                let defined = match (owner, name) {
                    (Atom::Ref(id), Some(name)) if machine.has_standard_methods(id, name) => {
                        let named = machine.object(id).properties.contains_key(name);
                        let plain =
                            matches!(machine.object(id).kind, Kind::Plain | Kind::Closure(..));
                        let own = if plain || (named && machine.object(id).kind == Kind::Array) {
                            machine.inherited(id, Some(name))
                        } else {
                            Atom::Missing.into()
                        };
                        machine.through_getters(own, owner)
                    }
                    (Atom::Builtin(builtin), Some(name)) => builtin
                        .member(name)
                        .map_or(Atom::Missing, Atom::Builtin)
                        .into(),
                    (Atom::Ref(_), _) => machine.get(&owner.into(), &key.into()),
                    _ => Atom::Missing.into(),
                };
                let defined =
                    defined.filter(|atom| atom == Atom::Missing || machine.is_callable(atom));
                machine.either(&defined, &mut |machine, method| match method {
                    Atom::Missing => machine
                        .descend(|it| it.standard_method(owner, name.unwrap_or(""), arguments)),
                    _ => machine.call(&method.into(), &owner.into(), arguments),
                })
            })
        })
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

    fn has_standard_methods(&self, id: Id, name: &str) -> bool {
        id != super::GLOBAL && name.parse::<usize>().is_err()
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
        self.either(
            &callee.filter(|atom| self.is_callable(atom)),
            &mut |machine, callee| {
                let result = machine.descend(|machine| match callee {
                    Atom::Builtin(builtin) => machine.call_builtin(builtin, arguments),
                    Atom::Ref(id) if machine.object(id).kind == Kind::Bound => {
                        let bound = Rc::clone(machine.object(id));
                        let all = List::concat(vec![bound.items.skip(1), arguments.clone()]);
                        machine.call(&bound.content, &bound.items.at(0), &all)
                    }
                    Atom::Ref(id) => machine.call_closure(id, this, arguments, awaited),
                    _ => machine.call_unknown(this, arguments),
                });
                machine.at = at;
                result
            },
        )
    }

    /// Runs a function's body, however often it is running already.
    pub(super) fn invoke(
        &mut self,
        id: Id,
        this: &Value<'a>,
        arguments: &List<'a>,
        awaited: bool,
    ) -> Value<'a> {
        let Kind::Closure(code, scope) = self.object(id).kind.clone() else {
            return Value::NONE;
        };
        let (since, fresh, failing) = (self.exits.len(), self.next_id, self.is_failing());
        let facts = self.facts();
        self.frames.push(Frame {
            code,
            decided: self.decided,
            suspended: None,
        });
        let (result, is_async) = match code {
            Code::Class(class) => (
                self.within(scope, |machine| machine.initialize(class, this, arguments)),
                false,
            ),
            Code::Arrow(arrow) => {
                let body = if let ArrowFunctionBody::FunctionBody(body) = &arrow.body {
                    Some(&**body)
                } else {
                    None
                };
                let result = self.in_function(code, scope, &arrow.params, body, |machine| {
                    machine.bind_parameters(&arrow.params, arguments);
                    match arrow.body.as_expression() {
                        Some(expression) => machine.eval(expression),
                        None => machine.run_function_body(body),
                    }
                });
                (result, arrow.r#async)
            }
            Code::Function(function) | Code::Getter(function) => {
                let body = function.body.as_deref();
                let result = self.in_function(code, scope, &function.params, body, |machine| {
                    machine.declare(
                        "this",
                        this.clone()
                            .replace(Atom::Undefined, &Atom::Ref(super::GLOBAL).into()),
                    );
                    let all = machine.array(arguments.clone());
                    machine.declare("arguments", all);
                    machine.bind_parameters(&function.params, arguments);
                    if function.generator {
                        machine.run_generator(body)
                    } else {
                        machine.run_function_body(body)
                    }
                });
                (result, function.r#async && !function.generator)
            }
        };
        let suspended = self.frames.pop().and_then(|frame| frame.suspended);
        if is_async && !awaited {
            // It rejects its promise, and the caller goes on.
            self.arrive(since, |jump| jump == Jump::Throw);
        }
        self.set_failing(failing && self.is_failing());
        match suspended {
            Some(heap) if awaited => self.suspend_at(heap),
            Some(heap) => {
                self.unlearn_since(&facts);
                self.leave_unfinished(&heap, fresh, Atom::Ref(id).into(), this, arguments);
            }
            None => {}
        }
        if is_async {
            self.promise(&result)
        } else {
            result
        }
    }

    fn in_function(
        &mut self,
        code: Code<'a>,
        scope: Rc<Scope<'a>>,
        parameters: &'a FormalParameters<'a>,
        body: Option<&'a FunctionBody<'a>>,
        step: impl FnOnce(&mut Self) -> Value<'a>,
    ) -> Value<'a> {
        let names = self.names(code.span(), |names| {
            parameters
                .items
                .iter()
                .for_each(|parameter| pattern_names(&parameter.pattern, names));
            parameters
                .rest
                .iter()
                .for_each(|rest| pattern_names(&rest.rest.argument, names));
            body.iter()
                .for_each(|body| body_names(&body.statements, names));
            if let Code::Function(function) | Code::Getter(function) = code {
                names.extend(
                    ["this", "arguments"]
                        .into_iter()
                        .chain(function.generator.then_some(YIELDED)),
                );
            }
        });
        self.within(scope, |machine| machine.scoped(names, step))
    }

    fn bind_parameters(&mut self, parameters: &'a FormalParameters<'a>, arguments: &List<'a>) {
        for (index, parameter) in parameters.items.iter().enumerate() {
            let value = self.or_default(arguments.at(index), parameter.initializer.as_deref());
            self.bind(&parameter.pattern, value);
        }
        if let Some(rest) = &parameters.rest {
            let others = self.array(arguments.skip(parameters.items.len()));
            self.bind(&rest.rest.argument, others);
        }
    }

    fn run_function_body(&mut self, body: Option<&'a FunctionBody<'a>>) -> Value<'a> {
        let since = self.exits.len();
        body.iter()
            .for_each(|body| self.run_body(body.span, &body.statements));
        let fell_through = self.live();
        let returned = self.arrive(since, |jump| jump == Jump::Return);
        if fell_through {
            returned.with(Atom::Undefined)
        } else {
            returned
        }
    }

    /// A generator becomes the list of all it can yield. Its consumer may stop at any point, so nothing is certain.
    fn run_generator(&mut self, body: Option<&'a FunctionBody<'a>>) -> Value<'a> {
        let yielded = self.array(List::default());
        self.declare(YIELDED, yielded.clone());
        let returned =
            self.maybe(|machine| machine.attempt(|machine| machine.run_function_body(body)));
        self.escape(&returned);
        yielded
    }

    pub(super) fn yield_expression(&mut self, it: &'a YieldExpression<'a>) -> Value<'a> {
        let items = self.list([(it.argument.as_ref(), it.delegate)].into_iter());
        self.read(YIELDED)
            .refs()
            .for_each(|list| self.push(list, items.clone()));
        self.divert(self.state.clone(), Jump::Return);
        Value::UNKNOWN
    }
}
