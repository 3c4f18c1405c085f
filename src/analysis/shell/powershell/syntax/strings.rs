//! Strings, unquoted words and the variables inside them.

use super::scanner::{Parsed, Scanner, ends_word, is_name, missing};
use super::tree::Node;

/// Prefixes that say where a variable lives. All scopes are taken for one.
const SCOPES: [&str; 6] = ["global", "local", "private", "script", "using", "variable"];

impl Scanner<'_> {
    /// A string of any of the four kinds, if one starts here.
    pub(super) fn string(&mut self) -> Parsed<Option<Node>> {
        let node = if self.eat("@'") {
            Node::Text(self.here_text()?)
        } else if self.eat("@\"") {
            self.here_string()?
        } else if self.eat("'") {
            Node::Text(self.single_quoted()?)
        } else if self.eat("\"") {
            self.double_quoted()?
        } else {
            return Ok(None);
        };
        Ok(Some(node))
    }

    fn single_quoted(&mut self) -> Parsed<String> {
        let mut text = String::new();
        loop {
            text.push_str(self.take_while(|c| c != '\''));
            if self.eat("''") {
                text.push('\'');
            } else if self.eat("'") {
                return Ok(text);
            } else {
                return Err(missing("a closing '"));
            }
        }
    }

    fn double_quoted(&mut self) -> Parsed<Node> {
        let mut parts = Vec::new();
        loop {
            if self.eat("\"\"") {
                push(&mut parts, '"');
            } else if self.eat("\"") {
                return Ok(Node::Quoted(parts));
            } else if self.rest.is_empty() {
                return Err(missing("a closing \""));
            } else {
                self.part(&mut parts)?;
            }
        }
    }

    fn here_text(&mut self) -> Parsed<String> {
        self.take_while(|c| c == ' ' || c == '\t');
        let Some((text, rest)) = self.rest.split_once("\n'@") else {
            return Err(missing("'@ at the start of a line"));
        };
        self.rest = rest;
        Ok(text.strip_prefix('\n').unwrap_or(text).into())
    }

    fn here_string(&mut self) -> Parsed<Node> {
        self.take_while(|c| c == ' ' || c == '\t');
        if !self.rest.starts_with("\n\"@") {
            self.eat("\n");
        }
        let mut parts = Vec::new();
        while !self.eat("\n\"@") {
            if self.rest.is_empty() {
                return Err(missing("\"@ at the start of a line"));
            }
            self.part(&mut parts)?;
        }
        Ok(Node::Quoted(parts))
    }

    /// An unquoted argument, which may hold quotes and variables.
    pub(super) fn word(&mut self) -> Parsed<Node> {
        let mut parts = Vec::new();
        while let Some(c) = self.peek()
            && !ends_word(c)
            && !self.rest.starts_with("`\n")
        {
            if self.eat("'") {
                parts.push(Node::Text(self.single_quoted()?));
            } else if self.eat("\"") {
                parts.push(self.double_quoted()?);
            } else {
                self.part(&mut parts)?;
            }
        }
        if parts.is_empty() {
            return Err(self.unexpected());
        }
        Ok(Node::Word(parts))
    }

    /// Adds one expansion, escape or character.
    fn part(&mut self, parts: &mut Vec<Node>) -> Parsed<()> {
        if self.eat("$(") {
            parts.push(self.statements_until(")")?);
        } else if let Some(name) = self.variable()? {
            parts.push(Node::Variable(name));
        } else if self.eat("`") {
            let escaped = match self.advance() {
                Some('n') => '\n',
                Some('r') => '\r',
                Some('t') => '\t',
                Some(c) => c,
                None => '`',
            };
            push(parts, escaped);
        } else if let Some(c) = self.advance() {
            push(parts, c);
        }
        Ok(())
    }

    /// The name of the variable that starts here, if one does. That of an environment variable starts with `env:`.
    pub(super) fn variable(&mut self) -> Parsed<Option<String>> {
        let start = self.rest;
        let name = if self.eat("${") {
            let name = self.take_while(|c| c != '}');
            self.expect("}")?;
            name
        } else if self.eat("$?") || self.eat("$$") || self.eat("$^") {
            &start[1..2]
        } else if self.eat("$") {
            self.take_while(is_name);
            if let Some(after) = self.rest.strip_prefix(':')
                && after.starts_with(is_name)
            {
                self.advance();
                self.take_while(is_name);
            }
            &start[1..start.len() - self.rest.len()]
        } else {
            ""
        };
        if name.is_empty() {
            self.rest = start;
            return Ok(None);
        }
        let name = name.to_lowercase();
        match name.split_once(':') {
            Some((scope, name)) if SCOPES.contains(&scope) => Ok(Some(name.into())),
            _ => Ok(Some(name)),
        }
    }
}

fn push(parts: &mut Vec<Node>, c: char) {
    match parts.last_mut() {
        Some(Node::Text(text)) => text.push(c),
        _ => parts.push(Node::Text(c.into())),
    }
}
