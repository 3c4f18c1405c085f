//! Parses a command line of `cmd`. Words keep their `%variables%`.

use crate::analysis::shell::limit::{Unreadable, deeper};

pub enum Statement {
    Simple {
        words: Vec<String>,
        redirects: Vec<Redirect>,
    },
    /// Each has the operator in front of it.
    Group(Vec<(Joint, Statement)>),
    For {
        options: Vec<String>,
        variable: String,
        items: Vec<String>,
        body: Box<Statement>,
    },
}

#[derive(PartialEq, Clone, Copy)]
pub enum Joint {
    Then,
    OnSuccess,
    Pipe,
}

pub struct Redirect {
    pub operator: &'static str,
    pub target: String,
}

pub fn parse(line: &str) -> Result<Statement, Unreadable> {
    let mut parser = Parser {
        rest: line,
        depth: 0,
        brackets: 0,
    };
    parser.group()
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
    /// Outside brackets, `)` is an ordinary character.
    brackets: usize,
}

impl Parser<'_> {
    fn skip_blanks(&mut self) {
        self.rest = self.rest.trim_start_matches([' ', '\t', '\r']);
    }

    fn eat(&mut self, text: &str) -> bool {
        self.skip_blanks();
        let Some(rest) = self.rest.strip_prefix(text) else {
            return false;
        };
        self.rest = rest;
        true
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        if let Some((word, rest)) = self.rest.split_at_checked(keyword.len())
            && word.eq_ignore_ascii_case(keyword)
            && rest.starts_with([' ', '\t', '('])
        {
            self.rest = rest;
            return true;
        }
        false
    }

    fn group(&mut self) -> Result<Statement, Unreadable> {
        let mut statements = vec![(Joint::Then, self.statement()?)];
        loop {
            let joint = if self.eat("&&") {
                Joint::OnSuccess
            } else if self.eat("||") || self.eat("&") || self.eat("\n") || self.eat_keyword("else")
            {
                Joint::Then
            } else if self.eat("|") {
                Joint::Pipe
            } else if self.rest.is_empty() || self.brackets > 0 && self.rest.starts_with(')') {
                return Ok(Statement::Group(statements));
            } else {
                // The redirections of a group in brackets.
                Joint::Pipe
            };
            statements.push((joint, self.statement()?));
        }
    }

    fn statement(&mut self) -> Result<Statement, Unreadable> {
        self.depth = deeper(self.depth)?;
        self.eat("@");
        let statement = if self.eat("(") {
            self.brackets += 1;
            let group = self.group()?;
            self.close()?;
            group
        } else if self.eat_keyword("if") {
            self.skip_condition();
            self.statement()?
        } else if self.eat_keyword("for") {
            self.for_loop()?
        } else {
            self.simple()
        };
        self.depth -= 1;
        Ok(statement)
    }

    fn close(&mut self) -> Result<(), Unreadable> {
        self.brackets -= 1;
        if !self.eat(")") {
            return Err(Unreadable::Syntax("cmd expects )".into()));
        }
        Ok(())
    }

    /// The body is taken to run, whatever the condition is.
    fn skip_condition(&mut self) {
        self.eat_keyword("/i");
        self.eat_keyword("not");
        let first = self.word().unwrap_or_default().to_lowercase();
        if first.contains("==") {
            return;
        }
        let second = self.word().unwrap_or_default();
        let is_unary = matches!(first.as_str(), "exist" | "defined" | "errorlevel");
        if !is_unary && (second == "==" || !second.starts_with("==")) {
            self.word();
        }
    }

    fn for_loop(&mut self) -> Result<Statement, Unreadable> {
        let mut options = Vec::new();
        while !self.eat_keyword("in") {
            match self.word() {
                Some(word) => options.push(word),
                None => return Err(Unreadable::Syntax("cmd expects `in` after `for`".into())),
            }
        }
        let variable = options.pop().unwrap_or_default();
        self.eat("(");
        self.brackets += 1;
        let mut items = Vec::new();
        while let Some(word) = self.word() {
            items.push(word);
        }
        self.close()?;
        self.eat_keyword("do");
        self.depth = deeper(self.depth)?;
        let body = Box::new(self.group()?);
        self.depth -= 1;
        Ok(Statement::For {
            options,
            variable,
            items,
            body,
        })
    }

    fn simple(&mut self) -> Statement {
        let mut words = Vec::new();
        let mut redirects = Vec::new();
        'words: loop {
            for merge in ["2>&1", "1>&2", ">&2"] {
                if self.eat(merge) {
                    continue 'words;
                }
            }
            for operator in ["1>>", "2>>", ">>", "1>", "2>", ">", "<"] {
                if self.eat(operator) {
                    let target = self.word().unwrap_or_default();
                    redirects.push(Redirect { operator, target });
                    continue 'words;
                }
            }
            match self.word() {
                Some(word) => words.push(word),
                None => return Statement::Simple { words, redirects },
            }
        }
    }

    /// The next word without its quotes and carets, unless an operator comes first.
    fn word(&mut self) -> Option<String> {
        self.skip_blanks();
        let start = self.rest.len();
        let mut word = String::new();
        let mut is_quoted = false;
        let mut characters = self.rest.chars();
        while let Some(c) = characters.next() {
            match c {
                '\n' => break,
                '"' => is_quoted = !is_quoted,
                _ if is_quoted => word.push(c),
                '^' => word.extend(characters.next()),
                ' ' | '\t' | '\r' | '&' | '|' | '<' | '>' => break,
                ')' if self.brackets > 0 => break,
                _ => word.push(c),
            }
            self.rest = characters.as_str();
        }
        if self.rest.len() == start {
            return None;
        }
        Some(word)
    }
}
