//! Finds where a quote or a substitution ends, in one pass and without building anything.
//!
//! rable has no bound of its own on recursion in words, and its time grows with the cube of nested substitutions, so
//! every text is measured here before rable sees it. The word reader uses the same pass on what rable leaves as text.

use std::borrow::Cow;

use crate::analysis::shell::limit::{Steps, Unreadable, deeper};

/// `text` as rable can take it, unless rable would nest too deeply or work too long on it.
pub fn prepared<'a>(text: &'a str, steps: &mut Steps) -> Result<Cow<'a, str>, Unreadable> {
    let mut scanner = Scanner::new(text, 0);
    scanner.commands(false)?;
    steps.spend(text.len().saturating_add(scanner.work))?;
    let mut text = Cow::Borrowed(text);
    scanner
        .breaks_in_tests
        .into_iter()
        .for_each(|at| text.to_mut().replace_range(at..=at, " "));
    Ok(text)
}

/// The offset just past the quote, substitution or `${…}` that opens at `start`, or past the text if it never closes.
pub fn end_of(text: &str, start: usize) -> Result<usize, Unreadable> {
    let mut scanner = Scanner::new(text, start);
    match text.as_bytes()[start..] {
        [b'<' | b'>', b'(', ..] => scanner.substitution()?,
        _ => scanner.piece(false)?,
    }
    Ok(scanner.at.min(text.len()))
}

/// In one arithmetic expression.
const MAX_OPERATORS: usize = 256;

#[derive(Default)]
struct Scanner<'a> {
    text: &'a [u8],
    at: usize,
    depth: usize,
    /// An estimate of the steps that rable takes beyond reading each byte once.
    work: usize,
    /// Expansions and braces seen so far. rable compares those of one word pairwise.
    marks: usize,
    /// The `!` words of the current line, and the operators of the current arithmetic. rable recurses for each.
    negations: usize,
    operators: usize,
    /// Line breaks inside `[[ … ]]`, which bash allows and rable does not.
    breaks_in_tests: Vec<usize>,
}

/// The compound commands that are open at one level of brackets.
#[derive(Default)]
struct Blocks {
    all: usize,
    /// Inside a `case`, a `)` ends a pattern and closes nothing.
    cases: usize,
}

impl Blocks {
    /// Takes in the first word of a command, and says whether another command starts right after it.
    fn keyword(&mut self, word: &[u8], depth: usize) -> Result<bool, Unreadable> {
        match word {
            b"if" | b"while" | b"until" | b"for" | b"select" | b"case" | b"{" => {
                deeper(depth + self.all)?;
                self.all += 1;
                self.cases += usize::from(word == b"case");
                Ok(!matches!(word, b"for" | b"select" | b"case"))
            }
            b"fi" | b"done" | b"esac" | b"}" => {
                self.all = self.all.saturating_sub(1);
                self.cases = self.cases.saturating_sub((word == b"esac").into());
                Ok(true)
            }
            _ => Ok(matches!(
                word,
                b"then" | b"elif" | b"else" | b"do" | b"!" | b"time" | b"coproc"
            )),
        }
    }
}

impl<'a> Scanner<'a> {
    fn new(text: &'a str, at: usize) -> Self {
        Self {
            text: text.as_bytes(),
            at,
            ..Self::default()
        }
    }

