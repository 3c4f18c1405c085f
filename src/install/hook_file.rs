//! A JSON file that holds a host's hooks. gate changes its own entries there and nothing else.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::change::Change;
use super::events::Event;
use super::line::{self, Owner};
use crate::domain::limits::MAX_PAYLOAD;
use crate::hosts::Host;
use crate::hosts::json::without_comments;
use crate::sys::files;

type Object = Map<String, Value>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// The events are under a `hooks` key.
    Wrapped,
    /// The events are the file's own keys.
    Bare,
}

/// One handler, and when it runs.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hook {
    pub event: String,
    pub matcher: Option<String>,
    pub command: String,
}

#[derive(Debug)]
pub struct HookFile {
    pub path: PathBuf,
    shape: Shape,
    text: String,
    /// The text with blanks for its comments.
    plain: String,
    pub root: Object,
}

impl Hook {
    pub fn new(event: &Event, command: &str) -> Self {
        Self {
            event: event.name.to_owned(),
            matcher: event.matcher.map(str::to_owned),
            command: command.to_owned(),
        }
    }

    fn of(event: &str, group: &Value, handler: &Value) -> Self {
        // Claude Code's other form has the program and its arguments apart.
        let args = list(&handler["args"]).iter().filter_map(Value::as_str);
        let command = handler["command"].as_str().unwrap_or_default();
        let command = match handler.get("args") {
            Some(_) => shlex::try_join(std::iter::once(command).chain(args)).unwrap_or_default(),
            None => command.to_owned(),
        };
        Self {
            event: event.to_owned(),
            matcher: group["matcher"].as_str().map(str::to_owned),
            command,
        }
    }

    pub fn owner(&self) -> Owner {
        line::owner(&self.command)
    }

    fn handler(&self) -> Value {
        json!({"type": "command", "command": self.command})
    }

    pub fn group(&self) -> Value {
        match &self.matcher {
            Some(matcher) => json!({"matcher": matcher, "hooks": [self.handler()]}),
            None => json!({"hooks": [self.handler()]}),
        }
    }
}

impl HookFile {
    /// A file that is missing or blank has no hooks.
    pub fn read(host: Host, path: PathBuf, shape: Shape) -> Result<Self> {
        let text = files::read_text(&path, MAX_PAYLOAD)?.unwrap_or_default();
        let plain = if host == Host::Droid {
            without_comments(&text)
        } else {
            text.clone()
        };
        let root = match plain.trim() {
            "" => Object::new(),
            _ => serde_json::from_str(&plain)
                .map_err(|error| anyhow!("{} is not a JSON object: {error}", path.display()))?,
        };
        Ok(Self {
            path,
            shape,
            text,
            plain,
            root,
        })
    }

    /// The hooks in this file, each with its group's position in the event and its own in the group.
    pub fn hooks(&self) -> Vec<(Hook, [usize; 2])> {
        let mut hooks = Vec::new();
        for (event, groups) in self.events().into_iter().flatten() {
            for (at, group) in list(groups).iter().enumerate() {
                let handlers = list(&group["hooks"]).iter().enumerate();
                hooks.extend(
                    handlers
                        .map(|(within, handler)| (Hook::of(event, group, handler), [at, within])),
                );
            }
        }
        hooks
    }

    pub fn names(&self, event: &str) -> bool {
        self.events()
            .is_some_and(|events| events.contains_key(event))
    }

    /// Whether the file would still name this event with gate's entries gone.
    pub fn has_others_on(&self, event: &str) -> bool {
        let groups = self.events().and_then(|events| events.get(event));
        groups.is_some_and(|groups| list(groups).is_empty())
            || self
                .hooks()
                .iter()
                .any(|(hook, _)| hook.event == event && hook.owner() == Owner::Other)
    }

