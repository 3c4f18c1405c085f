//! Declaring, reading and assigning variables, with JavaScript's hoisting.

use std::rc::Rc;

use oxc_ast::ast::{
    BindingPattern, Declaration, ForStatementInit, ForStatementLeft, Statement, VariableDeclaration,
};
use oxc_span::Span;

use super::{GLOBAL, Machine};
use crate::analysis::script::memory::{Atom, Builtin, Code, Id, Kind, Names, Object, Scope, Value};

impl<'a> Machine<'a> {
    /// The names declared by the syntax at `span`, which `collect` is asked for only once.
    pub(super) fn names(
        &mut self,
        span: Span,
        collect: impl FnOnce(&mut Vec<&'a str>),
    ) -> Names<'a> {
        let entry = self.declarations.entry((span.start, span.end));
        let names = entry.or_insert_with(|| {
            let mut names = Vec::new();
            collect(&mut names);
            names.sort_unstable();
            names.dedup();
            names.into()
        });
        Rc::clone(names)
    }

    pub(super) fn scoped<T>(&mut self, names: Names<'a>, step: impl FnOnce(&mut Self) -> T) -> T {
        if names.is_empty() {
            return step(self);
        }
        let scope = Scope {
            base: self.reserve(names.len()),
            names,
            parent: Some(Rc::clone(&self.scope)),
        };
        self.within(Rc::new(scope), step)
    }

    pub(super) fn within<T>(
        &mut self,
        scope: Rc<Scope<'a>>,
        step: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = step(self);
        self.scope = outer;
        result
    }

    pub(super) fn variable(&mut self, name: &str) -> Option<Id> {
        let (found, searched) = self.scope.find(name);
        self.spend(searched / 8 + name.len() / 256);
        found
    }

    pub(super) fn read(&mut self, name: &str) -> Value<'a> {
        let Some(id) = self.variable(name) else {
            return self.read_global(name);
        };
        match self.find_object(id) {
            Some(variable) => variable.content.clone(),
            // An async function can get here after the declaration has run.
            None => self.not_yet_declared(),
        }
    }

    pub(super) fn read_global(&self, name: &str) -> Value<'a> {
        let standard = match name {
            "undefined" => Atom::Undefined,
            "Infinity" => Atom::number(f64::INFINITY),
            "globalThis" | "this" => Atom::Ref(GLOBAL),
            _ => Builtin::global(name).map_or(Atom::Unknown, Atom::Builtin),
        };
        self.object(GLOBAL)
            .own(name)
            .replace(Atom::Missing, &standard.into())
    }

    pub(super) fn assign(&mut self, name: &'a str, value: Value<'a>) {
        match self.variable(name) {
            Some(id) => {
                self.note_assignment(id, &value);
                self.set_variable(id, value);
            }
            None => self.set(&Atom::Ref(GLOBAL).into(), &Atom::Text(name).into(), &value),
        }
    }

    pub(super) fn declare(&mut self, name: &'a str, value: Value<'a>) {
        if let Some(id) = self.variable(name) {
            self.set_variable(id, value);
        }
    }

    pub(super) fn set_variable(&mut self, id: Id, value: Value<'a>) {
        if let Some(state) = &mut self.state {
            state.facts.forget(|chain| chain.variable == Some(id));
        }
        let weak = self.object(id).weak;
        let content = if weak {
            self.object(id).content.or(&value)
        } else {
            value
        };
        let mut variable = Object::holding(Kind::Variable, content);
        variable.weak = weak;
        self.store(id, Rc::new(variable));
    }

    /// Makes the functions declared in `statements` callable from their first line.
    pub(super) fn hoist_functions(&mut self, statements: &'a [Statement<'a>]) {
        for declaration in statements.iter().filter_map(declaration_in) {
            if let Declaration::FunctionDeclaration(function) = declaration
                && let Some(id) = &function.id
            {
                let closure = self.closure(Code::Function(function));
                self.declare(id.name.as_str(), closure);
            }
        }
    }

    /// Runs the body of a function or of the script, in a scope that has `body_names`.
    pub(super) fn run_body(&mut self, span: Span, statements: &'a [Statement<'a>]) {
        // No other syntax has an empty span, so this cannot collide with the scope's own entry.
        let hoisted = self.names(Span::empty(span.start), |names| {
            var_names(statements, names)
        });
        for name in hoisted.iter() {
            if let Some(id) = self.variable(name)
                && self.find_object(id).is_none()
            {
                self.set_variable(id, Value::UNDEFINED);
            }
        }
        self.run_statements(statements);
    }
}

