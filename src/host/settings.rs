//! What a host's settings file says about hooks, plugins and the environment.

use std::path::Path;

use serde_json::{Map, Value};

use crate::sys::env;

/// A top-level key whose name holds one of these can change which hooks run, or how.
const SENSITIVE: [&str; 6] = ["hook", "plugin", "marketplace", "env", "features", "projects"];

const LOCATIONS: [&str; 3] = ["GATE_CONFIG", "GATE_GRANTS", "GATE_STATE"];

pub struct Settings(Map<String, Value>);

impl Settings {
    /// `None` if the host would not be able to read it either.
    pub fn parse(file: &Path, text: &str) -> Option<Self> {
        let text = text.trim_start_matches('\u{feff}').trim();
        if text.is_empty() {
            return Some(Self(Map::new()));
        }
        let is_toml = file.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml"));
        if is_toml { toml::from_str(text).ok() } else { serde_json::from_str(text).ok() }.map(Self)
    }

    /// A missing file is an empty one.
    pub fn read(file: &Path) -> Option<Self> {
        Self::parse(file, &super::read(file).unwrap_or_default())
    }

    pub fn has_same_hooks_as(&self, other: &Self) -> bool {
        let keys = self.0.keys().chain(other.0.keys());
        let mut sensitive = keys.filter(|key| SENSITIVE.iter().any(|part| key.to_lowercase().contains(part)));
        sensitive.all(|key| self.0.get(key) == other.0.get(key))
    }

    /// The keys by which these settings would switch gate off, or point it at other files.
    pub fn keys_that_disable_gate(&self) -> Vec<String> {
        let is_set = |key: &&str| self.0.get(*key) == Some(&Value::Bool(true));
        let moves = |name: &&str| {
            let value = self.0.get("env").and_then(|variables| variables[*name].as_str());
            value.is_some_and(|value| Some(value) != env::text(name).as_deref())
        };
        let switches = ["disableAllHooks", "allowManagedHooksOnly"].into_iter().filter(is_set).map(String::from);
        let plugin = self.plugin_is(false).then(|| "enabledPlugins".to_owned());
        switches.chain(plugin).chain(LOCATIONS.into_iter().filter(moves).map(|name| format!("env.{name}"))).collect()
    }

    /// Whether gate runs before tool calls because of this file.
    pub fn installs_gate(&self) -> bool {
        let groups = self.0.get("hooks").and_then(|hooks| hooks["PreToolUse"].as_array());
        let mut handlers = groups.into_iter().flatten().filter_map(|group| group["hooks"].as_array()).flatten();
        let runs_gate = |line: &str| line.contains("gate") && line.contains(" hook");
        self.plugin_is(true) || handlers.any(|handler| handler["command"].as_str().is_some_and(runs_gate))
    }

    fn plugin_is(&self, enabled: bool) -> bool {
        let mut plugins = self.0.get("enabledPlugins").and_then(Value::as_object).into_iter().flatten();
        plugins.any(|(id, state)| id.starts_with("gate@") && *state == enabled)
    }
}
