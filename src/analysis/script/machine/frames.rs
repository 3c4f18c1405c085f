//! Running a function: its scope, its parameters and its body.

use std::rc::Rc;

use oxc_ast::ast::{
    ArrowFunctionBody, ArrowFunctionExpression, FormalParameters, Function, FunctionBody,
    YieldExpression,
};

use super::paths::Jump;
use super::scopes::{body_names, pattern_names};
use super::{GLOBAL, Machine};
use crate::analysis::script::memory::{Atom, Code, Heap, Id, Kind, List, Scope, Value};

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
        let since = self.exits.len();
        let fresh = self.next_id;
        let failing = self.is_failing();
        let facts = self.facts();
        self.frames.push(Frame {
            code,
            decided: self.decided,
            suspended: None,
        });
        let result = match code {
            Code::Class(class) => {
                self.within(scope, |machine| machine.initialize(class, this, arguments))
            }
            Code::Arrow(arrow) => self.run_arrow(arrow, scope, arguments),
            Code::Function(function) | Code::Getter(function) => {
                self.run_function(function, scope, this, arguments)
            }
        };
        let is_async = code.returns_promise();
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

    fn run_arrow(
        &mut self,
        arrow: &'a ArrowFunctionExpression<'a>,
        scope: Rc<Scope<'a>>,
        arguments: &List<'a>,
    ) -> Value<'a> {
        let body = match &arrow.body {
            ArrowFunctionBody::FunctionBody(body) => Some(&**body),
            _ => None,
        };
        self.in_function(Code::Arrow(arrow), scope, &arrow.params, body, |machine| {
            machine.bind_parameters(&arrow.params, arguments);
            match arrow.body.as_expression() {
                Some(expression) => machine.eval(expression),
                None => machine.run_function_body(body),
            }
        })
    }

    fn run_function(
        &mut self,
        function: &'a Function<'a>,
        scope: Rc<Scope<'a>>,
        this: &Value<'a>,
        arguments: &List<'a>,
    ) -> Value<'a> {
        let code = Code::Function(function);
        let body = function.body.as_deref();
        self.in_function(code, scope, &function.params, body, |machine| {
            let global = Atom::Ref(GLOBAL).into();
            machine.declare("this", this.clone().replace(Atom::Undefined, &global));
            let all = machine.array(arguments.clone());
            machine.declare("arguments", all);
            machine.bind_parameters(&function.params, arguments);
            if function.generator {
                machine.run_generator(body)
            } else {
                machine.run_function_body(body)
            }
        })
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
            for parameter in &parameters.items {
                pattern_names(&parameter.pattern, names);
            }
            if let Some(rest) = &parameters.rest {
                pattern_names(&rest.rest.argument, names);
            }
            if let Some(body) = body {
                body_names(&body.statements, names);
            }
            if let Code::Function(function) | Code::Getter(function) = code {
                names.extend(["this", "arguments"]);
                if function.generator {
                    names.push(YIELDED);
                }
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
        if let Some(body) = body {
            self.run_body(body.span, &body.statements);
        }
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
        for list in self.read(YIELDED).refs() {
            self.push(list, items.clone());
        }
        self.divert(self.state.clone(), Jump::Return);
        Value::UNKNOWN
    }
}
