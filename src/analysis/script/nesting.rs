//! Bounds how deep the parser will recurse, before it runs: a stack overflow cannot be caught.
//!
//! One pass over the tokens adds up the open brackets and the operators and keywords still waiting for their end.
//! It may overestimate, never underestimate: where it cannot tell a division from a pattern, all that follows counts.

use super::{Lines, Unreadable};

const MAX_BRACKETS: usize = 200;
pub const MAX_LEVELS: usize = 5000;
const LEVELS_PER_BRACKET: usize = 3;
/// The parser may read the inside of each `(` twice, first as parameters. This bounds bytes times open parentheses.
const MAX_REREADING: usize = 16 << 20;

/// What the previous token says about the next.
#[derive(Clone, Copy, PartialEq)]
enum After {
    /// A `/` divides.
    Operand,
    /// A `/` starts a pattern.
    Operator,
    /// A word is a property's name.
    Dot,
    /// `if`, `while` and the like: a `(` opens the statement's head.
    Control,
    /// The head of a statement, or `else`: a `{` opens a block.
    Head,
    Semicolon,
    Block,
    /// A `}` that may end a declaration or an expression.
    Brace,
    Unsure,
}

/// The inside of one bracket.
#[derive(Clone, Copy)]
struct Group {
    opener: u8,
    closes_to: After,
    /// The levels outside this statement.
    base: usize,
    /// The levels that a comma leaves open: those of the statements around the expression.
    floor: usize,
    levels: usize,
    seen_comma: bool,
    seen_do: bool,
}

impl Group {
    fn new(opener: u8, closes_to: After, base: usize) -> Self {
        Self {
            opener,
            closes_to,
            base,
            floor: base,
            levels: base,
            seen_comma: false,
            seen_do: false,
        }
    }
}

struct Scanner<'s> {
    text: &'s [u8],
    at: usize,
    after: After,
    on_new_line: bool,
    group: Group,
    outer: Vec<Group>,
    parentheses: usize,
}

/// The most levels that are open at any point of `source`.
pub fn measure(source: &str, lines: &Lines) -> Result<usize, Unreadable> {
    let mut scanner = Scanner {
        text: source.as_bytes(),
        at: 0,
        after: After::Semicolon,
        on_new_line: false,
        group: Group::new(0, After::Unsure, 0),
        outer: Vec::new(),
        parentheses: 0,
    };
    if source.starts_with("#!") {
        scanner.skip_line();
    }
    let mut deepest = 0;
    let mut rereading = 0;
    while scanner.at < source.len() {
        let start = scanner.at;
        scanner.advance();
        deepest = deepest.max(scanner.group.levels);
        rereading += (scanner.at - start) * scanner.parentheses;
        if deepest > MAX_LEVELS || scanner.outer.len() > MAX_BRACKETS {
            return Err(Unreadable::TooDeep {
                line: lines.at(start as u32),
            });
        }
        if rereading > MAX_REREADING {
            return Err(Unreadable::TooComplex);
        }
    }
    Ok(deepest)
}

