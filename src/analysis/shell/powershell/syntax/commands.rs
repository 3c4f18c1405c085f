//! Pipelines, assignments, and commands with their arguments and redirections.

use super::expressions::Comma;
use super::scanner::{Parsed, Scanner, is_name, is_word_end};
use super::tree::{Node, Redirect};

const ASSIGNMENTS: [&str; 7] = ["=", "+=", "-=", "*=", "/=", "%=", "??="];

impl Scanner<'_> {
    /// Pipelines joined by `&&` and `||`.
    pub(super) fn chain(&mut self) -> Parsed<Node> {
        let first = self.pipeline()?;
        let mut rest = Vec::new();
        loop {
            self.skip_blanks();
            if self.eat("&&") {
                rest.push(Node::OnSuccess(Box::new(self.pipeline()?)));
            } else if self.eat("||") {
                rest.push(self.pipeline()?.optional());
            } else if rest.is_empty() {
                return Ok(first);
            } else {
                rest.insert(0, first);
                return Ok(Node::List(rest));
            }
        }
    }

    fn pipeline(&mut self) -> Parsed<Node> {
        self.skip_lines();
        let first = if self.starts_expression() {
            let expression = self.expression(Comma::Joins)?;
            for operator in ASSIGNMENTS {
                if self.eat(operator) {
                    return Ok(Node::Assign {
                        target: Box::new(expression),
                        operator,
                        value: Box::new(self.nested(Self::statement)?),
                    });
                }
            }
            let mut redirects = Vec::new();
            while !self.is_at_end() {
                if !self.redirect(&mut redirects)? {
                    return Err(self.unexpected());
                }
            }
            redirected(expression, redirects)
        } else {
            self.command()?
        };
        let mut rest = Vec::new();
        while !self.rest.starts_with("||") && self.eat_after_lines("|") {
            self.skip_lines();
            rest.push(self.command()?);
        }
        if rest.is_empty() {
            return Ok(first);
        }
        rest.insert(0, first);
        Ok(Node::Pipeline(rest))
    }

    fn command(&mut self) -> Parsed<Node> {
        let is_dotted = match self.rest.strip_prefix('.') {
            Some(after) => after.starts_with([' ', '\t', '$', '"', '\'', '(', '{']),
            None => false,
        };
        if is_dotted || self.rest.starts_with('&') {
            self.advance();
            self.skip_blanks();
        }
        let mut words = vec![self.item()?];
        let mut redirects = Vec::new();
        while !self.is_at_end() {
            if self.rest.starts_with('<') {
                return Err(self.unexpected());
            } else if self.eat("--%") {
                for word in self
                    .take_while(|c| c != '\n' && c != '|')
                    .split_whitespace()
                {
                    words.push(Node::Text(word.trim_matches('"').into()));
                }
            } else if let Some(parameter) = self.parameter()? {
                words.push(parameter);
            } else if let Some(name) = self.splat() {
                words.push(Node::Splat(name));
            } else if !self.redirect(&mut redirects)? {
                words.push(self.argument()?);
            }
        }
        Ok(redirected(Node::Command(words), redirects))
    }

    /// Takes a redirection, if one starts here.
    fn redirect(&mut self, redirects: &mut Vec<Redirect>) -> Parsed<bool> {
        let is_output = self.rest.starts_with(['>', '1', '*']);
        let unnumbered = self.rest.strip_prefix(['1', '2', '3', '4', '5', '6', '*']);
        let Some(after) = unnumbered.unwrap_or(self.rest).strip_prefix('>') else {
            return Ok(false);
        };
        self.rest = after;
        if self.eat("&1") || self.eat("&2") {
            return Ok(true);
        }
        let appends = self.eat(">");
        self.skip_blanks();
        redirects.push(Redirect {
            target: self.item()?,
            is_output,
            appends,
        });
        Ok(true)
    }

    fn parameter(&mut self) -> Parsed<Option<Node>> {
        let before = self.rest;
        if self.eat("-") && self.rest.starts_with(char::is_alphabetic) {
            let name = self.take_while(|c| is_name(c) || c == '-').to_owned();
            if self.eat(":") && !self.is_at_end() {
                let value = Box::new(self.argument()?);
                return Ok(Some(Node::Parameter(name, Some(value))));
            }
            if is_word_end(self.rest) && !self.rest.starts_with(',') {
                return Ok(Some(Node::Parameter(name, None)));
            }
        }
        self.go_back(before);
        Ok(None)
    }

    /// One item, or several with commas between.
    fn argument(&mut self) -> Parsed<Node> {
        let first = self.item()?;
        self.skip_blanks();
        if !self.rest.starts_with(',') {
            return Ok(first);
        }
        let mut items = vec![first];
        while self.eat(",") {
            self.skip_lines();
            items.push(self.item()?);
            self.skip_blanks();
        }
        Ok(Node::List(items))
    }

    /// A quote or a bracket that starts an item also ends it: `"a"b` is two arguments.
    pub(super) fn item(&mut self) -> Parsed<Node> {
        let openings = ["(", "$(", "@(", "@{", "{", "\"", "'", "@\"", "@'"];
        if openings.iter().any(|start| self.rest.starts_with(start)) {
            let value = self.primary()?;
            return self.access(value);
        }
        let before = self.rest;
        if let Some(name) = self.variable()?
            && (is_word_end(self.rest) || self.rest.starts_with('[') || self.starts_member())
        {
            return self.access(Node::Variable(name));
        }
        self.go_back(before);
        self.word()
    }
}

fn redirected(node: Node, redirects: Vec<Redirect>) -> Node {
    if redirects.is_empty() {
        return node;
    }
    Node::Redirected(Box::new(node), redirects)
}
