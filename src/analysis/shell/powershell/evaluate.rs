//! Works out the values of the tree's nodes, and records effects on the way.

use super::session::Session;
use super::syntax::{self, Node, Redirect};
use super::value::{Value, Values, derived, joined, many, one, texts, to_stream};
use crate::analysis::shell::effect::Act;
use crate::analysis::shell::interpret::MAX_OPEN_NODES;
use crate::analysis::shell::limit::{MAX_RANGE, STEPS_PER_COMMAND, Unreadable};
use crate::analysis::shell::value::{NAME, UNKNOWN, is_open};
use crate::analysis::shell::windows;

impl Session<'_, '_> {
    pub fn run_text(&mut self, script: &str, input: &[Value]) -> Values {
        match syntax::parse(script, &mut self.shell.steps) {
            Ok(block) => self.invoke(&block, &[], input),
            Err(cause) => self.give_up(&cause),
        }
    }

    fn give_up(&mut self, cause: &Unreadable) -> Values {
        self.is_read_only = false;
        self.shell.give_up(cause);
        Vec::new()
    }

    pub fn evaluate(&mut self, node: &Node) -> Values {
        self.evaluate_with(node, &[])
    }

    /// `input` is what is piped in.
    fn evaluate_with(&mut self, node: &Node, input: &[Value]) -> Values {
        if !self.shell.spend(STEPS_PER_COMMAND) {
            return Vec::new();
        }
        if self.shell.open_nodes >= MAX_OPEN_NODES {
            return self.give_up(&Unreadable::TooDeep);
        }
        self.shell.open_nodes += 1;
        let passed_before = self.shell.passed_checks.clone();
        let values = self.visit(node, input);
        if !succeeds_only_with_its_last_command(node) {
            self.shell.passed_checks = passed_before;
        }
        self.shell.open_nodes -= 1;
        self.counted(values)
    }

    /// `values`, unless they use up the steps.
    pub fn counted(&mut self, values: Values) -> Values {
        if !self.shell.spend(values.iter().map(Value::size).sum()) {
            return Vec::new();
        }
        values
    }

    fn visit(&mut self, node: &Node, input: &[Value]) -> Values {
        match node {
            Node::Text(text) => one(text.as_str()),
            Node::Type(name) => one(format!("[{name}]")),
            Node::Variable(name) | Node::Splat(name) => {
                let traces = self.shell.held(&format!("${name}"));
                self.shell.flow.output.extend(traces);
                self.variable(name)
            }
            Node::Parameter(name, _) => one(format!("-{name}")),
            Node::Block(block) => vec![Value::Block(block.clone())],
            Node::Quoted(parts) | Node::Word(parts) => self.concatenate(parts),
            Node::List(nodes) => self.list(nodes),
            Node::Table(entries) => self.table(entries),
            Node::Access(target, steps) => self.access(target, steps),
            Node::Unary(operator, operand) => self.unary(operator, operand),
            Node::Binary(first, rest) => self.binary(first, rest),
            Node::Assign {
                target,
                operator,
                value,
            } => self.assign(target, operator, value),
            Node::Command(words) => self.command(words, input),
            Node::Redirected(node, redirects) => self.redirected(node, redirects, input),
            Node::Pipeline(stages) => self.pipeline(stages),
            Node::OnSuccess(node) => {
                self.shell.scope.unchecked_cd = None;
                self.evaluate(node)
            }
            Node::Quiet(node) => {
                self.captured(|session| session.evaluate(node));
                Vec::new()
            }
            Node::OneOf(arms) => self.one_of(arms),
            Node::ForEach {
                variable,
                items,
                body,
            } => {
                let items = self.evaluate(items);
                self.for_each(variable, &items, |session| session.evaluate(body))
            }
            Node::Loop { head, body } => self.repeat(head, body),
            Node::Function(name, block) => {
                self.functions.insert(name.clone(), block.clone());
                Vec::new()
            }
        }
    }

    fn concatenate(&mut self, parts: &[Node]) -> Values {
        let mut text = String::new();
        for part in parts {
            text.push_str(&joined(&self.evaluate(part)));
        }
        one(text)
    }

    fn list(&mut self, nodes: &[Node]) -> Values {
        let mut values = Vec::new();
        let passed_before = self.shell.passed_checks.clone();
        for node in nodes {
            if !matches!(node, Node::OnSuccess(_)) {
                self.shell.git.forget_commit();
                self.shell.passed_checks.clone_from(&passed_before);
            }
            values.extend(self.evaluate(node));
        }
        values
    }

    fn pipeline(&mut self, stages: &[Node]) -> Values {
        let mut piped = Vec::new();
        let passed_before = self.shell.passed_checks.clone();
        let mut traces = Vec::new();
        for stage in stages {
            self.shell.passed_checks.clone_from(&passed_before);
            let outer_input = self.shell.flow.input.clone();
            if let Some(name) = stage.command_name()
                && self.uses_without_showing(name)
            {
                self.shell.flow.input = std::mem::take(&mut traces);
            }
            let (output, printed) = self.captured(|session| session.evaluate_with(stage, &piped));
            self.shell.flow.input = outer_input;
            piped = output;
            traces.extend(printed);
        }
        self.shell.flow.output.extend(traces);
        piped
    }

