//! Expands words into values: tildes, parameters, substitutions, field splitting and braces.
//! Globs are only marked here; they are looked up when a program acts on the paths.

use super::state::Shell;
use crate::analysis::shell::limit::{MAX_DEPTH, MAX_RANGE, STEPS_PER_COMMAND};
use crate::analysis::shell::syntax::{Part, Word};
use crate::analysis::shell::value::{NAME, Stream, UNKNOWN, globbing, is_identifier};

// Marks that live only while one word is expanded. They come from the same range as those in `value`.
const SPLIT: char = '\u{FDD8}';
/// Keeps an empty field alive, as quotes do.
const KEEP: char = '\u{FDD9}';
const OPEN: char = '\u{FDDA}';
const COMMA: char = '\u{FDDB}';
const CLOSE: char = '\u{FDDC}';

/// Builtins whose `name=value` arguments are expanded as assignments are, without splitting.
const DECLARATIONS: [&str; 5] = ["export", "local", "declare", "typeset", "readonly"];

impl Shell<'_> {
    pub(super) fn fields(&mut self, words: &[Word]) -> Vec<String> {
        self.command_fields(words, &Stream::EMPTY)
    }

    pub(super) fn command_fields(&mut self, words: &[Word], input: &Stream) -> Vec<String> {
        let mut fields: Vec<String> = Vec::with_capacity(words.len());
        for word in words {
            if let Some(program) = fields.first()
                && DECLARATIONS.contains(&program.as_str())
                && let Some(Part::Bare(text)) = word.first()
                && text.contains('=')
            {
                fields.push(self.text(word, input));
                continue;
            }
            for field in self.expand(word, true, input).split(SPLIT) {
                if !field.is_empty() {
                    self.braces(field.replace(KEEP, ""), 0, &mut fields);
                }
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
            if let Part::Bare(bare) = part {
                let mut rest = bare.as_str();
                if index == 0 {
                    rest = self.tilde(bare, word.len() == 1, &mut text);
                }
                if splits {
                    text.push_str(&mark_patterns(rest));
                } else {
                    text.push_str(rest);
                }
                continue;
            }
            let is_quoted = !matches!(
                part,
                Part::Parameter { quoted: false, .. } | Part::Substitution { quoted: false, .. }
            );
            for (index, value) in self.values(part, input).iter().enumerate() {
                if !self.spend(value.len() + 1) {
                    return String::new();
                }
                if index > 0 {
                    text.push(if splits { SPLIT } else { ' ' });
                }
                if !splits {
                    text.push_str(value);
                } else if is_quoted {
                    text.push(KEEP);
                    text.push_str(value);
                } else {
                    text.extend(globbing(value).chars().map(mark_space));
                }
            }
        }
        text
    }

    /// What one part of a word stands for: several values for an array, and otherwise one.
    fn values(&mut self, part: &Part, input: &Stream) -> Vec<String> {
        match part {
            Part::Bare(text) | Part::Quoted(text) => vec![text.clone()],
            Part::Parameter {
                name,
                operator,
                operand,
                ..
            } => self.parameter(name, operator, operand),
            Part::Substitution { command, .. } => {
                let (output, traces) = self.captured(|shell| shell.run_in_subshell(command, input));
                self.flow.words.extend(traces);
                vec![output.text().trim_end_matches('\n').into()]
            }
            Part::Process(command) => {
                let (output, traces) = self.captured(|shell| shell.run_in_subshell(command, input));
                let path = format!("/dev/fd/{}", 63 + self.contents.len());
                self.flow.words.extend_from_slice(&traces);
                self.flow.hold(&path, traces);
                self.store(&path, output, false);
                vec![path]
            }
            Part::Number(inner) => {
                let outer_words = self.flow.words.len();
                self.text(inner, input);
                self.flow.words.truncate(outer_words);
                vec![NAME.into()]
            }
        }
    }

    /// Appends the expansion of a leading `~`, or of the one in `name=~/path`, and returns what is left of `bare`.
    fn tilde<'t>(&mut self, bare: &'t str, is_whole_word: bool, text: &mut String) -> &'t str {
        let start = match bare.split_once("=~") {
            Some((name, _)) if is_identifier(name) => name.len() + 1,
            _ => 0,
        };
        let Some(after) = bare[start..].strip_prefix('~') else {
            return bare;
        };
        let end = match after.find('/') {
            Some(slash) => slash,
            None if is_whole_word => after.len(),
            None => return bare,
        };
        let variable = match &after[..end] {
            "" => "HOME",
            "+" => "PWD",
            "-" => "OLDPWD",
            user if self.world.variable("USER").as_deref() == Some(user) => "HOME",
            _ => "",
        };
        text.push_str(&bare[..start]);
        text.push_str(&self.variable(variable));
        &after[end..]
    }

    fn braces(&mut self, field: String, depth: usize, fields: &mut Vec<String>) {
        if !field.contains([OPEN, COMMA, CLOSE]) {
            fields.push(field);
            return;
        }
        if !self.spend(field.len() + STEPS_PER_COMMAND) {
            return;
        }
        let (open, close) = match innermost_braces(&field) {
            Some(braces) if depth < MAX_DEPTH => braces,
            _ => {
                fields.push(field.chars().map(unmark_brace).collect());
                return;
            }
        };
        let before = &field[..open];
        let inner = &field[open + OPEN.len_utf8()..close];
        let after = &field[close + CLOSE.len_utf8()..];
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

fn innermost_braces(field: &str) -> Option<(usize, usize)> {
    let close = field.find(CLOSE)?;
    let open = field[..close].rfind(OPEN)?;
    Some((open, close))
}

/// Unquoted text with its globs and braces switched on.
fn mark_patterns(bare: &str) -> String {
    globbing(&without_groups(bare))
        .chars()
        .map(mark_brace)
        .collect()
}

/// Rewrites the brackets in a pattern as a plain glob that matches no less. `@(a|b)` becomes `{a,b}`. The other
/// extended globs, such as `!(a)`, and zsh's qualifiers, as in `*(.)`, become a star.
fn without_groups(bare: &str) -> String {
    let mut plain = String::with_capacity(bare.len());
    let mut rest = bare;
    while let Some((before, opened)) = rest.split_once('(')
        && let Some((group, after)) = opened.split_once(')')
        && let Some(start) = before.strip_suffix(['@', '!', '*', '?', '+'])
    {
        plain.push_str(start);
        if !before.ends_with('@') {
            plain.push('*');
        } else if group.contains('|') {
            plain.push_str(&format!("{{{}}}", group.replace('|', ",")));
        } else {
            plain.push_str(group);
        }
        rest = after;
    }
    plain + rest
}

fn mark_space(c: char) -> char {
    if c.is_ascii_whitespace() { SPLIT } else { c }
}

fn mark_brace(c: char) -> char {
    match c {
        '{' => OPEN,
        ',' => COMMA,
        '}' => CLOSE,
        _ => c,
    }
}

fn unmark_brace(c: char) -> char {
    match c {
        OPEN => '{',
        COMMA => ',',
        CLOSE => '}',
        _ => c,
    }
}

fn range(inner: &str) -> Option<Vec<String>> {
    let (first, last) = inner.split_once("..")?;
    let width = if first.starts_with('0') {
        first.len().min(MAX_DEPTH)
    } else {
        0
    };
    let first: i64 = first.parse().ok()?;
    let last: i64 = last.parse().ok()?;
    if first.abs_diff(last) > MAX_RANGE {
        return Some(vec![format!("{NAME}{UNKNOWN}")]);
    }
    Some(
        (first.min(last)..=first.max(last))
            .map(|number| format!("{number:0width$}"))
            .collect(),
    )
}
