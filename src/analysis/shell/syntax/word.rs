//! Reads one word into its quoted, unquoted and expanded parts. rable delimits words but keeps their quotes, and leaves
//! here-documents, `${x:-…}` and backticks as text, so all of them are read here in one way.

use super::extent::end_of;
use super::parser::Parser;
use super::tree::{Assigned, Assignment, Command, Part, Word};
use crate::analysis::shell::limit::Unreadable;
use crate::analysis::shell::value::{is_identifier, unescape};

/// Longest first, so that `##` is not read as `#`.
const OPERATORS: [&str; 14] = [
    ":-", ":=", ":+", ":?", "##", "%%", "//", "-", "=", "+", "?", "#", "%", "/",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    None,
    Double,
    /// The body of a here-document: like double quotes, but `"` is an ordinary character.
    Document,
}

impl Parser<'_> {
    pub(super) fn word(&mut self, text: &str, quoting: Quoting) -> Result<Word, Unreadable> {
        self.steps.spend(text.len())?;
        let quoted = quoting != Quoting::None;
        let is_special = |c: char| "\\$`".contains(c) || !quoted && "'\"<>".contains(c);
        let literal = |text: &str| {
            if quoted {
                Part::Quoted(text.into())
            } else {
                Part::Bare(text.into())
            }
        };
        let mut parts = Word::new();
        let mut rest = text;
        while !rest.is_empty() {
            let plain = rest.find(is_special).unwrap_or(rest.len());
            let length = if plain > 0 {
                parts.push(literal(&rest[..plain]));
                plain
            } else if let Some(length) = self.construct(rest, quoting, &mut parts)? {
                length
            } else {
                parts.push(literal(&rest[..1]));
                1
            };
            rest = &rest[length..];
        }
        Ok(parts)
    }

    /// Reads the construct that `text` starts with, if it is one, and returns its length.
    fn construct(
        &mut self,
        text: &str,
        quoting: Quoting,
        parts: &mut Word,
    ) -> Result<Option<usize>, Unreadable> {
        let quoted = quoting != Quoting::None;
        let opener = match text.as_bytes() {
            [b'\\', b'\n', ..] => return Ok(Some(2)),
            [b'\\', ..] => return Ok(escape(text, quoting, parts)),
            [b'$', b'"', ..] if !quoted => return Ok(Some(1)),
            [b'$', b'\'', ..] if !quoted => &text[..2],
            [b'\'' | b'"' | b'`', ..] => &text[..1],
            [b'$' | b'<' | b'>', b'(', ..] | [b'$', b'{', ..] => &text[..2],
            [b'$', ..] => return Ok(bare_parameter(text, quoted, parts)),
            _ => return Ok(None),
        };
        let end = end_of(text, 0)?;
        let inner = text.get(opener.len()..end - 1).unwrap_or_default();
        let part = match opener {
            "'" => Part::Quoted(inner.into()),
            "$'" => Part::Quoted(unescape(inner)),
            "\"" if inner.is_empty() => Part::Quoted(String::new()),
            "\"" => {
                parts.extend(self.word(inner, Quoting::Double)?);
                return Ok(Some(end));
            }
            "$(" if text.starts_with("$((") => {
                Part::Number(self.nested(|parser| parser.word(inner, Quoting::Document))?)
            }
            "$(" => Part::Substitution {
                command: self.substituted(inner)?,
                quoted,
            },
            "`" => {
                let inner = inner
                    .replace("\\`", "`")
                    .replace("\\$", "$")
                    .replace("\\\\", "\\");
                Part::Substitution {
                    command: self.substituted(&inner)?,
                    quoted,
                }
            }
            "${" => self.nested(|parser| parser.braced(inner, quoted))?,
            _ => Part::Process(self.substituted(inner)?),
        };
        parts.push(part);
        Ok(Some(end))
    }

    /// A shell parses backticks, and substitutions in a here-document, only when it gets to them, and carries on if it
    /// cannot. Prose in backticks is therefore no reason to give up on the command around it.
    fn substituted(&mut self, text: &str) -> Result<Command, Unreadable> {
        match self.nested(|parser| parser.script(text)) {
            Err(Unreadable::Syntax(_)) => Ok(Command::Unparsed),
            parsed => parsed,
        }
    }

    fn braced(&mut self, inner: &str, quoted: bool) -> Result<Part, Unreadable> {
        if let Some(counted) = inner.strip_prefix('#') {
            return Ok(Part::Number(self.word(counted, Quoting::Document)?));
        }
        let mut length = name_length(inner);
        if inner[length..].starts_with('[')
            && let Some(bracket) = inner.find(']')
        {
            length = bracket + 1;
        }
        let (name, rest) = inner.split_at(length);
        let (operator, operand) = match OPERATORS
            .iter()
            .find(|operator| rest.starts_with(**operator))
        {
            Some(operator) => (*operator, &rest[operator.len()..]),
            None if rest.is_empty() => ("", rest),
            None => ("other", rest),
        };
        Ok(Part::Parameter {
            name: name.into(),
            operator,
            operand: self.word(operand, Quoting::None)?,
            quoted,
        })
    }

    /// The words between an array's brackets.
    fn elements(&mut self, text: &str) -> Result<Vec<Word>, Unreadable> {
        let command = format!(": {}", text.replace('\n', " "));
        match self.nested(|parser| parser.script(&command))? {
            Command::Simple { words, .. } => Ok(words.into_iter().skip(1).collect()),
            _ => Ok(Vec::new()),
        }
    }

    /// Reads `name=value`, `name+=value` or `name=(a b)`.
    pub(super) fn assignment(&mut self, text: &str) -> Result<Assignment, Unreadable> {
        let (target, value) = text.split_once('=').unwrap_or((text, ""));
        let name = target.trim_end_matches('+');
        let value = if let Some(opened) = value.strip_prefix('(')
            && let Some(elements) = opened.strip_suffix(')')
        {
            Assigned::Array(self.elements(elements)?)
        } else {
            Assigned::Scalar(self.word(value, Quoting::None)?)
        };
        Ok(Assignment {
            name: name.into(),
            appends: name.len() < target.len(),
            value,
        })
    }
}

/// Reads a backslash and the character after it, if that is an escape here. Returns its length.
fn escape(text: &str, quoting: Quoting, parts: &mut Word) -> Option<usize> {
    let escaped = text[1..].chars().next()?;
    let is_escape = match quoting {
        Quoting::None => true,
        Quoting::Double => "$`\\\"".contains(escaped),
        Quoting::Document => "$`\\".contains(escaped),
    };
    if !is_escape {
        return None;
    }
    parts.push(Part::Quoted(escaped.into()));
    Some(1 + escaped.len_utf8())
}

/// Reads `$name` or `$1`, if a name follows the `$`. Returns its length.
fn bare_parameter(text: &str, quoted: bool, parts: &mut Word) -> Option<usize> {
    let rest = &text[1..];
    let length = if rest.starts_with(|c: char| c.is_ascii_digit()) {
        1
    } else {
        name_length(rest)
    };
    if length == 0 {
        return None;
    }
    parts.push(Part::Parameter {
        name: rest[..length].into(),
        operator: "",
        operand: Word::new(),
        quoted,
    });
    Some(1 + length)
}

/// Whether a word is an array assignment, which `declare` and its kin also accept as an argument.
pub fn assigns_array(text: &str) -> bool {
    matches!(text.split_once("=("), Some((name, _)) if is_identifier(name))
}

fn name_length(text: &str) -> usize {
    if text.starts_with(['@', '*', '#', '?', '$', '!', '-']) {
        return 1;
    }
    text.bytes()
        .take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
        .count()
}
