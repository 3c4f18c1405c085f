//! Loops: unrolled while that leads somewhere, then handed to the fixpoint.

use std::rc::Rc;

use oxc_ast::ast::{
    AssignmentOperator, BinaryOperator, Expression, ForInStatement, ForOfStatement, ForStatement,
    ForStatementInit, ForStatementLeft, LogicalOperator, Statement, UpdateOperator,
};
use oxc_span::{GetSpan, Span};

use super::Machine;
use super::paths::Jump;
use super::scopes::declared_names;
use crate::analysis::script::memory::{Atom, Id, List, Names, Value};
use crate::analysis::script::{Bound, Count};

/// Passes unrolled while the test is known to hold, and while it only may.
const CERTAIN_PASSES: usize = 1024;
const UNCERTAIN_PASSES: usize = 32;
/// A loop with no way out ends in an error, when the client has started as many agents as it allows.
const ENDLESS_PASSES: u64 = 1000;

struct Loop<'a, 'l> {
    at: u32,
    test: Option<&'a Expression<'a>>,
    update: Option<&'a Expression<'a>>,
    body: &'a Statement<'a>,
    labels: &'l [&'a str],
    /// The variables of which each pass gets its own copy.
    names: Names<'a>,
}

/// `for (…; i < limit; i += step)`, with all three known.
struct Counting<'a> {
    counter: Id,
    limit: (&'a Expression<'a>, Value<'a>),
    passes: u64,
    /// The test asks nothing else, and the limit is one number.
    alone: bool,
}

