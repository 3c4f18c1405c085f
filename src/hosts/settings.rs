//! What a host's settings file says about hooks, plugins and the environment.

use std::path::Path;

use serde_json::{Map, Value};

use super::json;
use crate::hosts::Host;
use crate::sys::env;

/// A top-level key whose name holds one of these can change which hooks run, or how.
const SENSITIVE: [&str; 6] = [
    "hook",
    "plugin",
    "marketplace",
    "env",
    "features",
    "projects",
];

pub const OFF_SWITCH: &str = "disableAllHooks";

const LOCATIONS: [&str; 6] = [
    "GATE_CONFIG",
    "GATE_GRANTS",
    "GATE_STATE",
    "XDG_CONFIG_HOME",
    "XDG_STATE_HOME",
    "HOME",
];

/// An event at which gate decides, and the tool if the event has one.
pub type Duty = (&'static str, &'static str);

pub const DUTIES: [Duty; 7] = [
    ("PreToolUse", "Agent"),
    ("PreToolUse", "Workflow"),
    ("PreToolUse", "Bash"),
    ("PreToolUse", "Write"),
    ("PreToolUse", "Edit"),
    ("Stop", ""),
    ("ConfigChange", ""),
];

pub struct Settings(Map<String, Value>);

impl Settings {
    /// `None` if the host would not be able to read it either.
    pub fn parse(file: &Path, text: &str) -> Option<Self> {
        let is_droids = file
            .parent()
            .is_some_and(|folder| folder.ends_with(Host::Droid.folder));
        let text = if is_droids {
            json::without_comments(text)
        } else {
            text.to_owned()
        };
        let text = text.trim_start_matches('\u{feff}').trim();
        if text.is_empty() {
            return Some(Self(Map::new()));
        }
        let is_toml = file
            .extension()
            .is_some_and(|end| end.eq_ignore_ascii_case("toml"));
        if is_toml {
            toml::from_str(text).ok()
        } else {
            serde_json::from_str(text).ok()
        }
        .map(Self)
    }

    /// A missing file is an empty one.
    pub fn read(file: &Path) -> Option<Self> {
        Self::parse(file, &super::read(file).unwrap_or_default())
    }

    pub fn has_same_hooks_as(&self, other: &Self) -> bool {
        let keys = self.0.keys().chain(other.0.keys());
        let mut sensitive = keys.filter(|key| {
            SENSITIVE
                .iter()
                .any(|part| key.to_lowercase().contains(part))
        });
        sensitive.all(|key| self.0.get(key) == other.0.get(key))
    }

    /// `None` if this file does not say.
    pub fn hooks_are_off(&self) -> Option<bool> {
        self.0.get(OFF_SWITCH)?.as_bool()
    }

    /// The keys by which these settings would switch gate off, or point it at other files.
    pub fn keys_that_disable_gate(&self) -> Vec<String> {
        let is_set = |key: &&str| self.0.get(*key) == Some(&Value::Bool(true));
        let moves = |name: &&str| {
            let value = self
                .0
                .get("env")
                .and_then(|variables| variables[*name].as_str());
            value.is_some_and(|value| Some(value) != env::text(name).as_deref())
        };
        let switches = [OFF_SWITCH, "allowManagedHooksOnly"]
            .into_iter()
            .filter(is_set)
            .map(String::from);
        let plugin = self.plugin_is(false).then(|| "enabledPlugins".to_owned());
        switches
            .chain(plugin)
            .chain(
                LOCATIONS
                    .into_iter()
                    .filter(moves)
                    .map(|name| format!("env.{name}")),
            )
            .collect()
    }

    /// Whether gate has its say there because of this file.
    pub fn runs_gate_for(&self, (event, tool): &Duty) -> bool {
        let groups = self
            .0
            .get("hooks")
            .and_then(|hooks| hooks[event].as_array())
            .into_iter()
            .flatten();
        let heard = groups.filter(|group| {
            tool.is_empty() || matches(group["matcher"].as_str().unwrap_or(""), tool)
        });
        self.plugin_is(true)
            || heard
                .filter_map(|group| group["hooks"].as_array())
                .flatten()
                .any(waits_for_gate)
    }

    fn plugin_is(&self, enabled: bool) -> bool {
        let mut plugins = self
            .0
            .get("enabledPlugins")
            .and_then(Value::as_object)
            .into_iter()
            .flatten();
        plugins.any(|(id, state)| id.starts_with("gate@") && *state == enabled)
    }
}

/// Plain names between bars are compared whole, and anything else is a regular expression.
fn matches(matcher: &str, tool: &str) -> bool {
    let is_list = matcher
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "_|".contains(c));
    match matcher {
        "" | "*" | ".*" => true,
        _ if is_list => matcher.split('|').any(|name| name == tool),
        _ => regex::Regex::new(matcher).is_ok_and(|pattern| pattern.is_match(tool)),
    }
}

/// The host ignores the answer of a handler that it does not wait for.
fn waits_for_gate(handler: &Value) -> bool {
    let command = handler["command"].as_str().unwrap_or_default();
    let words = match handler["args"][0].as_str() {
        Some(verb) => vec![command.to_owned(), verb.to_owned()],
        None => shlex::split(command).unwrap_or_default(),
    };
    let is_gate = |word: &str| {
        Path::new(word)
            .file_stem()
            .is_some_and(|name| name == "gate")
    };
    handler["async"] != true
        && words
            .windows(2)
            .any(|pair| is_gate(&pair[0]) && pair[1] == "hook")
}
