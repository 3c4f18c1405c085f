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
    for at in scanner.blanks {
        text.to_mut().replace_range(at..=at, " ");
    }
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
    /// Bytes that rable must see as spaces: line breaks inside `[[ … ]]`, zsh's glob qualifiers, and the
    /// mark that makes a redirection overwrite in zsh, as in `>!` and `>>|`.
    blanks: Vec<usize>,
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
        let mut starts_command = true;
        let mut is_in_test = false;
        loop {
            match self.rest() {
                [] => return Ok(()),
                [b' ' | b'\t', ..] => self.at += 1,
                [b'\\', b'\n', ..] => self.at += 2,
                [b'\n', ..] if is_in_test => self.blank(0),
                [b'#', ..] => self.at += self.line().len(),
                [b'<', b'<', b'<', ..] => self.at += 3,
                [b'<', b'<', ..] => documents.push(self.delimiter()?),
                [b'<' | b'>', b'(', ..] => self.substitution()?,
                [b'>', b'>' | b'&', b'!' | b'|', ..] => self.blank(2),
                [b'>', b'!', ..] => self.blank(1),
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
                        for delimiter in documents.drain(..) {
                            self.document(&delimiter);
                        }
                    }
                }
                _ => {
                    let word = self.word()?;
                    self.blank_qualifier(word);
                    is_in_test = if is_in_test {
                        word != b"]]"
                    } else {
                        starts_command && word == b"[["
                    };
                    if word == b"!" {
                        self.negations = deeper(self.negations)?;
                    }
                    if starts_command || word == b"{" {
                        starts_command = blocks.keyword(word, self.depth)?;
                    }
                }
            }
        }
    }

    /// Steps over the byte at `offset`, and notes that it is to become a space.
    fn blank(&mut self, offset: usize) {
        self.blanks.push(self.at + offset);
        self.at += offset + 1;
    }

    /// Drops the zsh qualifier after a glob, as in `*.py(.N)`, if it only narrows the matches.
    fn blank_qualifier(&mut self, word: &[u8]) {
        let [b'(', rest @ ..] = self.rest() else {
            return;
        };
        let length = rest
            .iter()
            .take_while(|byte| b"./@NmoOL+-0123456789".contains(byte))
            .count();
        // After one of these, the bracket is part of an extended glob.
        let is_extended = matches!(word, [.., b'*' | b'?' | b'+' | b'@' | b'!']);
        if word.contains(&b'*') && !is_extended && length > 0 && rest.get(length) == Some(&b')') {
            for _ in 0..length + "()".len() {
                self.blank(0);
            }
        }
    }

    fn line(&self) -> &'a [u8] {
        let rest = self.rest();
        &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())]
    }

    fn word(&mut self) -> Result<&'a [u8], Unreadable> {
        let start = self.at;
        let marks_before = self.marks;
        while let Some(byte) = self.rest().first()
            && !b" \t\n;&|()<>".contains(byte)
        {
            self.piece(false)?;
        }
        let comparisons = (self.marks - marks_before).saturating_mul(self.at - start);
        self.work = self.work.saturating_add(comparisons / 16);
        Ok(self.text.get(start..self.at).unwrap_or_default())
    }

    fn delimiter(&mut self) -> Result<Vec<u8>, Unreadable> {
        self.at += "<<".len();
        if self.rest().starts_with(b"-") {
            self.at += 1;
        }
        while let [b' ' | b'\t', ..] = self.rest() {
            self.at += 1;
        }
        let mut delimiter = self.word()?.to_vec();
        delimiter.retain(|byte| !b"'\"\\".contains(byte));
        Ok(delimiter)
    }

    fn document(&mut self, delimiter: &[u8]) {
        while !self.rest().is_empty() {
            let line = self.line();
            self.at += line.len() + 1;
            let tabs = line.iter().take_while(|&&byte| byte == b'\t').count();
            let Some(after) = line[tabs..].strip_prefix(delimiter) else {
                continue;
            };
            // `EOF)` closes both the document and the substitution around it.
            if self.depth > 0 && after.trim_ascii_start().starts_with(b")") {
                self.at -= after.len() + 1;
                return;
            }
            if after.trim_ascii().is_empty() {
                return;
            }
        }
    }

    /// Steps over one byte, or over all of the construct that it opens.
    fn piece(&mut self, quoted: bool) -> Result<(), Unreadable> {
        if matches!(self.rest(), [b'$' | b'`', ..]) || !quoted && self.rest().starts_with(b"{") {
            self.marks += 1;
        }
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
                    if closer == b')' && b"+-*!~?=".contains(&byte) {
                        self.operators += 1;
                    }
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
