//! `while` and `for` loops: unrolled while that leads somewhere, then handed to the fixpoint.

use std::rc::Rc;

use oxc_ast::ast::{
    AssignmentOperator, BinaryOperator, Expression, ForStatement, ForStatementInit,
    LogicalOperator, Statement, UpdateOperator,
};
use oxc_span::GetSpan;

use super::Machine;
use super::conditions::Branches;
use super::paths::Jump;
use super::scopes::declared_names;
use crate::analysis::script::memory::{Id, List, Names, Object, Value};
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
    limit: &'a Expression<'a>,
    limit_value: Value<'a>,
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
        let it = Loop {
            at: self.at,
            test: statement.test.as_ref(),
            update: statement.update.as_ref(),
            body: &statement.body,
            labels,
            names: Rc::clone(&names),
        };
        self.scoped(names, |machine| {
            if let Some(init) = &statement.init {
                machine.run_init(init);
            }
            machine.breakable(|machine| machine.run_loop(&it));
        });
    }

    fn run_init(&mut self, init: &'a ForStatementInit<'a>) {
        if let ForStatementInit::VariableDeclaration(variables) = init {
            self.run_declaration(variables);
        } else if let Some(expression) = init.as_expression() {
            self.eval(expression);
        }
    }

    pub(super) fn breakable(&mut self, step: impl FnOnce(&mut Self)) {
        let since = self.exits.len();
        self.iterating += 1;
        step(self);
        self.iterating -= 1;
        self.arrive(since, |jump| jump == Jump::Break(None));
    }

    pub(super) fn run_pass(&mut self, body: &'a Statement<'a>, labels: &[&'a str]) {
        let since = self.exits.len();
        self.run(body);
        self.arrive(since, |jump| match jump {
            Jump::Continue(None) => true,
            Jump::Continue(Some(label)) => labels.contains(&label),
            _ => false,
        });
    }

    /// A loop without a test always goes on.
    fn run_test(&mut self, it: &Loop<'a, '_>) -> Branches<'a> {
        let mut branches = (self.state.clone(), None);
        if let Some(test) = it.test {
            branches = self.branch(test);
        }
        branches
    }

    fn run_loop(&mut self, it: &Loop<'a, '_>) {
        let counting = self.counting(it);
        if counting.is_none_or(|counting| counting.passes <= List::MAX_UNROLLED as u64) {
            self.unroll(it);
        }
        self.run_to_fixpoint(it);
    }

    /// Covers the passes that were not unrolled.
    fn run_to_fixpoint(&mut self, it: &Loop<'a, '_>) {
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
            let (yes, no) = machine.run_test(it);
            machine.state = yes;
            if !exact {
                machine.divert(no, Jump::Break(None));
            }
            if let Some(counting) = &counting {
                let before = Rc::clone(machine.object(counting.counter));
                machine.run_pass_on_copies(it);
                if machine.live() {
                    let steady = machine.is_steady(counting, &before);
                    if !steady {
                        *passes = unbounded;
                    }
                }
            } else {
                machine.run_pass_on_copies(it);
                let endless = machine.exits.len() == since;
                passes.at_least = if endless { ENDLESS_PASSES } else { 0 };
            }
            if let Some(update) = it.update {
                machine.eval(update);
            }
            Value::NONE
        });
        if counting.is_none() && self.exits.len() == since {
            self.jump(Jump::Throw, Value::UNKNOWN);
        } else if !exact {
            self.state = None;
        }
    }

    /// Whether the body left alone both the limit and the counter, which was `before`.
    fn is_steady(&mut self, counting: &Counting<'a>, before: &Rc<Object<'a>>) -> bool {
        if !Rc::ptr_eq(before, self.object(counting.counter)) {
            return false;
        }
        let limit = self.rehearse(|machine| machine.eval(counting.limit));
        limit == counting.limit_value
    }

    fn unroll(&mut self, it: &Loop<'a, '_>) {
        let endless = it.test.is_none_or(Expression::is_literal);
        for pass in 1..=CERTAIN_PASSES {
            if !self.live() || !self.can_unroll() {
                return;
            }
            let decided = self.decided;
            let exits = self.exits.len();
            let (yes, no) = self.run_test(it);
            self.state = yes;
            let surely_goes_on = no.is_none() && !endless;
            let test_advances = self.decided > decided
                || (surely_goes_on && (pass <= UNCERTAIN_PASSES || self.counting(it).is_some()));
            self.divert(no, Jump::Break(None));
            self.run_pass_on_copies(it);
            if let Some(update) = it.update {
                self.eval(update);
            }
            let advances = test_advances || (endless && self.decided > decided);
            if !advances {
                return;
            }
            let may_have_ended = self.exits.len() > exits;
            if may_have_ended && pass >= UNCERTAIN_PASSES && self.counting(it).is_none() {
                return;
            }
        }
    }

    /// A closure made in one pass keeps that pass's `let` variables.
    fn run_pass_on_copies(&mut self, it: &Loop<'a, '_>) {
        let originals = self.scope.variables().take(it.names.len());
        self.scoped(Rc::clone(&it.names), |machine| {
            let pairs = originals.zip(machine.scope.variables());
            for (original, copy) in pairs.clone() {
                machine.store(copy, Rc::clone(machine.object(original)));
            }
            machine.run_pass(it.body, it.labels);
            for (original, copy) in pairs {
                machine.store(original, Rc::clone(machine.object(copy)));
            }
        });
    }

    /// The variable that `update` changes, and by how much.
    fn counter_step(&mut self, update: &'a Expression<'a>) -> Option<(&'a str, f64)> {
        match update {
            Expression::UpdateExpression(update) => {
                let step = match update.operator {
                    UpdateOperator::Increment => 1.0,
                    UpdateOperator::Decrement => -1.0,
                };
                Some((update.argument.get_identifier_name()?, step))
            }
            Expression::AssignmentExpression(update) => {
                let amount = self.peek(&update.right)?.as_number()?;
                let step = match update.operator {
                    AssignmentOperator::Addition => amount,
                    AssignmentOperator::Subtraction => -amount,
                    _ => return None,
                };
                Some((update.left.get_identifier_name()?, step))
            }
            _ => None,
        }
    }

    fn counting(&mut self, it: &Loop<'a, '_>) -> Option<Counting<'a>> {
        let (name, step) = self.counter_step(it.update?)?;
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
        let distance = most_steps(start, &limit, step)?;
        let passes = match (comparison.operator, step > 0.0) {
            (BinaryOperator::LessThan, true) | (BinaryOperator::GreaterThan, false) => {
                distance.ceil()
            }
            (BinaryOperator::LessEqualThan, true) | (BinaryOperator::GreaterEqualThan, false) => {
                distance.floor() + 1.0
            }
            _ => return None,
        };
        if !passes.is_finite() {
            return None;
        }
        let alone = test.span() == it.test?.span() && limit.only().is_some();
        Some(Counting {
            counter,
            limit: &comparison.right,
            limit_value: limit,
            passes: passes as u64,
            alone,
        })
    }
}

/// The steps from `start` to the furthest of `limits`. `None` unless they are all numbers.
fn most_steps(start: f64, limits: &Value<'_>, step: f64) -> Option<f64> {
    let mut most = None;
    for limit in limits.iter() {
        let steps = (limit.as_number()? - start) / step;
        most = Some(steps.max(most.unwrap_or(steps)));
    }
    most
}
