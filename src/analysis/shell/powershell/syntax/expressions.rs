//! Operators, members and literals.

use super::scanner::{Parsed, Scanner, is_name, is_word_end, missing};
use super::tree::{Node, Step};
use crate::analysis::shell::arguments::is_listed;

/// Binary operators, loosest first. A comparison may also have `i` or `c` after its dash.
const PRECEDENCE: [&str; 8] = [
    "-and -or -xor",
    "-band -bor -bxor",
    "-eq -ne -ge -gt -le -lt -like -notlike -match -notmatch -contains -notcontains -in -notin -is -isnot -as \
        -replace -split -join -shl -shr",
    "??",
    "+ -",
    "* / %",
    "-f",
    "..",
];

const UNARY: &str = "-not -bnot -split -join ! + - ++ --";

/// Whether a comma builds an array, or separates a method's arguments.
#[derive(Clone, Copy, PartialEq)]
pub enum Comma {
    Joins,
    Separates,
}

impl Scanner<'_> {
    /// Whether a pipeline that starts here starts with an expression, and not with a command.
    pub(super) fn starts_expression(&mut self) -> bool {
        let before = self.rest;
        if self.number().is_some() {
            self.go_back(before);
            return true;
        }
        self.rest
            .starts_with(['$', '(', '"', '\'', '[', '{', '!', '@', ',', '+', '-'])
    }

    pub(super) fn expression(&mut self, comma: Comma) -> Parsed<Node> {
        let condition = self.binary(0, comma)?;
        self.skip_blanks();
        if self.rest.starts_with("??") || !self.eat("?") {
            return Ok(condition);
        }
        let if_true = self.nested(|scanner| scanner.expression(comma))?;
        self.expect(":")?;
        let if_false = self.nested(|scanner| scanner.expression(comma))?;
        let choice = Node::OneOf(vec![if_true, if_false]);
        Ok(Node::List(vec![condition.quiet(), choice]))
    }

    fn binary(&mut self, level: usize, comma: Comma) -> Parsed<Node> {
        let Some(operators) = PRECEDENCE.get(level) else {
            return self.array(comma);
        };
        let first = self.binary(level + 1, comma)?;
        let mut rest = Vec::new();
        while let Some(operator) = self.operator(operators) {
            rest.push((operator, self.binary(level + 1, comma)?));
        }
        if rest.is_empty() {
            return Ok(first);
        }
        Ok(Node::Binary(Box::new(first), rest))
    }

    /// Takes the next operator if it is one of `operators`.
    fn operator(&mut self, operators: &str) -> Option<String> {
        self.skip_blanks();
        let before = self.rest;
        let is_named = self.eat("-") && !self.take_while(|c| c.is_ascii_alphabetic()).is_empty();
        if !is_named {
            self.rest = before;
            let is_double = ["??", "..", "++", "--"]
                .iter()
                .any(|pair| before.starts_with(pair));
            self.advance();
            if is_double {
                self.advance();
            }
        }
        let mut operator = before[..before.len() - self.rest.len()].to_lowercase();
        if !is_listed(operators, &operator)
            && (operator.starts_with("-i") || operator.starts_with("-c"))
        {
            operator.remove(1);
        }
        let is_assignment = self.rest.starts_with('=');
        let is_redirect = operator == "*" && self.rest.starts_with('>');
        if is_assignment || is_redirect || !is_listed(operators, &operator) {
            self.go_back(before);
            return None;
        }
        Some(operator)
    }

    fn array(&mut self, comma: Comma) -> Parsed<Node> {
        let first = self.unary()?;
        self.skip_blanks();
        if comma == Comma::Separates || !self.rest.starts_with(',') {
            return Ok(first);
        }
        let mut items = vec![first];
        while self.eat(",") {
            items.push(self.unary()?);
            self.skip_blanks();
        }
        Ok(Node::List(items))
    }

    pub(super) fn unary(&mut self) -> Parsed<Node> {
        self.skip_lines();
        if self.eat(",") {
            return self.nested(Self::unary);
        }
        if let Some(operator) = self.operator(UNARY) {
            return Ok(Node::Unary(operator, Box::new(self.nested(Self::unary)?)));
        }
        let value = self.primary()?;
        if matches!(value, Node::Type(_)) {
            self.skip_blanks();
            // A cast changes nothing that matters here.
            if self
                .rest
                .starts_with(|c: char| c.is_ascii_digit() || "$(\"'[{@!".contains(c))
            {
                return self.nested(Self::unary);
            }
        }
        let value = self.access(value)?;
        for operator in ["++", "--"] {
            if self.eat(operator) {
                return Ok(Node::Unary(operator.into(), Box::new(value)));
            }
        }
        Ok(value)
    }

    pub(super) fn primary(&mut self) -> Parsed<Node> {
        if self.eat("$(") || self.eat("@(") || self.eat("(") {
            self.statements_until(")")
        } else if self.eat("@{") {
            self.nested(Self::table)
        } else if self.rest.starts_with('{') {
            Ok(Node::Block(self.block(Vec::new())?))
        } else if self.rest.starts_with('[') {
            Ok(Node::Type(self.type_name()?))
        } else if let Some(string) = self.string()? {
            Ok(string)
        } else if let Some(name) = self.variable()? {
            Ok(Node::Variable(name))
        } else if let Some(number) = self.number() {
            Ok(Node::Text(number))
        } else {
            Err(self.unexpected())
        }
    }

    /// A number such as `1`, `.5`, `0xff` or `10MB`. `7z` is a command.
    fn number(&mut self) -> Option<String> {
        let before = self.rest;
        let is_hex = self.eat("0x");
        self.take_while(|c| c.is_ascii_digit() || is_hex && c.is_ascii_hexdigit());
        if let Some(fraction) = self.rest.strip_prefix(['.', 'e'])
            && fraction.starts_with(|c: char| c.is_ascii_digit())
        {
            self.advance();
            self.take_while(|c| c.is_ascii_digit());
        }
        let digits = &before[..before.len() - self.rest.len()];
        if digits.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            let suffix = self.take_while(is_name).to_lowercase();
            if suffix.is_empty() || is_listed("kb mb gb tb pb l d u ul", &suffix) {
                return Some(format!("{digits}{suffix}"));
            }
        }
        self.go_back(before);
        None
    }

    /// A type or an attribute, without its brackets and its `System.`.
    pub(super) fn type_name(&mut self) -> Parsed<String> {
        let start = self.rest;
        let mut depth = 0usize;
        loop {
            if self.string()?.is_some() {
                continue;
            }
            match self.advance() {
                Some('[') => depth += 1,
                Some(']') if depth <= 1 => break,
                Some(']') => depth -= 1,
                Some(_) => {}
                None => return Err(missing("]")),
            }
        }
        let name = start[1..start.len() - self.rest.len() - 1].to_lowercase();
        Ok(name.trim().trim_start_matches("system.").into())
    }

    fn table(&mut self) -> Parsed<Node> {
        let mut entries = Vec::new();
        loop {
            self.skip_separators();
            if self.eat("}") {
                return Ok(Node::Table(entries));
            }
            let key = match self.take_while(|c| is_name(c) || c == '-') {
                "" => self.unary()?,
                name => Node::Text(name.into()),
            };
            self.expect("=")?;
            entries.push((key, self.statement()?));
        }
    }

    /// The members and indexes that follow `target` with no blank between.
    pub(super) fn access(&mut self, target: Node) -> Parsed<Node> {
        let mut steps = Vec::new();
        loop {
            if self.eat("[") || self.eat("?[") {
                let index = self.nested(|scanner| scanner.expression(Comma::Joins))?;
                self.expect("]")?;
                steps.push(Step::Index(index));
            } else if self.starts_member() {
                self.take_while(|c| ".:?".contains(c));
                steps.push(self.nested(Self::member)?);
            } else if steps.is_empty() {
                return Ok(target);
            } else {
                return Ok(Node::Access(Box::new(target), steps));
            }
        }
    }

    pub(super) fn starts_member(&self) -> bool {
        for operator in [".", "::", "?."] {
            if let Some(after) = self.rest.strip_prefix(operator) {
                return after.starts_with(|c| is_name(c) || "$(\"'\n".contains(c));
            }
        }
        false
    }

    fn member(&mut self) -> Parsed<Step> {
        self.skip_lines();
        let name = match self.take_while(is_name) {
            "" => self.primary()?,
            name => Node::Text(name.to_lowercase()),
        };
        if self.rest.starts_with('{') {
            return Ok(Step::Method(name, vec![self.primary()?]));
        }
        if !self.eat("(") {
            return Ok(Step::Property(name));
        }
        let mut arguments = Vec::new();
        while !self.eat_after_lines(")") {
            if !arguments.is_empty() {
                self.expect(",")?;
            }
            arguments.push(self.expression(Comma::Separates)?);
        }
        Ok(Step::Method(name, arguments))
    }

    /// The name in `@name`, if that is all of an argument.
    pub(super) fn splat(&mut self) -> Option<String> {
        let before = self.rest;
        if self.eat("@") {
            let name = self.take_while(is_name);
            if !name.is_empty() && is_word_end(self.rest) {
                return Some(name.to_lowercase());
            }
        }
        self.go_back(before);
        None
    }
}
