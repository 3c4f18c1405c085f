//! The position in the text. There is no separate lexer, because what a token is depends on where it stands.

use crate::analysis::shell::limit::{Steps, Unreadable, deeper};

pub type Parsed<T> = Result<T, Unreadable>;

pub struct Scanner<'a> {
    pub rest: &'a str,
    pub steps: &'a mut Steps,
    depth: usize,
}

pub fn is_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether `c` ends an unquoted argument.
pub fn ends_word(c: char) -> bool {
    c.is_whitespace() || ";|&(){},".contains(c)
}

/// Whether an unquoted argument would end at the start of `text`.
pub fn is_word_end(text: &str) -> bool {
    text.is_empty() || text.starts_with(ends_word)
}

impl<'a> Scanner<'a> {
    pub fn new(rest: &'a str, steps: &'a mut Steps) -> Self {
        Self {
            rest,
            steps,
            depth: 0,
        }
    }

    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.depth = deeper(self.depth)?;
        let result = read(self);
        self.depth -= 1;
        result
    }

    pub fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    pub fn advance(&mut self) -> Option<char> {
        let c = self.peek()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(text) else {
            return false;
        };
        self.rest = rest;
        true
    }

    /// Takes `text` if it comes next, on this line or a later one.
    pub fn eat_after_lines(&mut self, text: &str) -> bool {
        let before = self.rest;
        self.skip_lines();
        let is_found = self.eat(text);
        if !is_found {
            self.go_back(before);
        }
        is_found
    }

    /// What is read twice counts twice, so that no text takes quadratic time.
    pub fn go_back(&mut self, to: &'a str) {
        // The next statement reports a spent budget.
        let _ = self.steps.spend(to.len() - self.rest.len());
        self.rest = to;
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat_after_lines(text) {
            return Ok(());
        }
        Err(missing(text))
    }

    pub fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        let end = self.rest.find(|c| !keep(c)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(end);
        self.rest = rest;
        taken
    }

    /// Takes the next word if it is one of `keywords`, in any letter case.
    pub fn keyword(&mut self, keywords: &[&'static str]) -> Option<&'static str> {
        let before = self.rest;
        self.skip_lines();
        let word = self.take_while(|c| c.is_ascii_alphabetic());
        if is_word_end(self.rest) || self.rest.starts_with(['$', '[', '"', '\'']) {
            for keyword in keywords {
                if word.eq_ignore_ascii_case(keyword) {
                    return Some(keyword);
                }
            }
        }
        self.go_back(before);
        None
    }

    /// Skips blanks, comments and continued lines.
    pub fn skip_blanks(&mut self) {
        loop {
            self.take_while(|c| c != '\n' && c.is_whitespace());
            if self.eat("<#") {
                self.rest = match self.rest.split_once("#>") {
                    Some((_, after)) => after,
                    None => "",
                };
            } else if self.eat("#") {
                self.take_while(|c| c != '\n');
            } else if !self.eat("`\n") {
                return;
            }
        }
    }

    pub fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.eat("\n") {
            self.skip_blanks();
        }
    }

    /// Skips what stands between statements.
    pub fn skip_separators(&mut self) {
        self.skip_lines();
        while self.eat(";") {
            self.skip_lines();
        }
    }

    /// Whether a command or a statement ends here, after any blanks.
    pub fn is_at_end(&mut self) -> bool {
        self.skip_blanks();
        self.rest.is_empty() || self.rest.starts_with(['\n', ';', '|', '&', ')', '}'])
    }

    pub fn unexpected(&self) -> Unreadable {
        match self.peek() {
            Some(c) => Unreadable::Syntax(format!("PowerShell does not expect {c:?} there")),
            None => Unreadable::Syntax("PowerShell expects more at the end".into()),
        }
    }
}

pub fn missing(text: &str) -> Unreadable {
    Unreadable::Syntax(format!("PowerShell expects {text}"))
}
