//! Changes gate's own entries in a hook file, and not a byte of anything else.
//!
//! Entries are mended in place and new ones go last, because a host may remember its user's trust by position.

use anyhow::{Result, anyhow, bail};
use serde_json::{Value, json};

use super::hook::{self, Entry, Hook};
use super::hook_file::HookFile;
use super::json_text::{JsonText, is_blank_container};
use super::line::Owner;
use super::originals::Original;
use crate::hosts::install::Shape;

/// The file's text, with `wanted` as the only entries of gate's and my-gate's. It holds one hook for an event at most.
pub fn merge(file: &HookFile, wanted: &[Hook], original: &mut Original) -> Result<String> {
    let is_gates = |entry: &Entry| matches!(entry.hook.owner(), Owner::Gate(_));
    if !file.entries().iter().any(is_gates) {
        *original = Original {
            was_missing: !file.path().exists(),
            ..Original::default()
        };
    }
    let mut editor = Editor {
        json: JsonText {
            text: file.text.clone(),
        },
        shape: file.shape,
        original,
    };
    editor
        .merge(wanted)
        .map_err(|error| anyhow!("in {}, {error}", file.path().display()))?;
    Ok(editor.json.text)
}

/// In its methods, `events` is the path of the object whose keys are events.
struct Editor<'a> {
    json: JsonText,
    shape: Shape,
    original: &'a mut Original,
}

