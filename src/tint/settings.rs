//! `tint.toml`, in my-gate's format.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use toml::{Table, Value};

use super::color::{BUILT_IN, Color};
use super::events;
use super::pattern::Pattern;
use crate::config::{self, Problem};
use crate::sys::{env, places};

const KEYS: [&str; 8] = [
    "base_color",
    "denial_window",
    "activity_window",
    "aliases",
    "events",
    "directories",
    "commands",
    "places",
];

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Settings {
    base_color: Option<String>,
    denial_window: f64,
    activity_window: f64,
    aliases: Table,
    events: Table,
    directories: Table,
    commands: Table,
    places: Table,
}

/// A pattern and its colour's name.
pub struct Trigger<'a> {
    pub key: String,
    pub color: &'a Value,
    /// `None` if it starts with a variable that is not set.
    pub pattern: Option<Pattern>,
}

pub fn default_file() -> PathBuf {
    env::path("GATE_TINT_CONFIG").unwrap_or_else(|| places::config_dir().join("tint.toml"))
}

impl Settings {
    pub fn read(file: &Path) -> Result<Self, Problem> {
        config::read_toml(file)
    }

    /// A hex value, an alias or a built-in name.
    pub fn color(&self, name: &str) -> Option<Color> {
        let name = name.trim();
        let alias = || Color::new(name, self.aliases.get(name)?.as_str()?);
        let built_in = || Color::new(name, BUILT_IN.iter().find(|(known, _)| *known == name)?.1);
        Color::new(name, name).or_else(alias).or_else(built_in)
    }

    /// Says that `name` is no colour, and what is.
    pub fn unknown_color(&self, name: &str) -> String {
        let known: Vec<&str> = self
            .aliases
            .keys()
            .map(String::as_str)
            .chain(BUILT_IN.map(|(name, _)| name))
            .collect();
        format!(
            "`{name}` is not a colour; use #rrggbb or one of {}",
            known.join(", ")
        )
    }

    pub fn base_color(&self) -> &str {
        self.base_color.as_deref().unwrap_or("slate")
    }

    pub fn event_color(&self, event: &str) -> Option<&str> {
        self.events.get(event)?.as_str()
    }

    pub fn denial_window(&self) -> Duration {
        window(self.denial_window, 600)
    }

    pub fn activity_window(&self) -> Duration {
        window(self.activity_window, 3600)
    }

    /// The longest first; among equals, directories before places, and then in the file's order.
    pub fn folder_triggers(&self) -> Vec<Trigger<'_>> {
        let in_table = |table, is_place| {
            let trigger = move |(key, color): (String, _)| Trigger {
                pattern: expanded(&key, is_place),
                key,
                color,
            };
            flattened(table, "", "/").into_iter().map(trigger)
        };
        longest_first(
            in_table(&self.directories, false)
                .chain(in_table(&self.places, true))
                .collect(),
        )
    }

    pub fn command_triggers(&self) -> Vec<Trigger<'_>> {
        let trigger = |(key, color): (String, _)| Trigger {
            pattern: Some(Pattern {
                head: String::new(),
                rest: key.clone(),
                is_place: false,
            }),
            key,
            color,
        };
        longest_first(
            flattened(&self.commands, "", "")
                .into_iter()
                .map(trigger)
                .collect(),
        )
    }

    /// The entries that have no effect.
    pub fn problems(&self, file: &Path) -> Vec<Problem> {
        let mut messages = Vec::new();
        let whole: Table = config::read_toml(file).unwrap_or_default();
        let unknown = |what: &str, table: &Table, known: &[&str]| {
            let unknown = table.keys().filter(|key| !known.contains(&key.as_str()));
            unknown
                .map(|key| format!("unknown {what} `{key}`; use one of {}", known.join(", ")))
                .collect::<Vec<_>>()
        };
        messages.extend(unknown("key", &whole, &KEYS));
        messages.extend(unknown(
            "event",
            &self.events,
            &events::ALL.map(|event| event.name),
        ));
        let bad_aliases = self
            .aliases
            .iter()
            .filter(|(_, hex)| hex.as_str().and_then(|hex| Color::new("", hex)).is_none());
        messages.extend(
            bad_aliases
                .map(|(alias, _)| format!("the alias `{alias}` is not of the form \"#rrggbb\"")),
        );
        let triggers: Vec<Trigger<'_>> = self
            .folder_triggers()
            .into_iter()
            .chain(self.command_triggers())
            .collect();
        for Trigger { key, pattern, .. } in &triggers {
            let fault = pattern.as_ref().and_then(Pattern::fault);
            messages.extend(fault.map(|fault| {
                format!("`{key}` is not a regular expression that gate can use: {fault}")
            }));
        }
        let values = self
            .events
            .values()
            .chain(triggers.iter().map(|trigger| trigger.color));
        let names = values.map(|value| {
            value
                .as_str()
                .map_or_else(|| value.to_string(), String::from)
        });
        let unknown_colors = names
            .chain(self.base_color.clone())
            .filter(|name| self.color(name).is_none());
        messages.extend(unknown_colors.map(|name| self.unknown_color(&name)));
        messages
            .into_iter()
            .map(|message| Problem {
                file: file.to_owned(),
                line: None,
                message,
            })
            .collect()
    }
}

fn window(seconds: f64, default: u64) -> Duration {
    if seconds > 0.0 {
        Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)
    } else {
        Duration::from_secs(default)
    }
}

fn longest_first(mut triggers: Vec<Trigger<'_>>) -> Vec<Trigger<'_>> {
    triggers.sort_by_key(|trigger| Reverse(trigger.pattern.as_ref().map(Pattern::len)));
    triggers
}

/// Joins the keys of nested tables, with `separator` where neither has it already.
fn flattened<'a>(table: &'a Table, parent: &str, separator: &str) -> Vec<(String, &'a Value)> {
    let entry = |(key, value): (&String, &'a Value)| {
        let key = match key.strip_prefix(separator).unwrap_or(key) {
            _ if parent.is_empty() || key.is_empty() => format!("{parent}{key}"),
            child => format!(
                "{}{separator}{child}",
                parent.strip_suffix(separator).unwrap_or(parent)
            ),
        };
        match value {
            Value::Table(nested) => flattened(nested, &key, separator),
            color => vec![(key, color)],
        }
    };
    table.iter().flat_map(entry).collect()
}

/// Expands a leading `~`, `$NAME` or `${NAME}`.
fn expanded(key: &str, is_place: bool) -> Option<Pattern> {
    let key = key.strip_prefix('^').filter(|_| !is_place).unwrap_or(key);
    let is_name = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
    let braced = || key.strip_prefix("${")?.split_once('}');
    let bare = || {
        key.strip_prefix('$')
            .map(|rest| rest.split_at(rest.find(|c| !is_name(c)).unwrap_or(rest.len())))
    };
    let (head, rest) = match (key.strip_prefix('~'), braced().or_else(bare)) {
        (Some(rest), _) => (env::home()?, rest),
        (_, Some((name, rest))) if !name.is_empty() && name.chars().all(is_name) => {
            (env::path(name)?, rest)
        }
        _ => (PathBuf::new(), key),
    };
    let head = super::choice::folder_text(&head)
        .trim_end_matches('/')
        .to_owned();
    Some(Pattern {
        head,
        rest: rest.to_owned(),
        is_place,
    })
}