    /// The change after which `wanted` are the only entries of gate's and my-gate's, if that takes one.
    pub fn plan(self, wanted: &[Hook]) -> Result<Option<Change>> {
        let mut root = self.root.clone();
        let merged = match self.shape {
            Shape::Wrapped => merge_wrapped(&mut root, wanted),
            // my-gate wrapped its entries here too, where they never loaded.
            Shape::Bare => merge_wrapped(&mut root, &[]).and_then(|()| merge(&mut root, wanted)),
        };
        merged.map_err(|error| anyhow!("in {}, {error}", self.path.display()))?;
        if root == self.root {
            return Ok(None);
        }
        let is_whole = !self.text.contains(char::REPLACEMENT_CHARACTER)
            || std::fs::read_to_string(&self.path).is_ok();
        ensure!(
            is_whole,
            "{} is not UTF-8, so rewriting it would lose characters",
            self.path.display()
        );
        let (heading, body) = self
            .text
            .split_at(self.plain.find('{').unwrap_or(self.text.len()));
        ensure!(
            self.plain.ends_with(body),
            "{} has comments that rewriting it would lose",
            self.path.display()
        );
        let line_end = if body.is_empty() && !heading.is_empty() && !heading.ends_with('\n') {
            "\n"
        } else {
            ""
        };
        Ok(Some(Change::Hooks {
            text: format!("{heading}{line_end}{}", laid_out_like(body, &root)?),
            path: self.path,
        }))
    }

    fn events(&self) -> Option<&Object> {
        match self.shape {
            Shape::Wrapped => self.root.get("hooks")?.as_object(),
            Shape::Bare => Some(&self.root),
        }
    }
}

fn merge_wrapped(root: &mut Object, wanted: &[Hook]) -> Result<()> {
    if !wanted.is_empty() && root.get("hooks").is_none_or(Value::is_null) {
        root.insert("hooks".to_owned(), json!({}));
    }
    let Some(events) = root.get_mut("hooks").and_then(Value::as_object_mut) else {
        ensure!(wanted.is_empty(), "`hooks` is not an object");
        return Ok(());
    };
    let had_events = !events.is_empty();
    merge(events, wanted)?;
    if had_events && events.is_empty() {
        root.shift_remove("hooks");
    }
    Ok(())
}

/// Entries are mended in place and new ones go last, because Codex remembers its user's trust by position.
fn merge(events: &mut Object, wanted: &[Hook]) -> Result<()> {
    let mut missing: Vec<&Hook> = wanted.iter().collect();
    let mut keep = |found: Hook, handler: &mut Value| {
        if found.owner() == Owner::Other {
            return true;
        }
        let same = missing
            .iter()
            .position(|hook| (&hook.event, &hook.matcher) == (&found.event, &found.matcher));
        let Some(hook) = same.map(|index| missing.remove(index)) else {
            return false;
        };
        if *hook != found {
            *handler = hook.handler();
        }
        true
    };
    events.retain(|event, groups| {
        retain_in(Some(groups), |group| {
            let before = group.clone();
            retain_in(group.get_mut("hooks"), |handler| {
                keep(Hook::of(event, &before, handler), handler)
            })
        })
    });
    for hook in missing {
        let groups = events
            .entry(&hook.event)
            .or_insert_with(|| json!([]))
            .as_array_mut();
        groups
            .ok_or_else(|| anyhow!("`{}` is not a list of hooks", hook.event))?
            .push(hook.group());
    }
    Ok(())
}

/// Filters a list, and says whether its owner should stay: it does unless this emptied the list.
fn retain_in(items: Option<&mut Value>, keep: impl FnMut(&mut Value) -> bool) -> bool {
    let Some(items) = items
        .and_then(Value::as_array_mut)
        .filter(|items| !items.is_empty())
    else {
        return true;
    };
    items.retain_mut(keep);
    !items.is_empty()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// With the indentation and line ends that the file had.
fn laid_out_like(before: &str, root: &Object) -> Result<String> {
    let indents = before
        .lines()
        .filter_map(|line| Some(&line[..line.find(|c| c != ' ' && c != '\t')?]));
    let indent = indents
        .into_iter()
        .find(|indent| !indent.is_empty())
        .unwrap_or("  ");
    let mut bytes = Vec::new();
    let formatter = serde_json::ser::PrettyFormatter::with_indent(indent.as_bytes());
    root.serialize(&mut serde_json::Serializer::with_formatter(
        &mut bytes, formatter,
    ))?;
    let text = String::from_utf8(bytes)?
        + if before.is_empty() || before.ends_with('\n') {
            "\n"
        } else {
            ""
        };
    Ok(if before.contains("\r\n") {
        text.replace('\n', "\r\n")
    } else {
        text
    })
}
