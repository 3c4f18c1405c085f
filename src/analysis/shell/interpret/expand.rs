//! Expands words into values: tildes, parameters, substitutions, field splitting and braces.
//! Globs are only marked here; they are looked up when a program acts on the paths.

use super::Shell;
use crate::analysis::shell::limit::MAX_DEPTH;
use crate::analysis::shell::syntax::{Part, Word};
use crate::analysis::shell::value::{NAME, Stream, UNKNOWN, globbing, is_identifier};

// Marks that live only while one word is expanded. They come from the same range as those in `value`.
const SPLIT: char = '\u{FDD8}';
/// Keeps an empty field alive, as quotes do.
const KEEP: char = '\u{FDD9}';
const OPEN: char = '\u{FDDA}';
const COMMA: char = '\u{FDDB}';
const CLOSE: char = '\u{FDDC}';
const BRACES: [(char, &str); 3] = [(OPEN, "{"), (COMMA, ","), (CLOSE, "}")];

/// A longer range, such as `{1..100000}`, becomes a single unknown name.
const MAX_RANGE: u64 = 10_000;

/// Builtins whose `name=value` arguments are expanded as assignments are, without splitting.
const DECLARATIONS: [&str; 5] = ["export", "local", "declare", "typeset", "readonly"];

impl Shell<'_> {
    pub(super) fn fields(&mut self, words: &[Word]) -> Vec<String> {
        self.command_fields(words, &Stream::EMPTY)
    }

    pub(super) fn command_fields(&mut self, words: &[Word], input: &Stream) -> Vec<String> {
        let mut fields: Vec<String> = Vec::with_capacity(words.len());
        for word in words {
            let declares = fields
                .first()
                .is_some_and(|name| DECLARATIONS.contains(&name.as_str()));
            if declares && matches!(word.first(), Some(Part::Bare(text)) if text.contains('=')) {
                fields.push(self.text(word, input));
                continue;
            }
            for field in self
                .expand(word, true, input)
                .split(SPLIT)
                .filter(|field| !field.is_empty())
            {
                self.braces(field.replace(KEEP, ""), 0, &mut fields);
            }
        }
        fields
    }

    /// Expands a word where a shell does no splitting, as in an assignment or a here-document.
    pub(super) fn text(&mut self, word: &Word, input: &Stream) -> String {
        self.expand(word, false, input)
    }

    fn expand(&mut self, word: &Word, splits: bool, input: &Stream) -> String {
        let mut text = String::new();
        for (index, part) in word.iter().enumerate() {
            let (values, quoted) = match part {
                Part::Bare(bare) => {
                    let rest = if index == 0 {
                        self.tilde(bare, word.len() == 1, &mut text)
                    } else {
                        bare
                    };
                    text.push_str(&if splits { live(rest) } else { rest.into() });
                    continue;
                }
                Part::Quoted(quoted) => (vec![quoted.clone()], true),
                Part::Parameter {
                    name,
                    operator,
                    operand,
                    quoted,
                } => (self.parameter(name, operator, operand), *quoted),
                Part::Substitution { command, quoted } => {
                    let output = self.subshell(|shell| shell.run(command, input));
                    (vec![output.text().trim_end_matches('\n').into()], *quoted)
                }
                Part::Process(command) => {
                    let output = self.subshell(|shell| shell.run(command, input));
                    let path = format!("/dev/fd/{}", 63 + self.contents.len());
                    self.store(&path, output, false);
                    (vec![path], true)
                }
                Part::Number(inner) => {
                    self.text(inner, input);
                    (vec![NAME.into()], true)
                }
            };
            for (index, value) in values.iter().enumerate() {
                if !self.spend(value.len() + 1) {
                    return String::new();
                }
                if index > 0 {
                    text.push(if splits { SPLIT } else { ' ' });
                }
                match (splits, quoted) {
                    (false, _) => text.push_str(value),
                    (true, true) => text.extend([KEEP].into_iter().chain(value.chars())),
                    (true, false) => {
                        text.extend(
                            globbing(value)
                                .chars()
                                .map(|c| if c.is_ascii_whitespace() { SPLIT } else { c }),
                        );
                    }
                }
            }
        }
        text
    }

    /// Appends the expansion of a leading `~`, or of the one in `name=~/path`, and returns what is left of `bare`.
    fn tilde<'t>(&mut self, bare: &'t str, is_whole_word: bool, text: &mut String) -> &'t str {
        let start = bare
            .split_once("=~")
            .filter(|(name, _)| is_identifier(name))
            .map_or(0, |(name, _)| name.len() + 1);
        let Some(after) = bare[start..].strip_prefix('~') else {
            return bare;
        };
        let Some(end) = after.find('/').or(is_whole_word.then_some(after.len())) else {
            return bare;
        };
        let variable = match &after[..end] {
            "" => "HOME",
            "+" => "PWD",
            "-" => "OLDPWD",
            user if self
                .world
                .variable("USER")
                .is_some_and(|current| current == user) =>
            {
                "HOME"
            }
            _ => "",
        };
        text.push_str(&bare[..start]);
        text.push_str(
            &self
                .elements(variable)
                .map_or(UNKNOWN.into(), |elements| elements.concat()),
        );
        &after[end..]
    }

    fn braces(&mut self, field: String, depth: usize, fields: &mut Vec<String>) {
        if !field.contains([OPEN, COMMA, CLOSE]) {
            return fields.push(field);
        }
        if !self.spend(field.len() + super::STEPS_PER_COMMAND) {
            return;
        }
        let innermost = field
            .find(CLOSE)
            .and_then(|close| Some((field[..close].rfind(OPEN)?, close)));
        let Some((open, close)) = innermost.filter(|_| depth < MAX_DEPTH) else {
            return fields.push(inert(&field));
        };
        let (before, inner, after) = (
            &field[..open],
            &field[open + OPEN.len_utf8()..close],
            &field[close + CLOSE.len_utf8()..],
        );
        let choices = match range(inner) {
            Some(numbers) => numbers,
            None if inner.contains(COMMA) => inner.split(COMMA).map(String::from).collect(),
            None => vec![format!("{{{inner}}}")],
        };
        for choice in choices {
            if !self.is_spent() {
                self.braces(format!("{before}{choice}{after}"), depth + 1, fields);
            }
        }
    }
}

/// Unquoted text with its globs and braces switched on.
fn live(bare: &str) -> String {
    let mark = |c: char| {
        BRACES
            .iter()
            .find(|(_, plain)| plain.starts_with(c))
            .map_or(c, |pair| pair.0)
    };
    globbing(bare).chars().map(mark).collect()
}

fn inert(field: &str) -> String {
    BRACES
        .iter()
        .fold(field.into(), |text: String, (mark, plain)| {
            text.replace(*mark, plain)
        })
}

fn range(inner: &str) -> Option<Vec<String>> {
    let (first, last) = inner.split_once("..")?;
    let width = if first.starts_with('0') {
        first.len().min(MAX_DEPTH)
    } else {
        0
    };
    let (first, last): (i64, i64) = (first.parse().ok()?, last.parse().ok()?);
    if first.abs_diff(last) > MAX_RANGE {
        return Some(vec![NAME.into()]);
    }
    Some(
        (first.min(last)..=first.max(last))
            .map(|number| format!("{number:0width$}"))
            .collect(),
    )
}
