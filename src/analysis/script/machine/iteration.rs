//! Visiting the items of a list: `for…of`, `for…in`, and the callbacks of the library.

use oxc_ast::ast::{ForInStatement, ForOfStatement, ForStatementLeft, Statement};
use oxc_span::Span;

use super::Machine;
use super::scopes::declared_names;
use crate::analysis::script::Count;
use crate::analysis::script::memory::{Atom, List, Value};

impl<'a> Machine<'a> {
    pub(super) fn run_for_of(&mut self, it: &'a ForOfStatement<'a>, labels: &[&'a str]) {
        let source = self.eval(&it.right);
        self.at = it.span.start;
        let items = self.iterate(&source);
        let pins = self.escaped.pins;
        let pass = |machine: &mut Self, item: Value<'a>| {
            let item = if it.r#await {
                machine.settled(&item)
            } else {
                item
            };
            machine.run_pass_with(it.span, &it.left, item, &it.body, labels)
        };
        self.breakable(|machine| {
            machine.each(&items, &mut |machine, item, _| pass(machine, item));
            // A work list: the loop also visits what its body added.
            if source.refs().next().is_none() || !machine.live() {
                return;
            }
            let items_now = machine.iterate(&source);
            if items_now.length() != items.length() {
                machine.repeat(machine.unbounded(), &mut |machine, _| {
                    let item = machine.iterate(&source).any();
                    pass(machine, item)
                });
            }
        });
        if self.escaped.pins > pins && self.is_unknown_list(&source) {
            self.assume_pins(&it.right, &pass);
        }
    }

    pub(super) fn run_for_in(&mut self, it: &'a ForInStatement<'a>, labels: &[&'a str]) {
        let source = self.eval(&it.right);
        self.at = it.span.start;
        let keys = self.entries(&source, &mut |_, key, _| key);
        self.breakable(|machine| {
            machine.each(&keys, &mut |machine, key, _| {
                machine.run_pass_with(it.span, &it.left, key, &it.body, labels)
            });
        });
    }

    fn run_pass_with(
        &mut self,
        span: Span,
        left: &'a ForStatementLeft<'a>,
        item: Value<'a>,
        body: &'a Statement<'a>,
        labels: &[&'a str],
    ) -> Value<'a> {
        let variables = match left {
            ForStatementLeft::VariableDeclaration(it) => Some(&**it),
            _ => None,
        };
        let names = self.names(span, |names| {
            if let Some(variables) = variables {
                declared_names(variables, false, names);
            }
        });
        self.scoped(names, |machine| {
            if let Some(variables) = variables
                && let Some(declarator) = variables.declarations.first()
            {
                machine.bind(&declarator.id, item);
            } else if let Some(target) = left.as_assignment_target() {
                machine.assign_to(target, item);
            }
            machine.run_pass(body, labels);
        });
        Value::NONE
    }

    /// Runs `step` on each item and its index, and lists the results.
    pub(super) fn each(
        &mut self,
        list: &List<'a>,
        step: &mut dyn FnMut(&mut Self, Value<'a>, Value<'a>) -> Value<'a>,
    ) -> List<'a> {
        let at = self.at;
        let mut results = Vec::new();
        self.iterating += 1;
        if let List::Exact(items) = list {
            for (index, item) in items.iter().enumerate() {
                if !self.can_unroll() && items.len() > 1 {
                    break;
                }
                results.push(step(self, item.clone(), Atom::number(index as f64).into()));
                self.at = at;
            }
        }
        let rest = list.skip(results.len());
        let mut results = List::Exact(results);
        if rest.length() != Count::ZERO {
            let item = rest.any();
            // Taking the possibilities one by one keeps the fields of each row together.
            let apart = self.can_unroll() && item.refs().count() > 1;
            let result = self.repeat(rest.length(), &mut |machine, _| {
                if !apart {
                    return step(machine, item.clone(), Atom::Natural.into());
                }
                machine.either(&item, &mut |machine, atom| {
                    step(machine, atom.into(), Atom::Natural.into())
                })
            });
            results.append(List::Loose {
                item: result,
                length: rest.length(),
            });
        }
        self.iterating -= 1;
        self.spend(list.size());
        results
    }
}