impl<'a> Machine<'a> {
    pub(super) fn run_while(
        &mut self,
        test: &'a Expression<'a>,
        body: &'a Statement<'a>,
        body_first: bool,
        labels: &[&'a str],
    ) {
        let it = Loop {
            at: self.at,
            test: Some(test),
            update: None,
            body,
            labels,
            names: Names::default(),
        };
        self.breakable(|machine| {
            if body_first {
                machine.run_pass(body, labels);
            }
            machine.run_loop(&it);
        });
    }

    pub(super) fn run_for(&mut self, statement: &'a ForStatement<'a>, labels: &[&'a str]) {
        let names = self.names(statement.span, |names| {
            if let Some(ForStatementInit::VariableDeclaration(variables)) = &statement.init {
                declared_names(variables, false, names);
            }
        });
        let test = statement.test.as_ref();
        let update = statement.update.as_ref();
        let it = Loop {
            at: self.at,
            test,
            update,
            body: &statement.body,
            labels,
            names: Rc::clone(&names),
        };
        self.scoped(names, |machine| {
            match &statement.init {
                Some(ForStatementInit::VariableDeclaration(variables)) => {
                    machine.run_declaration(variables)
                }
                init => drop(
                    init.as_ref()
                        .and_then(|init| init.as_expression())
                        .map(|init| machine.eval(init)),
                ),
            }
            machine.breakable(|machine| machine.run_loop(&it));
        });
    }

    fn breakable(&mut self, step: impl FnOnce(&mut Self)) {
        let since = self.exits.len();
        self.iterating += 1;
        step(self);
        self.iterating -= 1;
        self.arrive(since, |jump| jump == Jump::Break(None));
    }

    fn run_pass(&mut self, body: &'a Statement<'a>, labels: &[&'a str]) {
        let since = self.exits.len();
        self.run(body);
        self.arrive(since, |jump| matches!(jump, Jump::Continue(label) if label.is_none_or(|it| labels.contains(&it))));
    }

    fn run_loop(&mut self, it: &Loop<'a, '_>) {
        if self
            .counting(it)
            .is_none_or(|counting| counting.passes <= List::MAX_UNROLLED as u64)
        {
            self.unroll(it);
        }
        let counting = self.counting(it);
        let exact = counting.as_ref().is_some_and(|counting| counting.alone);
        self.at = it.at;
        let unbounded = self.unbounded();
        let passes = match &counting {
            Some(counting) if exact => Count::exactly(counting.passes),
            // The last pass only fails the test.
            Some(counting) => Count {
                at_least: 0,
                at_most: Bound::AtMost(counting.passes.saturating_add(1)),
            },
            None => unbounded,
        };
        let since = self.exits.len();
        self.repeat(passes, &mut |machine, passes| {
            let (yes, no) = it
                .test
                .map_or((machine.state.clone(), None), |test| machine.branch(test));
            machine.state = yes;
            machine.divert(if exact { None } else { no }, Jump::Break(None));
            let before = counting
                .as_ref()
                .map(|counting| Rc::clone(machine.object(counting.counter)));
            machine.run_pass_on_copies(it);
            if let Some((counting, before)) = counting.as_ref().zip(before)
                && machine.live()
            {
                let (limit, value) = &counting.limit;
                let steady = Rc::ptr_eq(&before, machine.object(counting.counter));
                if !steady || machine.rehearse(|machine| machine.eval(limit)) != *value {
                    *passes = unbounded;
                }
            }
            if counting.is_none() {
                passes.at_least = if machine.exits.len() == since {
                    ENDLESS_PASSES
                } else {
                    0
                };
            }
            it.update.map(|update| machine.eval(update));
            Value::NONE
        });
        if counting.is_none() && self.exits.len() == since {
            self.jump(Jump::Throw, Value::UNKNOWN);
        } else if !exact {
            self.state = None;
        }
    }

    fn unroll(&mut self, it: &Loop<'a, '_>) {
        let endless = it.test.is_none_or(Expression::is_literal);
        for pass in 1..=CERTAIN_PASSES {
            if !self.live() || !self.can_unroll() {
                return;
            }
            let decided = self.decided;
            let exits = self.exits.len();
            let (yes, no) = it
                .test
                .map_or((self.state.clone(), None), |test| self.branch(test));
            self.state = yes;
            let surely_goes_on = no.is_none() && !endless;
            let test_advances = self.decided > decided
                || (surely_goes_on && (pass <= UNCERTAIN_PASSES || self.counting(it).is_some()));
            self.divert(no, Jump::Break(None));
            self.run_pass_on_copies(it);
            it.update.map(|update| self.eval(update));
            let advances = test_advances || (endless && self.decided > decided);
            if !advances
                || (self.exits.len() > exits
                    && pass >= UNCERTAIN_PASSES
                    && self.counting(it).is_none())
            {
                return;
            }
        }
    }

    /// A closure made in one pass keeps that pass's `let` variables.
    fn run_pass_on_copies(&mut self, it: &Loop<'a, '_>) {
        let originals = self.scope.variables().take(it.names.len());
        self.scoped(Rc::clone(&it.names), |machine| {
            let pairs = originals.zip(machine.scope.variables());
            pairs.clone().for_each(|(original, copy)| {
                machine.store(copy, Rc::clone(machine.object(original)))
            });
            machine.run_pass(it.body, it.labels);
            pairs.for_each(|(original, copy)| {
                machine.store(original, Rc::clone(machine.object(copy)))
            });
        });
    }

    fn counting(&mut self, it: &Loop<'a, '_>) -> Option<Counting<'a>> {
        let (name, step) = match it.update? {
            Expression::UpdateExpression(update) => {
                let step = if update.operator == UpdateOperator::Increment {
                    1.0
                } else {
                    -1.0
                };
                (update.argument.get_identifier_name()?, step)
            }
            Expression::AssignmentExpression(update) => {
                let amount = self.peek(&update.right)?.as_number()?;
                let step = match update.operator {
                    AssignmentOperator::Addition => amount,
                    AssignmentOperator::Subtraction => -amount,
                    _ => return None,
                };
                (update.left.get_identifier_name()?, step)
            }
            _ => return None,
        };
        let mut test = it.test?;
        while let Expression::LogicalExpression(both) = test
            && both.operator == LogicalOperator::And
        {
            test = &both.left;
        }
        let Expression::BinaryExpression(comparison) = test else {
            return None;
        };
        let counter = self.variable(name)?;
        if !comparison.left.is_specific_id(name) {
            return None;
        }
        let limit = self.rehearse(|machine| machine.eval(&comparison.right));
        let start = self.object(counter).content.as_number()?;
        let distances = limit
            .iter()
            .map(|limit| Some((limit.as_number()? - start) / step));
        let distance = distances
            .collect::<Option<Vec<_>>>()?
            .into_iter()
            .reduce(f64::max)?;
        let passes = match (comparison.operator, step > 0.0) {
            (BinaryOperator::LessThan, true) | (BinaryOperator::GreaterThan, false) => {
                distance.ceil()
            }
            (BinaryOperator::LessEqualThan, true) | (BinaryOperator::GreaterEqualThan, false) => {
                distance.floor() + 1.0
            }
            _ => return None,
        };
        let alone = test.span() == it.test?.span() && limit.only().is_some();
        passes.is_finite().then_some(Counting {
            counter,
            limit: (&comparison.right, limit),
            passes: passes as u64,
            alone,
        })
    }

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
            if source.refs().next().is_some()
                && machine.live()
                && machine.iterate(&source).length() != items.length()
            {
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
        let variables = if let ForStatementLeft::VariableDeclaration(it) = left {
            Some(&**it)
        } else {
            None
        };
        let names = self.names(span, |names| {
            variables
                .iter()
                .for_each(|it| declared_names(it, false, names))
        });
        self.scoped(names, |machine| {
            if let Some(declarator) = variables.and_then(|it| it.declarations.first()) {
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
            let result = self.repeat(rest.length(), &mut |machine, _| match apart {
                true => machine.either(&item, &mut |machine, atom| {
                    step(machine, atom.into(), Atom::Natural.into())
                }),
                false => step(machine, item.clone(), Atom::Natural.into()),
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
