//! Branches, loops and script blocks. As in bash, every arm is walked, and a loop once for each value that matters.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::binding::{Argument, Signature};
use super::session::Session;
use super::syntax::{Block, Node};
use super::value::{Value, Values, joined, one};
use crate::analysis::shell::effect::Times;
use crate::analysis::shell::limit::MAX_ROUNDS;
use crate::analysis::shell::value::{NAME, UNKNOWN, is_open, is_wildcard};

impl Session<'_, '_> {
    pub fn one_of(&mut self, arms: &[Node]) -> Values {
        self.shell.scope.unchecked_cd = None;
        let was_conditional = std::mem::replace(&mut self.shell.is_conditional, true);
        let start_scope = self.shell.scope.clone();
        let start_variables = self.variables.clone();
        let mut size = start_scope.size();
        for (name, values) in &start_variables {
            size += name.len() + values.iter().map(Value::size).sum::<usize>();
        }

        let mut output = Vec::new();
        let mut scopes = Vec::new();
        let mut merged: BTreeMap<String, Values> = BTreeMap::new();
        for arm in arms {
            if !self.shell.spend(size) {
                break;
            }
            output.extend(self.evaluate(arm));
            scopes.push(std::mem::replace(
                &mut self.shell.scope,
                start_scope.clone(),
            ));
            for (name, values) in std::mem::replace(&mut self.variables, start_variables.clone()) {
                let known = merged.entry(name).or_insert_with(|| values.clone());
                if *known != values {
                    *known = one(UNKNOWN);
                }
            }
        }
        if let Some(last) = scopes.pop() {
            self.shell.scope = last;
        }
        for scope in scopes {
            self.shell.scope.merge(scope, &start_scope.folder);
        }
        self.variables = merged;
        self.shell.is_conditional = was_conditional;
        output
    }

    fn repeated(&mut self, times: Times, body: impl FnOnce(&mut Self) -> Values) -> Values {
        let outer = self.shell.times;
        self.shell.times = outer.by(times);
        let output = body(self);
        self.shell.times = outer;
        output
    }

    pub fn for_each(
        &mut self,
        variable: &str,
        items: &[Value],
        mut body: impl FnMut(&mut Self) -> Values,
    ) -> Values {
        let outer = self.variables.remove(variable);
        let mut output = Vec::new();
        if items.len() > MAX_ROUNDS && items.iter().all(|item| item.text().parse::<i64>().is_ok()) {
            self.set_variable(variable, one(NAME));
            output = self.repeated(Times::of(items.len()), &mut body);
        } else {
            for item in items {
                let times = match item {
                    Value::Table(_) => Times::Exactly(1),
                    _ if item.text().contains(|c| is_open(c) || is_wildcard(c)) => Times::Unknown,
                    _ => Times::Exactly(1),
                };
                self.set_variable(variable, vec![item.clone()]);
                output.extend(self.repeated(times, &mut body));
                if self.shell.is_spent() {
                    break;
                }
            }
        }
        if let Some(outer) = outer {
            self.set_variable(variable, outer);
        }
        output
    }

    pub fn repeat(&mut self, head: &[Node], body: &Node) -> Values {
        let times = match self.rounds(head) {
            Some(rounds) => Times::of(rounds),
            None => Times::Unknown,
        };
        for node in head {
            self.evaluate(node);
        }
        self.repeated(times, |session| session.evaluate(body))
    }

    /// The number of rounds of `for ($i = 0; $i -lt 3; $i++)`.
    fn rounds(&mut self, head: &[Node]) -> Option<usize> {
        let [
            Node::Assign { value, .. },
            Node::Binary(_, comparisons),
            Node::Unary(step, _),
        ] = head
        else {
            return None;
        };
        let [(operator, limit)] = comparisons.as_slice() else {
            return None;
        };
        let count = self.number(limit)?.checked_sub(self.number(value)?)?;
        match (operator.as_str(), step.as_str()) {
            ("-lt", "++") => Some(count),
            ("-le", "++") => count.checked_add(1),
            _ => None,
        }
    }

    fn number(&mut self, node: &Node) -> Option<usize> {
        match node {
            Node::Text(_) | Node::Variable(_) => joined(&self.evaluate(node)).parse().ok(),
            _ => None,
        }
    }

    /// Runs a function or a script block. A recursive call adds nothing new.
    pub fn invoke(
        &mut self,
        block: &Arc<Block>,
        arguments: &[Argument],
        input: &[Value],
    ) -> Values {
        if self
            .active_blocks
            .iter()
            .any(|active| Arc::ptr_eq(active, block))
        {
            return one(UNKNOWN);
        }
        let names: Vec<&str> = block
            .parameters
            .iter()
            .map(|(name, _)| name.as_str())
            .collect();
        if !self.shell.spend(names.len() * (1 + arguments.len())) {
            return Vec::new();
        }
        let signature = Signature {
            positional: &names.join(" "),
            valued: "",
            switches: "",
        };
        let bound = signature.bind(arguments);
        self.active_blocks.push(block.clone());
        let mut locals = vec![("args", bound.unbound.clone()), ("input", input.to_vec())];
        if !input.is_empty() {
            locals.push(("_", input.to_vec()));
        }
        for (name, default) in &block.parameters {
            let mut values = bound.values(name);
            if !bound.is_given(name) {
                values = self.evaluate(default);
            }
            // It may be filled from the pipeline.
            if values.is_empty() {
                values = one(UNKNOWN);
            }
            locals.push((name, values));
        }

        let mut shadowed = Vec::new();
        for (name, values) in locals {
            shadowed.push((name, self.variables.insert(name.into(), values)));
        }
        let output = self.evaluate(&block.body);
        for (name, outer) in shadowed.into_iter().rev() {
            match outer {
                Some(outer) => self.variables.insert(name.into(), outer),
                None => self.variables.remove(name),
            };
        }
        self.active_blocks.pop();
        output
    }

    /// Runs the script blocks among `values`, once for each of `items`.
    pub fn run_blocks(&mut self, values: &[Value], items: &[Value]) -> Values {
        let mut output = Vec::new();
        for value in values {
            match value {
                Value::Block(block) if items.is_empty() => {
                    output.extend(self.invoke(block, &[], &[]))
                }
                Value::Block(block) => {
                    output.extend(
                        self.for_each("_", items, |session| session.invoke(block, &[], &[])),
                    );
                }
                _ => {}
            }
        }
        output
    }
}
