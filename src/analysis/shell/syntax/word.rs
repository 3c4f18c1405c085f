//! Reads one word into its quoted, unquoted and expanded parts. rable delimits words but keeps their quotes, and leaves
//! here-documents, `${x:-…}` and backticks as text, so all of them are read here in one way.

use super::extent::end_of;
use super::{Assigned, Assignment, Command, Parser, Part, Word};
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
        let enclosed = |opener: usize| {
            let end = end_of(text, 0)?;
            Ok((text.get(opener..end - 1).unwrap_or_default(), end))
        };
        let (part, length) = match text.as_bytes() {
            [b'\\', b'\n', ..] => return Ok(Some(2)),
            [b'\\', ..] => {
                let escapes = |&c: &char| {
                    !quoted || "$`\\".contains(c) || c == '"' && quoting == Quoting::Double
                };
                let Some(escaped) = text[1..].chars().next().filter(escapes) else {
                    return Ok(None);
                };
                (Part::Quoted(escaped.into()), 1 + escaped.len_utf8())
            }
            [b'\'', ..] => enclosed(1).map(|(inner, end)| (Part::Quoted(inner.into()), end))?,
            [b'$', b'\'', ..] if !quoted => {
                enclosed(2).map(|(inner, end)| (Part::Quoted(unescape(inner)), end))?
            }
            [b'$', b'"', ..] if !quoted => return Ok(Some(1)),
            [b'"', ..] => {
                let (inner, end) = enclosed(1)?;
                if inner.is_empty() {
                    parts.push(Part::Quoted(String::new()));
                }
                parts.extend(self.word(inner, Quoting::Double)?);
                return Ok(Some(end));
            }
            [b'$', b'(', b'(', ..] => {
                let (inner, end) = enclosed(2)?;
                (
                    Part::Number(self.nested(|parser| parser.word(inner, Quoting::Document))?),
                    end,
                )
            }
            [b'$', b'(', ..] => {
                let (inner, end) = enclosed(2)?;
                (
                    Part::Substitution {
                        command: self.substituted(inner)?,
                        quoted,
                    },
                    end,
                )
            }
            [b'`', ..] => {
                let (inner, end) = enclosed(1)?;
                let inner = inner
                    .replace("\\`", "`")
                    .replace("\\$", "$")
                    .replace("\\\\", "\\");
                (
                    Part::Substitution {
                        command: self.substituted(&inner)?,
                        quoted,
                    },
                    end,
                )
            }
            [b'<' | b'>', b'(', ..] => {
                let (inner, end) = enclosed(2)?;
                (Part::Process(self.substituted(inner)?), end)
            }
            [b'$', b'{', ..] => {
                let (inner, end) = enclosed(2)?;
                (self.nested(|parser| parser.braced(inner, quoted))?, end)
            }
            [b'$', next, ..] => {
                let length = if next.is_ascii_digit() {
                    1
                } else {
                    name_length(&text[1..])
                };
                if length == 0 {
                    return Ok(None);
                }
                (
                    Part::Parameter {
                        name: text[1..=length].into(),
                        operator: "",
                        operand: Word::new(),
                        quoted,
                    },
                    1 + length,
                )
            }
            _ => return Ok(None),
        };
        parts.push(part);
        Ok(Some(length))
    }

    /// A shell parses backticks, and substitutions in a here-document, only when it gets to them, and carries on if it
    /// cannot. Prose in backticks is therefore no reason to give up on the command around it.
    fn substituted(&mut self, text: &str) -> Result<Command, Unreadable> {
        match self.nested(|parser| parser.script(text)) {
            Err(Unreadable::Syntax(_)) => Ok(Command::Sequence(Vec::new())),
            parsed => parsed,
        }
    }

    fn braced(&mut self, inner: &str, quoted: bool) -> Result<Part, Unreadable> {
        if let Some(counted) = inner.strip_prefix('#') {
            return Ok(Part::Number(self.word(counted, Quoting::Document)?));
        }
        let mut length = name_length(inner);
        if inner[length..].starts_with('[') {
            length = inner.find(']').map_or(length, |bracket| bracket + 1);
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

    /// Reads `name=value`, `name+=value` or `name=(a b)`.
    pub(super) fn assignment(&mut self, text: &str) -> Result<Assignment, Unreadable> {
        let (target, value) = text.split_once('=').unwrap_or((text, ""));
        let name = target.trim_end_matches('+');
        let value = match value
            .strip_prefix('(')
            .and_then(|value| value.strip_suffix(')'))
        {
            Some(elements) => {
                match self
                    .nested(|parser| parser.script(&format!(": {}", elements.replace('\n', " "))))?
                {
                    Command::Simple { words, .. } => {
                        Assigned::Array(words.into_iter().skip(1).collect())
                    }
                    _ => Assigned::Array(Vec::new()),
                }
            }
            None => Assigned::Scalar(self.word(value, Quoting::None)?),
        };
        Ok(Assignment {
            name: name.into(),
            appends: name.len() < target.len(),
            value,
        })
    }
}

/// Whether a word is an array assignment, which `declare` and its kin also accept as an argument.
pub fn assigns_array(text: &str) -> bool {
    text.split_once("=(")
        .is_some_and(|(name, _)| is_identifier(name))
}

fn name_length(text: &str) -> usize {
    match text
        .bytes()
        .take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
        .count()
    {
        0 => usize::from(text.starts_with(['@', '*', '#', '?', '$', '!', '-'])),
        length => length,
    }
}
