//! The value of `$name` and `${name…}`.

use std::path::Path;

use super::{ARGUMENTS, Shell};
use crate::analysis::shell::syntax::Word;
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
        if let Some(elements) = self
            .scope
            .variables
            .get(name)
            .map(|variable| variable.elements.clone())
        {
            return self
                .spend(elements.iter().map(|element| element.len() + 8).sum())
                .then(|| elements.to_vec());
        }
        if name == "PWD" {
            return Some(vec![self.scope.folder.clone()]);
        }
        // Only locations are taken from the environment, so that no token in it can reach a message or the journal.
        let inherited = self
            .world
            .variable(name)
            .filter(|value| name == "USER" || Path::new(value).has_root());
        inherited
            .filter(|_| name != "OLDPWD")
            .or_else(|| NAMES.contains(&name).then(|| NAME.into()))
            .map(|value| vec![value])
    }

    fn selected(&mut self, name: &str) -> Option<Vec<String>> {
        let (array, index) = match name.strip_suffix(']').and_then(|name| name.split_once('[')) {
            Some((array, "@" | "*")) => return self.elements(array),
            Some((array, index)) => (array, index.parse().ok()?),
            None if name == "@" || name == "*" => return self.elements(ARGUMENTS),
            None => match name.parse::<usize>() {
                Ok(position) if position > 0 => (ARGUMENTS, position - 1),
                _ => (name, 0),
            },
        };
        Some(vec![
            self.elements(array)?
                .into_iter()
                .nth(index)
                .unwrap_or_default(),
        ])
    }

    pub(super) fn parameter(&mut self, name: &str, operator: &str, operand: &Word) -> Vec<String> {
        let values = self.selected(name);
        let operand = self.text(operand, &Stream::EMPTY);
        let is_empty = values
            .as_ref()
            .is_none_or(|values| values.iter().all(String::is_empty));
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
        if !is_known(value)
            || !is_known(operand)
            || !self.spend(value.len().saturating_mul(value.len() + operand.len()))
        {
            return UNKNOWN.into();
        }
        let cuts = || {
            (0..=value.len())
                .filter(|&cut| value.is_char_boundary(cut))
                .map(|cut| value.split_at(cut))
        };
        let mut suffixes = cuts()
            .filter(|(prefix, _)| matches(operand, prefix))
            .map(|(_, suffix)| suffix);
        let mut prefixes = cuts()
            .filter(|(_, suffix)| matches(operand, suffix))
            .map(|(prefix, _)| prefix);
        let (from, to) = operand.split_once('/').unwrap_or((operand, ""));
        let is_plain = !from.is_empty() && !from.contains(['*', '?', '[', '#', '%']);
        match operator {
            "#" => suffixes.next().unwrap_or(value).into(),
            "##" => suffixes.next_back().unwrap_or(value).into(),
            "%" => prefixes.next_back().unwrap_or(value).into(),
            "%%" => prefixes.next().unwrap_or(value).into(),
            "/" if is_plain => value.replacen(from, to, 1),
            "//" if is_plain => value.replace(from, to),
            _ => UNKNOWN.into(),
        }
    }
}
