//! The part of a host's table that says how gate is installed there, and the pieces that hosts share.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use crate::domain::limits::MAX_PAYLOAD;
use crate::sys::files;

pub struct Install {
    /// The events that go in the host's own hook files.
    pub events: &'static [HookEvent],
    /// The files in its folder that can hold hooks. A new event goes in the first.
    pub hook_files: &'static [HookFileName],
    /// Other files in its folder that can turn hooks or plugins off. gate only reads them.
    pub settings_files: &'static [&'static str],
    /// Where, in its folder, gate keeps its own files. The name ends in `gate`.
    pub own_folder: &'static str,
    /// For a host that runs no hook lines: each file of the plugin that does, and its text.
    pub relay: &'static [(&'static str, &'static str)],
    /// For a host that would not offer the shared skill as `/loopgoal`: where a copy of it is.
    pub loop_command: Option<&'static str>,
    /// It refuses the call when a hook line fails.
    pub failure_denies: bool,
    /// It loads a project's hooks only in a folder that the user has trusted.
    pub project_needs_trust: bool,
    /// A project may have its folder for other reasons.
    pub shares_project_folder: bool,
    /// Hook files may have `//` and `/* */` comments.
    pub allows_comments: bool,
    /// It takes each event from the first file that names it, and ignores that event in the later ones.
    pub first_file_wins: bool,
    /// It looks for a project's folder only at the top of the repository.
    pub project_is_repo_root: bool,
    /// `--harness all` includes it even where it does not seem to be installed.
    pub always_in_all: bool,
    /// Why it would load nothing from a file that is valid JSON.
    pub rejects: Option<fn(&SettingsFile) -> Option<String>>,
    /// The setting that keeps it from running any hook.
    pub off_switch: fn(&Settings<'_>) -> Option<String>,
    /// Set if it runs a hook only once its user has reviewed it.
    pub trust: Option<Trust>,
    pub plugins: Plugins,
    /// Set if it loads a whole plugin from a folder, with no marketplace.
    pub local_plugin: Option<LocalPlugin>,
    pub probe: Probe,
}

impl Install {
    /// A host with no plugins and no oddities. A table overrides what differs.
    pub const PLAIN: Self = Self {
        events: &[],
        hook_files: &[],
        settings_files: &[],
        own_folder: "hooks/gate",
        relay: &[],
        loop_command: None,
        failure_denies: false,
        project_needs_trust: false,
        shares_project_folder: false,
        allows_comments: false,
        first_file_wins: false,
        project_is_repo_root: false,
        always_in_all: false,
        rejects: None,
        off_switch: |_| None,
        trust: None,
        plugins: Plugins {
            root_variables: &[],
            switches: |_| BTreeMap::new(),
            folder: |_, _, _| None,
        },
        local_plugin: None,
        probe: Probe {
            event: "PreToolUse",
            edit: |_, _| Value::Null,
            is_denial: |reply| reply["hookSpecificOutput"]["permissionDecision"] == "deny",
        },
    };
}

#[derive(Debug, Clone, Copy)]
pub struct HookEvent {
    pub name: &'static str,
    /// The tools that it fires for.
    pub matcher: Option<&'static str>,
}

impl HookEvent {
    pub const fn always(name: &'static str) -> Self {
        Self {
            name,
            matcher: None,
        }
    }

    pub const fn for_tools(name: &'static str, matcher: &'static str) -> Self {
        Self {
            name,
            matcher: Some(matcher),
        }
    }
}

pub struct HookFileName {
    pub name: &'static str,
    /// The file that the host reads in its place, for as long as this one does not exist.
    pub fallback: Option<&'static str>,
    pub shape: Shape,
    pub only_in_projects: bool,
}

