//! Keeps what can be kept of a file that is TOML and has a bad value, so that one slip does not drop every rule.

use std::path::Path;

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer, Error};

use super::{Problem, Settings};

/// The settings less each key that cannot be used, which becomes a problem. `None` if the text is not TOML.
pub(super) fn usable_keys(text: &str, file: &Path) -> Option<(Settings, Vec<Problem>)> {
    let read =
        |table: DeTable<'_>| Settings::deserialize(Deserializer::from(Spanned::new(0..0, table)));
    let mut problems = Vec::new();
    let mut passes = |table| {
        read(table)
            .map_err(|error: Error| problems.push(Problem::of(&error, text, file)))
            .is_ok()
    };
    let mut kept = DeTable::new();
    for (name, mut value) in DeTable::parse(text).ok()?.into_inner() {
        let alone = |value| DeTable::from_iter([(name.clone(), value)]);
        let span = value.span();
        if let DeValue::Table(section) = value.get_mut() {
            let keys = std::mem::take(section).into_iter();
            let as_section =
                |key| Spanned::new(span.clone(), DeValue::Table(DeTable::from_iter([key])));
            *section = keys
                .filter(|key| passes(alone(as_section(key.clone()))))
                .collect();
        }
        if passes(alone(value.clone())) {
            kept.insert(name, value);
        }
    }
    problems.dedup();
    Some((read(kept).ok()?, problems))
}
