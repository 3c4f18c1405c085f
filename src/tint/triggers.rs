//! Turns `[directories]`, `[places]` and `[commands]` into patterns, in the order in which they are tried.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use toml::Value;

use super::pattern::{Pattern, Syntax};
use super::settings::Settings;
use crate::sys::env;

/// A pattern and its colour's name.
pub struct Trigger<'a> {
    pub key: String,
    pub color: &'a Value,
    /// `None` if it starts with a variable that is not set.
    pub pattern: Option<Pattern>,
}

/// The longest first; among equals, directories before places, and then in the file's order.
pub fn for_folders(settings: &Settings) -> Vec<Trigger<'_>> {
    let mut triggers = Vec::new();
    for (table, syntax) in [("directories", Syntax::Regex), ("places", Syntax::Folder)] {
        for (key, color) in flatten(settings.entries(table), "", "/") {
            triggers.push(Trigger {
                pattern: folder_pattern(&key, syntax),
                key,
                color,
            });
        }
    }
    sort_longest_first(&mut triggers);
    triggers
}

pub fn for_commands(settings: &Settings) -> Vec<Trigger<'_>> {
    let mut triggers = Vec::new();
    for (key, color) in flatten(settings.entries("commands"), "", "") {
        let pattern = Some(Pattern {
            prefix: String::new(),
            rest: key.clone(),
            syntax: Syntax::Regex,
        });
        triggers.push(Trigger {
            key,
            color,
            pattern,
        });
    }
    sort_longest_first(&mut triggers);
    triggers
}

/// A path as keys spell it, with `/` on every system.
pub fn folder_text(folder: &Path) -> String {
    let text = folder.to_string_lossy();
    text.replace(std::path::MAIN_SEPARATOR, "/")
}

fn sort_longest_first(triggers: &mut [Trigger<'_>]) {
    triggers.sort_by_key(|trigger| Reverse(trigger.pattern.as_ref().map(Pattern::len)));
}

/// Every value in nested tables, under its keys joined together.
fn flatten<'a>(
    entries: Vec<(&String, &'a Value)>,
    parent: &str,
    separator: &str,
) -> Vec<(String, &'a Value)> {
    let mut flat = Vec::new();
    for (key, value) in entries {
        let key = join_keys(parent, key, separator);
        match value {
            Value::Table(table) => flat.extend(flatten(table.iter().collect(), &key, separator)),
            color => flat.push((key, color)),
        }
    }
    flat
}

/// Adds `separator` only where neither key has it already.
fn join_keys(parent: &str, child: &str, separator: &str) -> String {
    if parent.is_empty() || child.is_empty() {
        return format!("{parent}{child}");
    }
    let parent = parent.strip_suffix(separator).unwrap_or(parent);
    let child = child.strip_prefix(separator).unwrap_or(child);
    format!("{parent}{separator}{child}")
}

/// Expands a leading `~`, `$NAME` or `${NAME}`.
fn folder_pattern(key: &str, syntax: Syntax) -> Option<Pattern> {
    let key = match syntax {
        Syntax::Regex => key.strip_prefix('^').unwrap_or(key),
        Syntax::Folder => key,
    };
    let (folder, rest) = if let Some(rest) = key.strip_prefix('~') {
        (env::home()?, rest)
    } else if let Some((name, rest)) = leading_variable(key) {
        (env::path(name)?, rest)
    } else {
        (PathBuf::new(), key)
    };
    Some(Pattern {
        prefix: folder_text(&folder).trim_end_matches('/').to_owned(),
        rest: rest.to_owned(),
        syntax,
    })
}

/// The variable's name, and the text after it.
fn leading_variable(key: &str) -> Option<(&str, &str)> {
    let text = key.strip_prefix('$')?;
    let (name, rest) = match text.strip_prefix('{') {
        Some(braced) => braced.split_once('}')?,
        None => text.split_at(text.find(|c| !is_name_char(c)).unwrap_or(text.len())),
    };
    if name.is_empty() || !name.chars().all(is_name_char) {
        return None;
    }
    Some((name, rest))
}

fn is_name_char(c: char) -> bool {
    c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_'
}