    fn table(&mut self, entries: &[(Node, Node)]) -> Values {
        let mut table = Vec::new();
        for (key, value) in entries {
            let key = joined(&self.evaluate(key)).to_lowercase();
            let values = self.evaluate(value);
            // A block in a table is a calculated property, which whoever gets the table runs.
            self.run_blocks(&values, &one(UNKNOWN));
            table.push((key, texts(&values)));
        }
        vec![Value::Table(table)]
    }

    fn unary(&mut self, operator: &str, operand: &Node) -> Values {
        let values = self.evaluate(operand);
        match (operator, operand) {
            ("++" | "--", Node::Variable(name)) => {
                self.set_variable(name, one(NAME));
                Vec::new()
            }
            ("-join", _) => one(texts(&values).concat()),
            ("-", _) => one(format!("-{}", joined(&values))),
            _ => derived(&values),
        }
    }

    fn binary(&mut self, first: &Node, rest: &[(String, Node)]) -> Values {
        let mut left = self.evaluate(first);
        let is_array = matches!(first, Node::List(items) if items.len() != 1);
        for (operator, right) in rest {
            let right = self.evaluate(right);
            if operator == "-replace" {
                self.run_blocks(&right, &one(UNKNOWN));
            }
            left = if is_array && operator == "+" {
                [left, right].concat()
            } else {
                self.operate(left, operator, right)
            };
            left = self.counted(left);
        }
        left
    }

    fn operate(&mut self, left: Values, operator: &str, right: Values) -> Values {
        let numbers = (joined(&left).parse::<i64>(), joined(&right).parse::<i64>());
        match (operator, numbers) {
            ("..", (Ok(first), Ok(last))) if first.abs_diff(last) <= MAX_RANGE => {
                many((first.min(last)..=first.max(last)).map(|number| number.to_string()))
            }
            ("+", (Ok(first), Ok(second))) => one(first.saturating_add(second).to_string()),
            ("+", _) if left.len() == 1 => one(joined(&left) + &joined(&right)),
            ("+", _) => [left, right].concat(),
            ("-" | "*" | "/" | "%", _) => one(NAME),
            ("-as", _) => left,
            ("??", _) if left.is_empty() => right,
            ("??", _) => left,
            ("-join", _) if self.shell.spend(left.len() * joined(&right).len()) => {
                one(texts(&left).join(&joined(&right)))
            }
            ("-f", _) => self.format(joined(&left), &right),
            _ => derived(&[left, right].concat()),
        }
    }

    fn format(&mut self, mut text: String, arguments: &[Value]) -> Values {
        for (index, argument) in arguments.iter().enumerate() {
            if !self
                .shell
                .spend(text.len() * (1 + argument.text().len() / 3))
            {
                return Vec::new();
            }
            text = text.replace(&format!("{{{index}}}"), argument.text());
        }
        one(text)
    }

    fn assign(&mut self, target: &Node, operator: &str, value: &Node) -> Values {
        let (mut values, mut traces) = self.captured(|session| session.evaluate(value));
        if let Node::Variable(name) = target {
            let holder = format!("${name}");
            if operator != "=" {
                traces.extend(self.shell.held(&holder));
            }
            self.shell.flow.hold(&holder, traces);
        } else {
            self.shell.flow.output.extend(traces);
        }
        match target {
            Node::Variable(name) => {
                let before = self.variable(name);
                let before = self.counted(before);
                // A list of one looks like a string here, so only the rest of a path is taken to extend a string.
                let extends_text =
                    name.starts_with("env:") || joined(&values).starts_with(['/', '\\']);
                values = match operator {
                    "=" => values,
                    "+=" if !extends_text => [before, values].concat(),
                    _ => self.operate(before, operator.trim_end_matches('='), values),
                };
                self.set_variable(name, values);
            }
            Node::List(targets) => {
                for (index, target) in targets.iter().enumerate() {
                    if let Node::Variable(name) = target {
                        let value = values.get(index).cloned();
                        self.set_variable(name, vec![value.unwrap_or(Value::Text(UNKNOWN.into()))]);
                    }
                }
            }
            // Setting a property of a file changes the file.
            _ => {
                self.is_read_only = false;
                self.evaluate(target);
            }
        }
        Vec::new()
    }

    fn redirected(&mut self, node: &Node, redirects: &[Redirect], input: &[Value]) -> Values {
        let mut values = self.evaluate_with(node, input);
        for redirect in redirects {
            let target = joined(&self.evaluate(&redirect.target));
            let path = self.path(&target);
            if !path.is_empty() && path != windows::NULL {
                self.is_read_only = false;
                self.shell.touch(Act::Write, &path);
            }
            if redirect.is_output {
                let output = to_stream(&std::mem::take(&mut values));
                if !path.is_empty() && !path.starts_with(is_open) {
                    self.shell.store(&path, output, redirect.appends);
                }
            }
        }
        values
    }
}

fn succeeds_only_with_its_last_command(node: &Node) -> bool {
    match node {
        Node::Command(_) | Node::Redirected(..) | Node::OnSuccess(_) | Node::List(_) => true,
        Node::Pipeline(stages) => stages.len() == 1,
        _ => false,
    }
}
