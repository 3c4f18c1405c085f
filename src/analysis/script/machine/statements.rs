//! Statements other than loops.

use std::rc::Rc;

use oxc_ast::ast::{
    BinaryOperator, BlockStatement, CatchClause, Declaration, ExportDefaultDeclarationKind,
    Expression, Function, IfStatement, Program, Statement, SwitchStatement, TryStatement,
    VariableDeclaration,
};
use oxc_span::{GetSpan, Span};

use super::paths::Jump;
use super::scopes::{block_names, body_names, declaration_in, pattern_names};
use super::{GLOBAL, Machine};
use crate::analysis::script::memory::{Atom, Code, Heap, State, Value};

impl<'a> Machine<'a> {
    pub(super) fn run_program(&mut self, program: &'a Program<'a>) {
        // Outside the source, where no statement's span can equal it.
        let span = Span::new(u32::MAX - 1, u32::MAX);
        let names = self.names(span, |names| body_names(&program.body, names));
        self.scoped(names, |machine| machine.run_body(span, &program.body));
    }

    pub(super) fn run_statements(&mut self, statements: &'a [Statement<'a>]) {
        self.hoist_functions(statements);
        self.spend(statements.len() / 8);
        for statement in statements {
            if !self.live() {
                break;
            }
            self.run(statement);
        }
    }

    pub(super) fn run(&mut self, statement: &'a Statement<'a>) {
        self.run_labelled(statement, &[]);
    }

    fn run_labelled(&mut self, statement: &'a Statement<'a>, labels: &[&'a str]) {
        self.at = statement.span().start;
        self.descend(|machine| machine.dispatch(statement, labels));
    }

    fn dispatch(&mut self, statement: &'a Statement<'a>, labels: &[&'a str]) {
        match statement {
            Statement::ExpressionStatement(it) => {
                self.eval(&it.expression);
            }
            Statement::BlockStatement(block) => self.run_block(block),
            Statement::IfStatement(it) => self.run_if(it),
            Statement::SwitchStatement(it) => self.run_switch(it),
            Statement::TryStatement(it) => self.run_try(it),
            Statement::ForStatement(it) => self.run_for(it, labels),
            Statement::WhileStatement(it) => self.run_while(&it.test, &it.body, false, labels),
            Statement::DoWhileStatement(it) => self.run_while(&it.test, &it.body, true, labels),
            Statement::ForOfStatement(it) => self.run_for_of(it, labels),
            Statement::ForInStatement(it) => self.run_for_in(it, labels),
            Statement::BreakStatement(it) => {
                let label = it.label.as_ref().map(|label| label.name.as_str());
                self.jump(Jump::Break(label), Value::NONE);
            }
            Statement::ContinueStatement(it) => {
                let label = it.label.as_ref().map(|label| label.name.as_str());
                self.jump(Jump::Continue(label), Value::NONE);
            }
            Statement::ReturnStatement(it) => {
                let value = self.eval_or(it.argument.as_ref(), Value::UNDEFINED);
                self.jump(Jump::Return, value);
            }
            Statement::ThrowStatement(it) => {
                let value = self.eval(&it.argument);
                // Inside a loop or a callback, an error can be the way that the script caps itself.
                if self.iterating == 0 {
                    self.set_failing(true);
                }
                self.jump(Jump::Throw, value);
            }
            Statement::LabeledStatement(it) => {
                let label = it.label.name.as_str();
                let since = self.exits.len();
                self.spend(labels.len());
                self.run_labelled(&it.body, &[labels, &[label]].concat());
                self.arrive(since, |jump| jump == Jump::Break(Some(label)));
            }
            Statement::WithStatement(it) => {
                // Any name in the body may mean a property instead.
                let object = self.eval(&it.object);
                self.escape(&object.with(Atom::Ref(GLOBAL)));
                self.run(&it.body);
            }
            Statement::ExportDefaultDeclaration(it) => {
                let exported = match &it.declaration {
                    ExportDefaultDeclarationKind::FunctionDeclaration(it) => {
                        self.function_expression(it)
                    }
                    ExportDefaultDeclarationKind::ClassDeclaration(class) => self.class(class),
                    other => self.eval_or(other.as_expression(), Value::NONE),
                };
                self.escape(&exported);
            }
            _ => match declaration_in(statement) {
                Some(Declaration::VariableDeclaration(variables)) => {
                    self.run_declaration(variables)
                }
                Some(Declaration::ClassDeclaration(class)) => {
                    let value = self.class(class);
                    if let Some(id) = &class.id {
                        self.declare(id.name.as_str(), value);
                    }
                }
                _ => {}
            },
        }
    }

    pub(super) fn run_declaration(&mut self, variables: &'a VariableDeclaration<'a>) {
        for declarator in &variables.declarations {
            let value = match &declarator.init {
                Some(init) => self.eval(init),
                None if variables.kind.is_var() => continue,
                None => Value::UNDEFINED,
            };
            self.bind(&declarator.id, value);
        }
    }

    fn run_block(&mut self, block: &'a BlockStatement<'a>) {
        let names = self.names(block.span, |names| block_names(&block.body, names));
        self.scoped(names, |machine| machine.run_statements(&block.body));
    }

    fn run_if(&mut self, statement: &'a IfStatement<'a>) {
        let (yes, no) = self.branch(&statement.test);
        // Inside a loop, a callback or a recursion, an early return is a filter or a stop, not a guard.
        let may_guard = yes.is_some() && no.is_some() && self.iterating == 0;
        let branches = [
            (yes, Some(&statement.consequent)),
            (no, statement.alternate.as_ref()),
        ];
        let mut end = None;
        for (start, body) in branches {
            self.state = start;
            if let Some(body) = body {
                if may_guard && ends_in_return(body) {
                    self.set_failing(true);
                }
                self.run(body);
            }
            self.merge(end);
            end = self.state.take();
        }
        self.state = end;
    }

    fn run_switch(&mut self, switch: &'a SwitchStatement<'a>) {
        let subject = self.eval(&switch.discriminant);
        let names = self.names(switch.span, |names| {
            for case in &switch.cases {
                block_names(&case.consequent, names);
            }
        });
        let since = self.exits.len();
        self.scoped(names, |machine| machine.run_cases(switch, subject));
        self.arrive(since, |jump| jump == Jump::Break(None));
    }

    fn run_cases(&mut self, switch: &'a SwitchStatement<'a>, subject: Value<'a>) {
        for case in &switch.cases {
            self.hoist_functions(&case.consequent);
        }
        let mut entries = Vec::new();
        let mut unmatched = subject;
        for case in &switch.cases {
            let entry = match &case.test {
                Some(test) => self.enter_case(&switch.discriminant, test, &mut unmatched),
                None => None,
            };
            entries.push(entry);
        }
        self.narrow(&switch.discriminant, |_, _| unmatched);
        let mut otherwise = self.state.take();
        for (case, entry) in switch.cases.iter().zip(entries) {
            match case.test {
                Some(_) => self.merge(entry),
                None => self.merge(otherwise.take()),
            }
            for statement in &case.consequent {
                self.run(statement);
            }
        }
        self.merge(otherwise);
    }

    /// Returns the path on which `test` matches, and stays on the one where it does not.
    fn enter_case(
        &mut self,
        discriminant: &'a Expression<'a>,
        test: &'a Expression<'a>,
        unmatched: &mut Value<'a>,
    ) -> Option<State<'a>> {
        let label = self.eval(test);
        let equal = self.binary(BinaryOperator::StrictEquality, unmatched, &label);
        let (yes, no) = self.split(&equal);
        self.state = yes;
        if let Some(atom) = label.only()
            && atom.is_definite()
        {
            *unmatched = unmatched.without(atom);
            self.narrow(discriminant, |_, _| label);
        }
        std::mem::replace(&mut self.state, no)
    }

    fn run_try(&mut self, statement: &'a TryStatement<'a>) {
        let since = self.exits.len();
        let guarded = |machine: &mut Self| match &statement.handler {
            Some(handler) => {
                machine.fallible(|machine| machine.run_block(&statement.block));
                machine.run_catch(handler, since);
            }
            None => machine.run_block(&statement.block),
        };
        let Some(finalizer) = &statement.finalizer else {
            guarded(self);
            return;
        };
        self.fallible(guarded);
        let completed = self.state.take();
        let mut jumps = Vec::new();
        while let Some(exit) = self.exits.get(since) {
            let jump = exit.jump;
            let value = self.arrive(since, |other| other == jump);
            jumps.push((jump, value, self.state.take()));
        }
        for (jump, value, state) in jumps {
            self.state = state;
            self.run_block(finalizer);
            self.jump(jump, value);
        }
        self.state = completed;
        self.run_block(finalizer);
    }

    fn run_catch(&mut self, handler: &'a CatchClause<'a>, since: usize) {
        let completed = self.state.take();
        let thrown = self.arrive(since, |jump| jump == Jump::Throw);
        let error = thrown.with(Atom::Unknown);
        let names = self.names(handler.span, |names| {
            if let Some(parameter) = &handler.param {
                pattern_names(&parameter.pattern, names);
            }
        });
        self.scoped(names, |machine| {
            if let Some(parameter) = &handler.param {
                machine.bind(&parameter.pattern, error);
            }
            machine.run_block(&handler.body);
        });
        self.merge(completed);
    }

    /// Runs `step`, and adds a `throw` that stands for an error at any point of it.
    fn fallible(&mut self, step: impl FnOnce(&mut Self)) {
        let Some(State { heap, facts, .. }) = self.state.clone() else {
            return;
        };
        let outer = self.versions.replace(Vec::new());
        let since = self.exits.len();
        let doubts = self.doubts;
        step(self);
        let versions = std::mem::replace(&mut self.versions, outer).unwrap_or_default();

        let ends: Vec<_> = self.exits[since..]
            .iter()
            .map(|exit| exit.state.clone())
            .chain(self.state.clone())
            .collect();
        let mut interrupted = None;
        for mut end in ends {
            // The heap is put together from the versions instead.
            end.heap = Heap::Empty;
            interrupted = self.joined(interrupted, Some(end));
        }
        let mut interrupted = interrupted.unwrap_or_default();
        interrupted.heap = heap;
        interrupted.facts = interrupted.facts.or(&facts);
        if self.doubts != doubts {
            interrupted.facts = interrupted.facts.doubted(None);
        }
        interrupted.failing = true;
        for (id, version) in &versions {
            let any = match interrupted.heap.get(*id) {
                Some(old) => Rc::new(old.or(version)),
                None => Rc::clone(version),
            };
            self.spend(any.size());
            if self.failure.is_some() {
                return;
            }
            interrupted.heap.replace(*id, Some(any));
        }
        self.divert(Some(interrupted), Jump::Throw);
        if let Some(outer) = &mut self.versions {
            outer.extend(versions);
        }
    }

    /// A named function expression can call itself by a name that nothing else sees.
    pub(super) fn function_expression(&mut self, function: &'a Function<'a>) -> Value<'a> {
        let Some(id) = &function.id else {
            return self.closure(Code::Function(function));
        };
        let names = self.names(id.span, |names| names.push(id.name.as_str()));
        self.scoped(names, |machine| {
            let closure = machine.closure(Code::Function(function));
            machine.declare(id.name.as_str(), closure.clone());
            closure
        })
    }
}

fn ends_in_return(statement: &Statement<'_>) -> bool {
    match statement {
        Statement::BlockStatement(block) => {
            matches!(block.body.last(), Some(Statement::ReturnStatement(_)))
        }
        other => matches!(other, Statement::ReturnStatement(_)),
    }
}