impl Scanner<'_> {
    fn rest(&self) -> &[u8] {
        self.text.get(self.at..).unwrap_or_default()
    }

    fn advance(&mut self) {
        match *self.rest() {
            [byte @ (b' ' | b'\t'..=b'\r'), ..] => {
                self.on_new_line |= matches!(byte, b'\n' | b'\r');
                self.at += 1;
            }
            [b'/', b'/', ..] => self.skip_line(),
            [b'/', b'*', ref comment @ ..] => {
                let length = memchr::memmem::find(comment, b"*/").unwrap_or(comment.len());
                self.on_new_line |= comment[..length]
                    .iter()
                    .any(|byte| matches!(byte, b'\n' | b'\r' | 0xe2));
                self.at += length + 4;
            }
            [byte, ..] => {
                self.after = if is_word(byte) {
                    self.word()
                } else {
                    self.punctuation(byte)
                };
                self.on_new_line = false;
            }
            [] => {}
        }
    }

    fn skip_line(&mut self) {
        while !matches!(
            self.rest(),
            [] | [b'\n' | b'\r', ..] | [0xe2, 0x80, 0xa8 | 0xa9, ..]
        ) {
            self.at += 1;
        }
    }

    fn end_statement(&mut self) {
        self.group = Group::new(self.group.opener, self.group.closes_to, self.group.base);
    }

    fn word(&mut self) -> After {
        let start = self.at;
        self.at += self
            .rest()
            .iter()
            .take_while(|&&byte| is_word(byte))
            .count();
        let word = &self.text[start..self.at];
        if !word.is_ascii() || word.contains(&b'\\') {
            // Unusual spaces and escapes can hide keywords.
            self.group.levels += word.len();
            self.group.floor = self.group.levels;
            self.group.seen_do = true;
            return After::Unsure;
        }
        if self.after == After::Dot {
            return After::Operand;
        }
        let continues = matches!(
            word,
            b"else" | b"catch" | b"finally" | b"in" | b"instanceof" | b"of" | b"extends"
        ) || (word == b"while" && self.group.seen_do);
        let ended = matches!(self.after, After::Semicolon | After::Block | After::Brace)
            || (self.after == After::Operand && self.on_new_line);
        if ended && !continues {
            self.end_statement();
        }
        let after = match word {
            b"if" | b"for" | b"while" | b"with" | b"switch" | b"catch" => After::Control,
            b"await" if self.after == After::Control => After::Control,
            b"else" | b"do" | b"try" | b"finally" => After::Head,
            b"return" | b"throw" | b"case" | b"new" | b"typeof" | b"void" | b"delete" | b"in"
            | b"instanceof" | b"class" | b"extends" | b"function" | b"default" | b"const"
            | b"var" => After::Operator,
            b"await" | b"yield" | b"of" | b"let" | b"async" => After::Unsure,
            _ => return After::Operand,
        };
        self.group.levels += 1;
        if matches!(after, After::Control | After::Head) {
            self.group.floor = self.group.levels;
            self.group.seen_do |= word == b"do";
        }
        after
    }

    fn punctuation(&mut self, byte: u8) -> After {
        if self.after == After::Semicolon || (self.after == After::Block && byte != b';') {
            self.end_statement();
        }
        self.at += 1;
        if !matches!(byte, b')' | b']' | b'}' | b'\'' | b'"' | b';') {
            self.group.levels += 1;
        }
        match (byte, self.after) {
            (b'\'' | b'"', _) => self.skip_string(byte),
            (b'`', _) => self.skip_template(),
            (b'(', After::Control) => self.open(byte, After::Head),
            (b'(', After::Unsure) => self.open(byte, After::Unsure),
            (b'(' | b'[', _) => self.open(byte, After::Operand),
            (b'{', After::Head | After::Control) => self.open(byte, After::Block),
            (b'{', _) => self.open(byte, After::Brace),
            (b')' | b']' | b'}', _) => self.close(),
            (b';', _) => After::Semicolon,
            (b',', _) => {
                self.group.levels = self.group.floor;
                self.group.seen_comma = true;
                After::Operator
            }
            (b':', _) if !self.group.seen_comma => {
                // It may end a label, which stays open past a comma.
                self.group.floor = self.group.levels;
                After::Operator
            }
            (b'.', _) if self.rest().starts_with(b"..") => {
                self.at += 2;
                After::Operator
            }
            // `1.` is a whole number, and a keyword may follow it.
            (b'.', _) if self.follows_number() => After::Unsure,
            (b'.' | b'#', _) => After::Dot,
            (b'+' | b'-', after) if self.rest().first() == Some(&byte) => {
                self.at += 1;
                if after == After::Operand && !self.on_new_line {
                    After::Operand
                } else {
                    After::Unsure
                }
            }
            (b'/', After::Operand) if !self.on_new_line => After::Operator,
            (b'/', After::Operator | After::Head | After::Semicolon | After::Block) => {
                self.skip_pattern()
            }
            (b'/', _) => self.count_the_rest(),
            _ => After::Operator,
        }
    }

    fn follows_number(&self) -> bool {
        let word = self.text[..self.at - 1]
            .iter()
            .rev()
            .take_while(|&&byte| is_word(byte));
        word.last().is_some_and(u8::is_ascii_digit)
    }

    fn open(&mut self, opener: u8, closes_to: After) -> After {
        if opener == b'(' {
            self.parentheses += 1;
        }
        self.outer.push(self.group);
        let base = self.group.levels + LEVELS_PER_BRACKET - 1;
        self.group = Group::new(opener, closes_to, base);
        After::Operator
    }

    fn close(&mut self) -> After {
        let Some(outer) = self.outer.pop() else {
            return After::Unsure;
        };
        let closed = std::mem::replace(&mut self.group, outer);
        if closed.opener == b'(' {
            self.parentheses -= 1;
        }
        if closed.opener == b'`' {
            self.skip_template()
        } else {
            closed.closes_to
        }
    }

    /// The next byte that no backslash escapes.
    fn next_unescaped(&mut self) -> Option<u8> {
        while self.rest().first() == Some(&b'\\') {
            self.at += 2;
        }
        let byte = *self.rest().first()?;
        self.at += 1;
        Some(byte)
    }

    fn skip_string(&mut self, quote: u8) -> After {
        while let Some(byte) = self.next_unescaped() {
            if byte == quote {
                break;
            }
        }
        After::Operand
    }

    fn skip_template(&mut self) -> After {
        while let Some(byte) = self.next_unescaped() {
            if byte == b'`' {
                break;
            }
            if byte == b'$' && self.rest().starts_with(b"{") {
                self.at += 1;
                return self.open(b'`', After::Operand);
            }
        }
        After::Operand
    }

    fn skip_pattern(&mut self) -> After {
        let mut in_class = false;
        while let Some(byte) = self.next_unescaped() {
            match byte {
                b'/' if !in_class => break,
                b'[' => in_class = true,
                b']' => in_class = false,
                _ => {}
            }
        }
        After::Operand
    }

    /// Takes everything that is left for code in which nothing closes.
    fn count_the_rest(&mut self) -> After {
        while let Some(&byte) = self.rest().first()
            && self.outer.len() <= MAX_BRACKETS
        {
            let starts_token =
                !is_word(byte) || !is_word(self.text[self.at - 1]) || !byte.is_ascii();
            if starts_token && !byte.is_ascii_whitespace() {
                self.group.levels += 1;
            }
            self.at += 1;
            if matches!(byte, b'(' | b'[' | b'{') {
                self.open(byte, After::Unsure);
            }
        }
        After::Unsure
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'\\' | 0x80..)
}
