//! Finds the entries of `tint.toml` that have no effect. A prompt skips them in silence.

use toml::Value;

use super::color::Color;
use super::events::Event;
use super::settings::Settings;
use super::triggers;
use crate::config::Problem;

const WINDOWS: [&str; 2] = ["denial_window", "activity_window"];
const TABLES: [&str; 5] = ["aliases", "events", "directories", "commands", "places"];

pub fn problems(settings: &Settings) -> Vec<Problem> {
    let mut messages = Vec::new();
    check_keys(settings, &mut messages);
    check_aliases(settings, &mut messages);
    check_events(settings, &mut messages);
    check_triggers(settings, &mut messages);

    let mut problems = Vec::from_iter(settings.error.clone());
    for message in messages {
        problems.push(Problem {
            file: settings.file.clone(),
            line: None,
            message,
        });
    }
    problems
}

fn check_keys(settings: &Settings, messages: &mut Vec<String>) {
    for (key, value) in &settings.values {
        if key == "base_color" {
            check_color(settings, value, messages);
        } else if WINDOWS.contains(&key.as_str()) {
            if !value.is_integer() && !value.is_float() {
                messages.push(format!("`{key}` is not a number of seconds"));
            }
        } else if TABLES.contains(&key.as_str()) {
            if !value.is_table() {
                messages.push(format!("`{key}` is not a table"));
            }
        } else {
            let known = [&["base_color"][..], &WINDOWS, &TABLES].concat().join(", ");
            messages.push(format!("unknown key `{key}`; use one of {known}"));
        }
    }
}

fn check_aliases(settings: &Settings, messages: &mut Vec<String>) {
    for (alias, hex) in settings.entries("aliases") {
        if Color::new(alias, hex.as_str().unwrap_or_default()).is_none() {
            messages.push(format!(
                "the alias `{alias}` is not of the form \"#rrggbb\""
            ));
        }
    }
}

fn check_events(settings: &Settings, messages: &mut Vec<String>) {
    let known = Event::ALL.map(Event::name);
    for (event, color) in settings.entries("events") {
        if !known.contains(&event.as_str()) {
            let known = known.join(", ");
            messages.push(format!("unknown event `{event}`; use one of {known}"));
        }
        check_color(settings, color, messages);
    }
}

fn check_triggers(settings: &Settings, messages: &mut Vec<String>) {
    let mut all = triggers::for_folders(settings);
    all.extend(triggers::for_commands(settings));
    for trigger in all {
        if let Some(pattern) = &trigger.pattern
            && let Some(error) = pattern.error()
        {
            let key = &trigger.key;
            messages.push(format!(
                "`{key}` is not a regular expression that gate can use: {error}"
            ));
        }
        check_color(settings, trigger.color, messages);
    }
}

fn check_color(settings: &Settings, value: &Value, messages: &mut Vec<String>) {
    match value {
        Value::String(name) if settings.color(name).is_some() => {}
        Value::String(name) => messages.push(settings.unknown_color(name)),
        other => messages.push(settings.unknown_color(&other.to_string())),
    }
}