pub fn declaration_in<'a>(statement: &'a Statement<'a>) -> Option<&'a Declaration<'a>> {
    match statement {
        Statement::ExportDeclaration(export) => Some(&export.declaration),
        _ => statement.as_declaration(),
    }
}

pub fn pattern_names<'a>(pattern: &BindingPattern<'a>, names: &mut Vec<&'a str>) {
    for id in pattern.get_binding_identifiers() {
        names.push(id.name.as_str());
    }
}

/// Adds the names of `declaration` if it is a `var` and those are wanted, or if it is not and they are not.
pub fn declared_names<'a>(
    declaration: &VariableDeclaration<'a>,
    var: bool,
    names: &mut Vec<&'a str>,
) {
    if declaration.kind.is_var() == var {
        for declarator in &declaration.declarations {
            pattern_names(&declarator.id, names);
        }
    }
}

pub fn block_names<'a>(statements: &'a [Statement<'a>], names: &mut Vec<&'a str>) {
    for declaration in statements.iter().filter_map(declaration_in) {
        if let Declaration::VariableDeclaration(variables) = declaration {
            declared_names(variables, false, names);
        } else if let Some(id) = declaration.id() {
            names.push(id.name.as_str());
        }
    }
}

pub fn body_names<'a>(statements: &'a [Statement<'a>], names: &mut Vec<&'a str>) {
    block_names(statements, names);
    var_names(statements, names);
}

fn var_names<'a>(statements: &'a [Statement<'a>], names: &mut Vec<&'a str>) {
    let mut pending: Vec<_> = statements.iter().collect();
    while let Some(statement) = pending.pop() {
        let mut add_loop_variables = |left: &ForStatementLeft<'a>| {
            if let ForStatementLeft::VariableDeclaration(variables) = left {
                declared_names(variables, true, names);
            }
        };
        match statement {
            Statement::BlockStatement(it) => pending.extend(&it.body),
            Statement::IfStatement(it) => {
                pending.push(&it.consequent);
                pending.extend(&it.alternate);
            }
            Statement::WhileStatement(it) => pending.push(&it.body),
            Statement::DoWhileStatement(it) => pending.push(&it.body),
            Statement::LabeledStatement(it) => pending.push(&it.body),
            Statement::SwitchStatement(it) => {
                pending.extend(it.cases.iter().flat_map(|case| &case.consequent))
            }
            Statement::ForInStatement(it) => {
                add_loop_variables(&it.left);
                pending.push(&it.body);
            }
            Statement::ForOfStatement(it) => {
                add_loop_variables(&it.left);
                pending.push(&it.body);
            }
            Statement::ForStatement(it) => {
                if let Some(ForStatementInit::VariableDeclaration(variables)) = &it.init {
                    declared_names(variables, true, names);
                }
                pending.push(&it.body);
            }
            Statement::TryStatement(it) => {
                pending.extend(&it.block.body);
                if let Some(handler) = &it.handler {
                    pending.extend(&handler.body.body);
                }
                if let Some(finalizer) = &it.finalizer {
                    pending.extend(&finalizer.body);
                }
            }
            _ => {
                if let Some(Declaration::VariableDeclaration(variables)) = declaration_in(statement)
                {
                    declared_names(variables, true, names);
                }
            }
        }
    }
}
