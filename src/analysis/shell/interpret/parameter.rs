//! The value of `$name` and `${name…}`.

use std::path::Path;

use super::scope::ARGUMENTS;
use super::state::Shell;
use crate::analysis::shell::syntax::{Part, Word};
use crate::analysis::shell::value::{NAME, Stream, UNKNOWN, is_known, matches};

/// Parameters that the shell fills with a number or a single name.
const NAMES: [&str; 11] = [
    "$",
    "!",
    "?",
    "#",
    "RANDOM",
    "PPID",
    "BASHPID",
    "UID",
    "SECONDS",
    "EPOCHSECONDS",
    "USER",
];

impl Shell<'_> {
    /// A variable's elements, or `None` if nothing is known about it.
    pub fn elements(&mut self, name: &str) -> Option<Vec<String>> {
        if let Some(variable) = self.scope.variables.get(name) {
            let elements = variable.elements.clone();
            let steps = elements.iter().map(|element| element.len() + 8).sum();
            if !self.spend(steps) {
                return None;
            }
            return Some(elements.to_vec());
        }
        match name {
            "PWD" => return Some(vec![self.scope.folder.clone()]),
            "OLDPWD" => return None,
            _ => {}
        }
        // Only locations are taken from the environment, so that no token in it can reach a message or the journal.
        match self.world.variable(name) {
            Some(value) if name == "USER" || Path::new(&value).has_root() => Some(vec![value]),
            _ if NAMES.contains(&name) => Some(vec![NAME.into()]),
            _ => None,
        }
    }

    /// A variable as one value, which may be unknown.
    pub fn variable(&mut self, name: &str) -> String {
        match self.elements(name) {
            Some(elements) => elements.concat(),
            None => UNKNOWN.into(),
        }
    }

    /// The elements that `name`, `name[index]` or a position selects.
    fn selected(&mut self, name: &str) -> Option<Vec<String>> {
        if let Some(subscripted) = name.strip_suffix(']')
            && let Some((array, index)) = subscripted.split_once('[')
        {
            return match index {
                "@" | "*" => self.elements(array),
                _ => self.element(array, index.parse().ok()?),
            };
        }
        if name == "@" || name == "*" {
            return self.elements(ARGUMENTS);
        }
        if let Ok(position @ 1..) = name.parse::<usize>() {
            return self.element(ARGUMENTS, position - 1);
        }
        // bash takes `$array` for its first element, and zsh for all of them.
        let mut elements = self.elements(name)?;
        if elements.is_empty() {
            elements.push(String::new());
        }
        Some(elements)
    }

    fn element(&mut self, array: &str, index: usize) -> Option<Vec<String>> {
        let element = self.elements(array)?.into_iter().nth(index);
        Some(vec![element.unwrap_or_default()])
    }

    pub(super) fn parameter(&mut self, name: &str, operator: &str, operand: &Word) -> Vec<String> {
        if may_keep_secret(operator, operand) {
            let traces = self.variable_traces(name.split('[').next().unwrap_or(name));
            let is_inherited_secret =
                !traces.is_empty() && !self.scope.variables.contains_key(name);
            self.flow.words.extend(traces);
            if is_inherited_secret && !name.contains('[') {
                self.text(operand, &Stream::EMPTY);
                return vec![UNKNOWN.into()];
            }
        }
        let values = self.selected(name);
        let operand = self.text(operand, &Stream::EMPTY);
        let is_empty = values.iter().flatten().all(String::is_empty);
        match (operator.trim_start_matches(':'), values) {
            ("=", _) if is_empty => {
                self.scope.set(name, operand.as_str());
                vec![operand]
            }
            ("-", _) if is_empty => vec![operand],
            ("+", Some(_)) => vec![if is_empty { String::new() } else { operand }],
            ("?", _) if is_empty => vec![UNKNOWN.into()],
            ("" | "-" | "=" | "?", Some(values)) => values,
            (_, Some(values)) => values
                .iter()
                .map(|value| self.edited(value, operator, &operand))
                .collect(),
            (_, None) => vec![UNKNOWN.into()],
        }
    }

    fn edited(&mut self, value: &str, operator: &str, operand: &str) -> String {
        if !is_known(value) || !is_known(operand) {
            return UNKNOWN.into();
        }
        if !self.spend(value.len().saturating_mul(value.len() + operand.len())) {
            return UNKNOWN.into();
        }
        let (from, to) = operand.split_once('/').unwrap_or((operand, ""));
        let is_plain = !from.is_empty() && !from.contains(['*', '?', '[', '#', '%']);
        match operator {
            "#" | "##" | "%" | "%%" => trimmed(value, operator, operand).into(),
            "/" if is_plain => value.replacen(from, to, 1),
            "//" if is_plain => value.replace(from, to),
            _ => UNKNOWN.into(),
        }
    }
}

/// The other operators test the value, mask it or cut it short.
fn may_keep_secret(operator: &str, operand: &Word) -> bool {
    // These leave a URL's scheme or a token's prefix.
    let cuts_early = matches!(&operand[..], [Part::Bare(pattern) | Part::Quoted(pattern)]
        if pattern.starts_with([':', '-', '_', '.']) && pattern.ends_with('*'));
    match operator {
        "%%" => !cuts_early,
        "" | "-" | ":-" | "=" | ":=" | "?" | ":?" | "#" | "##" | "%" => true,
        _ => false,
    }
}

/// `value` without the prefix (`#`) or suffix (`%`) that matches `pattern`: the shortest, or the longest if doubled.
fn trimmed<'a>(value: &'a str, operator: &str, pattern: &str) -> &'a str {
    let mut cuts: Vec<usize> = value.char_indices().map(|(cut, _)| cut).collect();
    cuts.push(value.len());
    if operator == "##" || operator == "%" {
        cuts.reverse();
    }
    for cut in cuts {
        let (prefix, suffix) = value.split_at(cut);
        if operator.starts_with('#') && matches(pattern, prefix) {
            return suffix;
        }
        if operator.starts_with('%') && matches(pattern, suffix) {
            return prefix;
        }
    }
    value
}
