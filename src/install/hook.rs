//! One hook as hosts write it: an event holds groups, and a group holds a matcher and handlers.

use serde_json::{Map, Value, json};

use super::line::{self, Owner};
use crate::hosts::install::{HookEvent, Shape};

/// One handler, and when it runs.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hook {
    pub event: String,
    pub matcher: Option<String>,
    pub command: String,
}

/// A hook that was found in a file, and where.
#[derive(Debug, Clone)]
pub struct Entry {
    pub hook: Hook,
    pub group_index: usize,
    pub handler_index: usize,
    /// The handler with all its fields, such as a `timeout`.
    pub handler: Value,
    pub is_alone_in_group: bool,
}

impl Hook {
    pub fn new(event: &HookEvent, command: &str) -> Self {
        Self {
            event: event.name.to_owned(),
            matcher: event.matcher.map(str::to_owned),
            command: command.to_owned(),
        }
    }

    pub fn owner(&self) -> Owner {
        line::owner(&self.command)
    }

    /// Whether it fires for every tool that `matcher` names.
    pub fn covers(&self, matcher: Option<&str>) -> bool {
        let own = match self.matcher.as_deref() {
            None | Some("" | "*" | ".*") => return true,
            Some(own) => alternatives(own),
        };
        let wanted = alternatives(matcher.unwrap_or(".*"));
        wanted.iter().all(|tool| own.contains(tool))
    }

    pub fn handler(&self) -> Value {
        json!({"type": "command", "command": self.command})
    }

    /// What goes in the event's list.
    pub fn item(&self, shape: Shape) -> Value {
        if shape == Shape::Flat {
            return self.handler();
        }
        match &self.matcher {
            Some(matcher) => json!({"matcher": matcher, "hooks": [self.handler()]}),
            None => json!({"hooks": [self.handler()]}),
        }
    }
}

/// The names in a matcher such as `^(Edit|Write)$`.
fn alternatives(matcher: &str) -> Vec<&str> {
    let names = matcher.trim_start_matches("^(").trim_end_matches(")$");
    names.split('|').collect()
}

/// A whole settings file that runs `command` on each of `events`.
pub fn settings(events: &[HookEvent], command: &str, shape: Shape) -> Value {
    let mut hooks = Map::new();
    for event in events {
        let item = Hook::new(event, command).item(shape);
        hooks.insert(event.name.to_owned(), json!([item]));
    }
    match shape {
        Shape::Wrapped => json!({"hooks": hooks}),
        Shape::Bare => hooks.into(),
        Shape::Flat => json!({"version": 1, "hooks": hooks}),
    }
}

/// The hooks in an object whose keys are events.
pub fn entries(events: &Map<String, Value>, shape: Shape) -> Vec<Entry> {
    let mut entries = Vec::new();
    for (event, groups) in events {
        for (group_index, group) in list(groups).iter().enumerate() {
            let handlers = match shape {
                Shape::Flat => std::slice::from_ref(group),
                Shape::Wrapped | Shape::Bare => list(&group["hooks"]),
            };
            for (handler_index, handler) in handlers.iter().enumerate() {
                entries.push(Entry {
                    hook: Hook {
                        event: event.clone(),
                        matcher: group["matcher"].as_str().map(str::to_owned),
                        command: command_line(handler),
                    },
                    group_index,
                    handler_index,
                    handler: handler.clone(),
                    is_alone_in_group: handlers.len() == 1,
                });
            }
        }
    }
    entries
}

/// A handler may give the program and its arguments apart.
fn command_line(handler: &Value) -> String {
    let command = handler["command"].as_str().unwrap_or_default();
    let Some(args) = handler.get("args") else {
        return command.to_owned();
    };
    let mut words = vec![command];
    words.extend(list(args).iter().filter_map(Value::as_str));
    shlex::try_join(words).unwrap_or_default()
}

/// Anything but an array counts as an empty one.
fn list(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        _ => &[],
    }
}
