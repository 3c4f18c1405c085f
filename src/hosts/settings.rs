//! Reads any host's settings file, to tell whether an edit touches its hooks.

use std::path::Path;

use serde_json::{Map, Value};

use super::json;
use super::table::Host;
use crate::domain::limits::MAX_TEXT;
use crate::domain::marker;
use crate::domain::tool_call::Edit;
use crate::sys::files;

/// A top-level key whose name holds one of these can change which hooks run, or how.
const SENSITIVE: [&str; 9] = [
    "hook",
    "extension",
    "package",
    "security",
    "plugin",
    "marketplace",
    "env",
    "features",
    "projects",
];

/// Whether the edit is known to leave the file's hooks, plugins and environment as they are.
pub fn keeps_hooks(edit: &Edit) -> bool {
    let Ok(before) = files::read_text(&edit.path, MAX_TEXT) else {
        return false;
    };
    let before = before.unwrap_or_default();
    match edit.text.applied_to(&before) {
        Some(after) => has_same_hooks(&edit.path, &before, &after),
        None => false,
    }
}

/// Whether two texts of a settings file are known to have the same hooks, plugins and environment.
pub fn has_same_hooks(file: &Path, before: &str, after: &str) -> bool {
    let (Some(before), Some(after)) = (parse(file, before), parse(file, after)) else {
        return false;
    };
    for key in before.keys().chain(after.keys()) {
        let lower = key.to_lowercase();
        let is_sensitive = SENSITIVE.iter().any(|part| lower.contains(part));
        if is_sensitive && before.get(key) != after.get(key) {
            return false;
        }
    }
    tool_sandbox(&before) == tool_sandbox(&after)
}

/// The variables with which a project's `.env` could turn gate off, in a host that loads it.
pub fn unhooking_variables() -> Vec<&'static str> {
    let mut names = marker::LOCATIONS.to_vec();
    for host in Host::ALL {
        let hooks_off = &host.table().cli.hooks_off;
        if hooks_off.loads_env_file {
            names.extend(hooks_off.switches.split_whitespace());
            names.extend(hooks_off.locations.split_whitespace());
        }
    }
    names
}

/// Qwen Code runs no hook while this is set.
fn tool_sandbox(settings: &Map<String, Value>) -> Option<&Value> {
    settings.get("tools")?.get("executionSandbox")
}

/// `None` if the host would not be able to read it either.
pub(super) fn parse(file: &Path, text: &str) -> Option<Map<String, Value>> {
    let text = text.trim_start_matches('\u{feff}').trim();
    if text.is_empty() {
        return Some(Map::new());
    }
    let extension = file.extension().unwrap_or_default();
    if extension.eq_ignore_ascii_case("toml") {
        return toml::from_str(text).ok();
    }
    if extension.eq_ignore_ascii_case("jsonc") || allows_comments(file) {
        return serde_json::from_value(json::parse_with_comments(text)?).ok();
    }
    serde_json::from_str(text).ok()
}

fn allows_comments(file: &Path) -> bool {
    if file.ends_with("opencode.json") || file.ends_with("opencode/config.json") {
        return true;
    }
    let folder = file.parent().unwrap_or(file);
    Host::ALL
        .iter()
        .any(|host| host.install.allows_comments && folder.ends_with(host.folder))
}
