//! Claude Code reloads its settings while a session runs. This tells when a change would turn gate off.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::TABLE;
use crate::domain::event::Event;
use crate::domain::marker;
use crate::hosts::{caller, settings};
use crate::store::mark::Mark;
use crate::store::session::Session;
use crate::sys::{env, files};

const OFF_SWITCH: &str = "disableAllHooks";

/// An event at which gate decides, and the tool if the event has one.
type Hook = (&'static str, &'static str);

const NEEDED_HOOKS: [Hook; 7] = [
    ("PreToolUse", "Agent"),
    ("PreToolUse", "Workflow"),
    ("PreToolUse", "Bash"),
    ("PreToolUse", "Write"),
    ("PreToolUse", "Edit"),
    ("Stop", ""),
    ("ConfigChange", ""),
];

/// Remembers which files make gate run, for judging later changes.
pub fn note(event: &Event) {
    let mut all = Vec::new();
    let mut is_off = false;
    for file in settings_files(event) {
        let settings = read(&file);
        is_off = settings[OFF_SWITCH].as_bool().unwrap_or(is_off);
        all.push((file, settings));
    }
    for (file, settings) in &all {
        for hook in NEEDED_HOOKS {
            if runs_gate(settings, hook) {
                installed_by(event, file, hook).set();
            }
        }
        for key in keys_that_disable_gate(settings) {
            // If the switch wins, it was saved after the client loaded its settings: a compaction is a start too.
            if key != OFF_SWITCH || !is_off {
                overruled(event, file, &key).set();
            }
        }
    }
}

pub fn key_that_drops_gate(event: &Event, changed: &Path) -> Option<(String, PathBuf)> {
    if changed.extension()? != "json" {
        return None;
    }
    // A change to one file makes the client reload them all, also one whose own change was refused.
    for file in [changed.to_owned()]
        .into_iter()
        .chain(settings_files(event))
    {
        if let Some(key) = key_in(event, &file) {
            return Some((key, file));
        }
    }
    None
}

fn key_in(event: &Event, file: &Path) -> Option<String> {
    let settings = read(file);
    for key in keys_that_disable_gate(&settings) {
        if !overruled(event, file, &key).is_set() {
            return Some(key);
        }
    }
    for hook in NEEDED_HOOKS {
        if !runs_gate(&settings, hook) && installed_by(event, file, hook).is_set() {
            return Some("hooks".to_owned());
        }
    }
    None
}

/// From the weakest to the strongest.
fn settings_files(event: &Event) -> [PathBuf; 3] {
    let project = caller::project_dir().unwrap_or_else(|| event.cwd.clone());
    let folder = project.join(TABLE.folder);
    [
        TABLE.user_folder().join("settings.json"),
        folder.join("settings.json"),
        folder.join("settings.local.json"),
    ]
}

/// A file that is missing or broken says nothing, to the client as well.
fn read(file: &Path) -> Value {
    let text = files::read_small(file).unwrap_or_default();
    Value::Object(settings::parse(file, &text).unwrap_or_default())
}

/// Set if gate ran although the session began with this key, so another file outranks it.
fn overruled(event: &Event, file: &Path, key: &str) -> Mark {
    Session::new(&event.session).mark(&format!("overruled {key} in {}", file.display()))
}

fn installed_by(event: &Event, file: &Path, (name, tool): Hook) -> Mark {
    Session::new(&event.session).mark(&format!("{name} {tool} installed by {}", file.display()))
}

/// The keys by which these settings would switch gate off, or point it at other files.
fn keys_that_disable_gate(settings: &Value) -> Vec<String> {
    let mut keys = Vec::new();
    for switch in [OFF_SWITCH, "allowManagedHooksOnly"] {
        if settings[switch] == true {
            keys.push(switch.to_owned());
        }
    }
    if has_plugin(settings, false) {
        keys.push("enabledPlugins".to_owned());
    }
    for name in marker::LOCATIONS.into_iter().chain(["HOME"]) {
        if let Some(value) = settings["env"][name].as_str()
            && Some(value) != env::text(name).as_deref()
        {
            keys.push(format!("env.{name}"));
        }
    }
    keys
}

fn runs_gate(settings: &Value, (event, tool): Hook) -> bool {
    if has_plugin(settings, true) {
        return true;
    }
    for group in items(&settings["hooks"][event]) {
        let matcher = group["matcher"].as_str().unwrap_or_default();
        let is_heard = tool.is_empty() || matches(matcher, tool);
        if is_heard && items(&group["hooks"]).iter().any(waits_for_gate) {
            return true;
        }
    }
    false
}

fn items(list: &Value) -> &[Value] {
    match list {
        Value::Array(items) => items,
        _ => &[],
    }
}

fn has_plugin(settings: &Value, enabled: bool) -> bool {
    let Some(plugins) = settings["enabledPlugins"].as_object() else {
        return false;
    };
    plugins
        .iter()
        .any(|(id, state)| id.starts_with("gate@") && *state == enabled)
}

/// Plain names between bars are compared whole, and anything else is a regular expression.
fn matches(matcher: &str, tool: &str) -> bool {
    if matches!(matcher, "" | "*" | ".*") {
        return true;
    }
    if matcher
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '|')
    {
        return matcher.split('|').any(|name| name == tool);
    }
    regex::Regex::new(matcher).is_ok_and(|pattern| pattern.is_match(tool))
}

/// The client ignores the answer of a handler that it does not wait for.
fn waits_for_gate(handler: &Value) -> bool {
    if handler["async"] == true {
        return false;
    }
    let command = handler["command"].as_str().unwrap_or_default();
    let words = match handler["args"][0].as_str() {
        Some(verb) => vec![command.to_owned(), verb.to_owned()],
        None => shlex::split(command).unwrap_or_default(),
    };
    words.windows(2).any(|pair| {
        let program = Path::new(&pair[0]).file_stem().unwrap_or_default();
        program == "gate" && pair[1] == "hook"
    })
}