    fn rest(&self) -> &'a [u8] {
        self.text.get(self.at..).unwrap_or_default()
    }

    fn nested(
        &mut self,
        opener: usize,
        scan: impl FnOnce(&mut Self) -> Result<(), Unreadable>,
    ) -> Result<(), Unreadable> {
        self.at += opener;
        self.depth = deeper(self.depth)?;
        scan(self)?;
        self.depth -= 1;
        Ok(())
    }

    fn substitution(&mut self) -> Result<(), Unreadable> {
        let start = self.at;
        self.nested(2, |scanner| scanner.commands(true))?;
        self.work = self
            .work
            .saturating_add((self.at - start).saturating_mul((self.depth + 1).pow(2)));
        Ok(())
    }

    fn arithmetic(&mut self, opener: usize) -> Result<(), Unreadable> {
        let outer = self.operators;
        self.nested(opener, |scanner| scanner.until(b')', false))?;
        if std::mem::replace(&mut self.operators, outer) > MAX_OPERATORS {
            Err(Unreadable::TooDeep)
        } else {
            Ok(())
        }
    }

    fn commands(&mut self, in_brackets: bool) -> Result<(), Unreadable> {
        let mut documents = Vec::new();
        let mut blocks = Blocks::default();
        let (mut starts_command, mut is_in_test) = (true, false);
        loop {
            match self.rest() {
                [] => return Ok(()),
                [b' ' | b'\t', ..] => self.at += 1,
                [b'\\', b'\n', ..] => self.at += 2,
                [b'\n', ..] if is_in_test => {
                    self.breaks_in_tests.push(self.at);
                    self.at += 1;
                }
                [b'#', ..] => self.at += self.line().len(),
                [b'<', b'<', b'<', ..] => self.at += 3,
                [b'<', b'<', ..] => documents.push(self.delimiter()?),
                [b'<' | b'>', b'(', ..] => self.substitution()?,
                [b'<' | b'>', ..] => self.at += 1,
                [b'(', b'(', ..] => self.arithmetic(1)?,
                [b'(', ..] => {
                    self.nested(1, |scanner| scanner.commands(true))?;
                    starts_command = true;
                }
                [b')', ..] if in_brackets && blocks.cases == 0 => {
                    self.at += 1;
                    return Ok(());
                }
                [separator @ (b'\n' | b';' | b'&' | b'|' | b')'), ..] => {
                    self.at += 1;
                    starts_command = true;
                    if *separator == b'\n' {
                        self.negations = 0;
                        documents
                            .drain(..)
                            .for_each(|delimiter| self.document(&delimiter));
                    }
                }
                _ => {
                    let word = self.word()?;
                    is_in_test = if is_in_test {
                        word != b"]]"
                    } else {
                        starts_command && word == b"[["
                    };
                    if word == b"!" {
                        self.negations = deeper(self.negations)?;
                    }
                    starts_command =
                        (starts_command || word == b"{") && blocks.keyword(word, self.depth)?;
                }
            }
        }
    }

    fn line(&self) -> &'a [u8] {
        let rest = self.rest();
        &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())]
    }

    fn word(&mut self) -> Result<&'a [u8], Unreadable> {
        let (start, marks) = (self.at, self.marks);
        while self
            .rest()
            .first()
            .is_some_and(|byte| !b" \t\n;&|()<>".contains(byte))
        {
            self.piece(false)?;
        }
        self.work = self
            .work
            .saturating_add((self.marks - marks).saturating_mul(self.at - start) / 16);
        Ok(self.text.get(start..self.at).unwrap_or_default())
    }

    fn delimiter(&mut self) -> Result<Vec<u8>, Unreadable> {
        self.at += if self.rest().starts_with(b"<<-") {
            3
        } else {
            2
        };
        self.at += self
            .rest()
            .iter()
            .take_while(|byte| b" \t".contains(byte))
            .count();
        Ok(self
            .word()?
            .iter()
            .copied()
            .filter(|byte| !b"'\"\\".contains(byte))
            .collect())
    }

    fn document(&mut self, delimiter: &[u8]) {
        while !self.rest().is_empty() {
            let line = self.line();
            let after = line[line.iter().take_while(|&&byte| byte == b'\t').count()..]
                .strip_prefix(delimiter);
            // `EOF)` closes both the document and the substitution around it.
            if let Some(after) =
                after.filter(|after| self.depth > 0 && after.trim_ascii_start().starts_with(b")"))
            {
                self.at += line.len() - after.len();
                return;
            }
            self.at += line.len() + 1;
            if after.is_some_and(|after| after.trim_ascii().is_empty()) {
                return;
            }
        }
    }

    /// Steps over one byte, or over all of the construct that it opens.
    fn piece(&mut self, quoted: bool) -> Result<(), Unreadable> {
        self.marks += usize::from(
            matches!(self.rest(), [b'$' | b'`', ..]) || !quoted && self.rest().starts_with(b"{"),
        );
        match self.rest() {
            [b'\\', ..] | [b'$', b'$', ..] => self.at += 2,
            [b'$', b'(', b'(', ..] => self.arithmetic(2)?,
            [b'$', b'(', ..] => self.substitution()?,
            [b'$', b'{', ..] => self.nested(2, |scanner| scanner.until(b'}', false))?,
            [b'`', ..] => self.backticks()?,
            [b'$', b'\'', ..] if !quoted => {
                self.at += 1;
                self.escaped_run(b'\'');
            }
            [b'\'', rest @ ..] if !quoted => {
                self.at += 2 + memchr::memchr(b'\'', rest).unwrap_or(rest.len())
            }
            [b'"', ..] if !quoted => self.nested(1, |scanner| scanner.until(b'"', true))?,
            _ => self.at += 1,
        }
        Ok(())
    }

    fn until(&mut self, closer: u8, quoted: bool) -> Result<(), Unreadable> {
        while let Some(&byte) = self.rest().first() {
            match byte {
                _ if byte == closer => {
                    self.at += 1;
                    break;
                }
                b'(' if closer == b')' => self.nested(1, |scanner| scanner.until(b')', false))?,
                _ => {
                    self.operators += usize::from(closer == b')' && b"+-*!~?=".contains(&byte));
                    self.piece(quoted)?;
                }
            }
        }
        Ok(())
    }

    fn escaped_run(&mut self, closer: u8) {
        self.at += 1;
        while let Some(&byte) = self.rest().first() {
            self.at += if byte == b'\\' { 2 } else { 1 };
            if byte == closer {
                break;
            }
        }
    }

    fn backticks(&mut self) -> Result<(), Unreadable> {
        let start = self.at + 1;
        self.escaped_run(b'`');
        let body = self.text.get(start..self.at - 1).unwrap_or_default();
        let mut inner = Scanner {
            text: body,
            depth: deeper(self.depth)?,
            ..Self::default()
        };
        inner.commands(false)?;
        self.work = self.work.saturating_add(inner.work);
        Ok(())
    }
}