impl HookFileName {
    pub const fn new(name: &'static str, shape: Shape) -> Self {
        Self {
            name,
            fallback: None,
            shape,
            only_in_projects: false,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// The events are under a `hooks` key.
    Wrapped,
    /// The events are the file's own keys.
    Bare,
    /// As `Wrapped`, beside `"version": 1`, and an event lists its handlers with no groups.
    Flat,
}

/// One of a host's JSON files, parsed.
#[derive(Debug)]
pub struct SettingsFile {
    pub path: PathBuf,
    pub has_byte_order_mark: bool,
    pub root: Map<String, Value>,
}

/// What a session would load.
pub struct Settings<'a> {
    pub user_folder: &'a Path,
    /// The hook files of the user and the project, from the weakest to the strongest.
    pub files: Vec<&'a SettingsFile>,
}

pub struct Trust {
    /// What the user has to do, as a sentence.
    pub step: &'static str,
    /// Where the user does it.
    pub place: &'static str,
    /// Whether the user, whose folder this is, has reviewed all these hooks as they are now, and left them on.
    pub is_given: fn(&Path, &[LoadedHook<'_>]) -> bool,
}

pub struct LoadedHook<'a> {
    /// A file's path, or for a plugin `<id>:<file>`.
    pub source: &'a str,
    pub event: &'a str,
    pub matcher: Option<&'a str>,
    pub group_index: usize,
    pub handler_index: usize,
    pub handler: &'a Value,
}

pub struct Plugins {
    /// The variables that it sets to a plugin's folder, for that plugin's hooks.
    pub root_variables: &'static [&'static str],
    /// Whether each plugin is on, by an id such as `gate@gate`.
    pub switches: fn(&Settings<'_>) -> BTreeMap<String, bool>,
    /// The folder that a session in `cwd` would load an installed plugin from.
    pub folder: fn(user_folder: &Path, id: &str, cwd: &Path) -> Option<PathBuf>,
}

/// The plugin that `gate register` writes. It has the chat commands, the loop skill and the launch module.
pub struct LocalPlugin {
    /// Relative to the host's folder, with a `/` at its end.
    pub folder: &'static str,
    /// As `Plugins::switches` names it.
    pub id: &'static str,
    /// Each file's path in the plugin, and its text.
    pub files: &'static [(&'static str, &'static str)],
    /// The events that older clients lack, and would complain of in their settings.
    pub recent_events: &'static [HookEvent],
    /// The first client that runs the launch module.
    pub module_needs: &'static str,
}

/// How `gate doctor` tries a hook line.
pub struct Probe {
    /// The event that comes before a tool call.
    pub event: &'static str,
    /// The payload of a call that writes `file`.
    pub edit: fn(file: &str, cwd: &str) -> Value,
    pub is_denial: fn(reply: &Value) -> bool,
}

/// A `PreToolUse` payload for [`Probe::edit`].
pub(super) fn pre_tool_use(tool: &str, input: Value, cwd: &str) -> Value {
    json!({
        "hook_event_name": "PreToolUse",
        "session_id": "doctor",
        "cwd": cwd,
        "tool_name": tool,
        "tool_input": input,
    })
}

/// Says where `key` is true, if the last of these files that has it says so.
pub(super) fn switch_set_in(files: &[&SettingsFile], key: &str) -> Option<String> {
    let file = files.iter().rfind(|file| file.root.contains_key(key))?;
    if file.root[key] != true {
        return None;
    }
    Some(format!("`{key}` in {}", file.path.display()))
}

/// The `enabledPlugins` of all the files. A later file has the last word.
pub(super) fn enabled_plugins(settings: &Settings<'_>) -> BTreeMap<String, bool> {
    let mut switches = BTreeMap::new();
    for file in &settings.files {
        let Some(Value::Object(plugins)) = file.root.get("enabledPlugins") else {
            continue;
        };
        for (id, state) in plugins {
            switches.insert(id.clone(), *state != false);
        }
    }
    switches
}

/// The folder in a host's record of a plugin, unless it was installed for another project.
pub(super) fn install_path(record: &Value, cwd: &Path) -> Option<PathBuf> {
    if let Some(project) = record["projectPath"].as_str()
        && !cwd.starts_with(project)
    {
        return None;
    }
    record["installPath"].as_str().map(PathBuf::from)
}

/// A host's own record that gate cannot read counts as an empty one.
pub(super) fn read_record(file: &Path) -> Value {
    match files::read_text(file, MAX_PAYLOAD) {
        Ok(Some(text)) => serde_json::from_str(&text).unwrap_or_default(),
        Ok(None) | Err(_) => Value::Null,
    }
}