impl Editor<'_> {
    fn merge(&mut self, wanted: &[Hook]) -> Result<()> {
        let wrapper = ["hooks".to_owned()];
        let events: &[String] = match self.shape {
            Shape::Wrapped | Shape::Flat => &wrapper,
            Shape::Bare => &[],
        };
        if !wanted.is_empty() {
            self.add_root();
            self.add_version()?;
        }
        for hook in wanted {
            self.add(events, hook)?;
        }
        if self.shape == Shape::Bare {
            // my-gate wrapped its entries here too, where they never loaded.
            self.remove_unwanted(&wrapper, &[])?;
        }
        self.remove_unwanted(events, wanted)?;
        if wanted.is_empty() {
            self.remove_added_version(events)?;
            self.remove_added_root();
        }
        Ok(())
    }

    /// Gives an empty object to a file that holds only blanks and comments.
    fn add_root(&mut self) {
        if self.json.raw(&[]).is_some() {
            return;
        }
        let line_end = self.json.line_end();
        let added = if self.json.text.is_empty() || self.json.text.ends_with('\n') {
            format!("{{}}{line_end}")
        } else {
            format!("{line_end}{{}}{line_end}")
        };
        self.json.text.push_str(&added);
        self.original.added_root = Some(added);
    }

    fn add_version(&mut self) -> Result<()> {
        if self.shape == Shape::Flat && self.json.raw(&["version".to_owned()]).is_none() {
            self.original.added_version = true;
            self.fill(&[], Some("version"), &json!(1))?;
        }
        Ok(())
    }

    /// It stays for as long as the file has hooks, which need it.
    fn remove_added_version(&mut self, events: &[String]) -> Result<()> {
        let version = ["version".to_owned()];
        let has_hooks = self
            .json
            .raw(events)
            .is_some_and(|raw| raw.contains("command"));
        if self.original.added_version && !has_hooks && self.json.raw(&version).is_some() {
            self.remove(&version)?;
        }
        Ok(())
    }

    fn remove_added_root(&mut self) {
        if let Some(added) = &self.original.added_root
            && added.trim() == "{}"
            && let Some(rest) = self.json.text.strip_suffix(added.as_str())
        {
            self.json.text = rest.to_owned();
        }
    }

    /// The entries of gate's and my-gate's.
    fn own_entries(&self, events: &[String]) -> Result<Vec<Entry>> {
        let Value::Object(object) = self.json.get(events)? else {
            return Ok(Vec::new());
        };
        let mut entries = hook::entries(&object, self.shape);
        entries.retain(|entry| entry.hook.owner() != Owner::Other);
        Ok(entries)
    }

    fn add(&mut self, events: &[String], hook: &Hook) -> Result<()> {
        let mut candidates = self.own_entries(events)?;
        candidates.retain(|entry| entry.hook.event == hook.event);
        if candidates.iter().any(|entry| entry.hook == *hook) {
            return Ok(());
        }
        for entry in &candidates {
            // A group's matcher is not gate's to change while other handlers share it.
            if entry.hook.matcher == hook.matcher || entry.is_alone_in_group {
                return self.mend(events, entry, hook);
            }
        }
        self.append(events, hook)
    }

    /// Changes only what differs, so that a `timeout` which the user gave gate's handler outlasts a new matcher.
    fn mend(&mut self, events: &[String], entry: &Entry, hook: &Hook) -> Result<()> {
        let group = group_path(events, entry);
        if entry.hook.matcher.is_some() != hook.matcher.is_some() {
            return self.json.replace(&group, &hook.item(self.shape));
        }
        if entry.hook.matcher != hook.matcher {
            let matcher = child(&group, "matcher");
            self.json.replace(&matcher, &json!(hook.matcher))?;
        }
        if entry.hook.command != hook.command {
            if self.shape == Shape::Flat {
                return self
                    .json
                    .replace(&child(&group, "command"), &json!(hook.command));
            }
            let handler = handler_path(events, entry);
            self.json.replace(&handler, &hook.handler())?;
        }
        Ok(())
    }

    fn append(&mut self, events: &[String], hook: &Hook) -> Result<()> {
        let event = hook.event.as_str();
        let groups = child(events, event);
        match self.json.raw(events) {
            None => return self.fill(&[], Some("hooks"), &json!({event: [hook.item(self.shape)]})),
            Some("null") => {
                self.remember(events, "null");
                self.json.replace_raw(events, "{}")?;
            }
            Some(raw) if raw.starts_with('{') => {}
            Some(_) => bail!("`hooks` is not an object"),
        }
        match self.json.raw(&groups) {
            None => self.fill(events, Some(event), &json!([hook.item(self.shape)])),
            Some(raw) if raw.starts_with('[') => self.fill(&groups, None, &hook.item(self.shape)),
            Some(_) => bail!("`{event}` is not a list of hooks"),
        }
    }

    /// Appends to a container, and remembers how it was written if it was empty.
    fn fill(&mut self, path: &[String], key: Option<&str>, value: &Value) -> Result<()> {
        let raw = self.json.raw(path).unwrap_or_default().to_owned();
        let is_plain_root = path.is_empty() && raw == "{}";
        if is_blank_container(&raw) && !is_plain_root {
            self.remember(path, &raw);
        }
        self.json.append(path, key, value)
    }

    fn remember(&mut self, path: &[String], raw: &str) {
        let values = &mut self.original.empty_values;
        values.entry(path.join("/")).or_insert(raw.to_owned());
    }

    fn remove_unwanted(&mut self, events: &[String], wanted: &[Hook]) -> Result<()> {
        let mut unseen = wanted.to_vec();
        let mut unwanted = Vec::new();
        for entry in self.own_entries(events)? {
            match unseen.iter().position(|hook| *hook == entry.hook) {
                Some(index) => {
                    unseen.remove(index);
                }
                None => unwanted.push(entry),
            }
        }
        // From the end, so that the positions of those still to go stay right.
        for entry in unwanted.iter().rev() {
            let group = group_path(events, entry);
            let handlers = self.json.get(&child(&group, "hooks"))?;
            if handlers.get(1).is_none() {
                self.remove(&group)?;
            } else {
                self.remove(&handler_path(events, entry))?;
            }
        }
        Ok(())
    }

    /// Removes an item, and then each container that was there only to hold it.
    fn remove(&mut self, path: &[String]) -> Result<()> {
        self.json.remove(path)?;
        let parent = &path[..path.len() - 1];
        if !is_blank_container(self.json.raw(parent).unwrap_or_default()) {
            return Ok(());
        }
        match self.original.empty_values.remove(&parent.join("/")) {
            Some(raw) if raw == "null" || is_blank_container(&raw) => {
                self.json.replace_raw(parent, &raw)
            }
            _ if parent.is_empty() => self.json.replace_raw(parent, "{}"),
            _ => self.remove(parent),
        }
    }
}

fn child(path: &[String], step: &str) -> Vec<String> {
    [path, &[step.to_owned()]].concat()
}

fn group_path(events: &[String], entry: &Entry) -> Vec<String> {
    child(
        &child(events, &entry.hook.event),
        &entry.group_index.to_string(),
    )
}

fn handler_path(events: &[String], entry: &Entry) -> Vec<String> {
    let handlers = child(&group_path(events, entry), "hooks");
    child(&handlers, &entry.handler_index.to_string())
}
