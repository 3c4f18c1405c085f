//! Scripts, blocks, and the statements that start with a keyword.

use std::sync::Arc;

use super::expressions::Comma;
use super::scanner::{Parsed, Scanner, ends_word, is_name, missing};
use super::tree::{Block, Node};
use crate::analysis::shell::limit::STEPS_PER_COMMAND;

const KEYWORDS: [&str; 16] = [
    "if", "foreach", "for", "while", "do", "switch", "try", "trap", "function", "filter", "class",
    "enum", "return", "throw", "exit", "break",
];

const NAMED_BLOCKS: [&str; 5] = ["begin", "process", "end", "clean", "dynamicparam"];

type Parameters = Vec<(String, Node)>;

impl Scanner<'_> {
    pub fn script(&mut self) -> Parsed<Arc<Block>> {
        let block = self.block_content(Vec::new())?;
        if !self.rest.is_empty() {
            return Err(self.unexpected());
        }
        Ok(block)
    }

    pub(super) fn block(&mut self, parameters: Parameters) -> Parsed<Arc<Block>> {
        self.expect("{")?;
        let block = self.nested(|scanner| scanner.block_content(parameters))?;
        self.expect("}")?;
        Ok(block)
    }

    fn block_content(&mut self, mut parameters: Parameters) -> Parsed<Arc<Block>> {
        let start = self.rest;
        self.skip_attributes()?;
        if self.keyword(&["param"]).is_some() {
            self.expect("(")?;
            parameters = self.parameters()?;
        } else {
            self.go_back(start);
        }
        let body = self.statements()?;
        let source = &start[..start.len() - self.rest.len()];
        self.steps.spend(source.len())?;
        Ok(Arc::new(Block {
            parameters,
            body,
            source: source.into(),
        }))
    }

    fn skip_attributes(&mut self) -> Parsed<()> {
        self.skip_lines();
        while self.rest.starts_with('[') {
            self.type_name()?;
            self.skip_lines();
        }
        Ok(())
    }

    /// What follows the opening bracket of a parameter list.
    fn parameters(&mut self) -> Parsed<Parameters> {
        let mut parameters = Vec::new();
        while !self.eat_after_lines(")") {
            self.skip_attributes()?;
            let Some(name) = self.variable()? else {
                return Err(missing("a parameter"));
            };
            let mut default = Node::NOTHING;
            if self.eat_after_lines("=") {
                default = self.expression(Comma::Separates)?;
            }
            parameters.push((name, default));
            self.eat_after_lines(",");
        }
        Ok(parameters)
    }

    pub(super) fn statements_until(&mut self, closing: &str) -> Parsed<Node> {
        let statements = self.nested(Self::statements)?;
        self.expect(closing)?;
        Ok(statements)
    }

    fn enclosed(&mut self, opening: &str, closing: &str) -> Parsed<Node> {
        self.expect(opening)?;
        self.statements_until(closing)
    }

    fn body(&mut self) -> Parsed<Node> {
        self.enclosed("{", "}")
    }

    fn statements(&mut self) -> Parsed<Node> {
        let mut statements = Vec::new();
        loop {
            self.skip_separators();
            if self.rest.is_empty() || self.rest.starts_with([')', '}']) {
                return Ok(Node::List(statements));
            }
            statements.push(self.statement()?);
            // `&` at the end makes a background job.
            self.eat("&");
        }
    }

    pub(super) fn statement(&mut self) -> Parsed<Node> {
        self.steps.spend(STEPS_PER_COMMAND)?;
        self.skip_lines();
        if self.eat(":") {
            self.take_while(is_name);
        }
        let before = self.rest;
        if self.keyword(&NAMED_BLOCKS).is_some() && self.eat_after_lines("{") {
            return self.statements_until("}");
        }
        self.go_back(before);
        match self.keyword(&KEYWORDS) {
            None => self.chain(),
            Some("if") => self.conditional(),
            Some("foreach") => self.for_each(),
            Some("for" | "while") => {
                let head = self.enclosed("(", ")")?;
                Ok(repetition(head, self.body()?))
            }
            Some("do") => {
                let body = self.body()?;
                self.keyword(&["while", "until"]);
                Ok(repetition(self.enclosed("(", ")")?, body))
            }
            Some("switch") => self.switch(),
            Some("try") => self.attempt(),
            Some("trap") => self.handler(),
            Some("function" | "filter") => self.function(),
            Some("class" | "enum") => self.class(),
            Some("break") => {
                self.skip_blanks();
                self.take_while(is_name);
                Ok(Node::NOTHING)
            }
            Some(_) if self.is_at_end() && !self.rest.starts_with('&') => Ok(Node::NOTHING),
            Some("return" | "throw") => self.chain(),
            Some(_) => Ok(self.chain()?.quiet()),
        }
    }

    fn conditional(&mut self) -> Parsed<Node> {
        let mut steps = Vec::new();
        let mut arms = Vec::new();
        loop {
            steps.push(self.enclosed("(", ")")?.quiet());
            arms.push(self.body()?);
            if self.keyword(&["elseif"]).is_none() {
                break;
            }
        }
        match self.keyword(&["else"]) {
            Some(_) => arms.push(self.body()?),
            None => arms.push(Node::NOTHING),
        }
        steps.push(Node::OneOf(arms));
        Ok(Node::List(steps))
    }

    fn for_each(&mut self) -> Parsed<Node> {
        self.expect("(")?;
        self.skip_lines();
        let Some(variable) = self.variable()? else {
            return Err(missing("a variable after foreach"));
        };
        if self.keyword(&["in"]).is_none() {
            return Err(missing("in"));
        }
        Ok(Node::ForEach {
            variable,
            items: Box::new(self.statements_until(")")?),
            body: Box::new(self.body()?),
        })
    }

    fn switch(&mut self) -> Parsed<Node> {
        while self.eat_after_lines("-") {
            self.take_while(is_name);
        }
        self.skip_lines();
        let items = Box::new(self.item()?);
        self.expect("{")?;
        let mut arms = vec![Node::NOTHING];
        loop {
            self.skip_separators();
            if self.eat("}") {
                break;
            }
            let pattern = self.item()?.quiet();
            arms.push(Node::List(vec![pattern, self.body()?]));
        }
        Ok(Node::ForEach {
            variable: "_".into(),
            items,
            body: Box::new(Node::OneOf(arms)),
        })
    }

    fn attempt(&mut self) -> Parsed<Node> {
        let mut steps = vec![self.body()?];
        while self.keyword(&["catch"]).is_some() {
            steps.push(self.handler()?);
        }
        if self.keyword(&["finally"]).is_some() {
            steps.push(self.body()?);
        }
        Ok(Node::List(steps))
    }

    /// The types of error and the body of a `catch` or a `trap`.
    fn handler(&mut self) -> Parsed<Node> {
        self.skip_attributes()?;
        while self.eat(",") {
            self.skip_attributes()?;
        }
        Ok(self.body()?.optional())
    }

    fn function(&mut self) -> Parsed<Node> {
        self.skip_lines();
        let scoped = self.take_while(|c| !ends_word(c));
        let name = scoped.rsplit(':').next().unwrap_or(scoped).to_lowercase();
        let mut parameters = Vec::new();
        if self.eat_after_lines("(") {
            parameters = self.parameters()?;
        }
        Ok(Node::Function(name, self.block(parameters)?))
    }

    /// Calls of methods are not followed, so each method is taken to run where it is defined.
    fn class(&mut self) -> Parsed<Node> {
        self.take_while(|c| c != '{');
        self.expect("{")?;
        let mut members = Vec::new();
        while !self.eat_after_lines("}") {
            self.skip_lines();
            if self.eat("@{") || self.eat("{") {
                members.push(self.statements_until("}")?);
            } else if self.string()?.is_none() && self.advance().is_none() {
                return Err(missing("}"));
            }
        }
        Ok(Node::List(members).quiet().optional())
    }
}

fn repetition(head: Node, body: Node) -> Node {
    let head = match head {
        Node::List(statements) => statements,
        other => vec![other],
    };
    Node::Loop {
        head,
        body: Box::new(body),
    }
}
