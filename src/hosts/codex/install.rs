//! How gate is installed in Codex, which reads its hook file strictly and wants each hook reviewed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::hosts::install::{
    self, HookEvent, HookFileName, Install, LoadedHook, Plugins, Probe, Settings, SettingsFile,
    Shape, Trust,
};
use crate::sys::files;

pub const INSTALL: Install = Install {
    events: EVENTS,
    hook_files: &[HookFileName::new("hooks.json", Shape::Wrapped)],
    rejects: Some(rejects),
    off_switch,
    trust: Some(Trust {
        step: "Codex skips a hook until you trust it, and `codex exec` does so silently: \
               start `codex` and trust gate's in /hooks.",
        place: "Codex's /hooks",
        is_given: is_trusted,
    }),
    plugins: Plugins {
        root_variables: &["CLAUDE_PLUGIN_ROOT", "PLUGIN_ROOT"],
        switches: plugin_switches,
        folder: plugin_folder,
    },
    probe: Probe {
        edit,
        ..Install::PLAIN.probe
    },
    ..Install::PLAIN
};

/// Any change to a hook needs a new review, so the matchers take every tool and need never change.
const EVENTS: &[HookEvent] = &[
    HookEvent::for_tools("PreToolUse", ".*"),
    HookEvent::for_tools("PostToolUse", ".*"),
    HookEvent::for_tools("PermissionRequest", ".*"),
    HookEvent::always("SubagentStart"),
    HookEvent::always("SubagentStop"),
    HookEvent::always("Stop"),
    HookEvent::always("SessionStart"),
    HookEvent::always("SessionEnd"),
    HookEvent::always("UserPromptSubmit"),
    HookEvent::always("Interrupt"),
];

fn rejects(file: &SettingsFile) -> Option<String> {
    if file.has_byte_order_mark {
        return Some("its byte order mark".to_owned());
    }
    for key in file.root.keys() {
        if key != "hooks" && key != "description" {
            return Some(format!("its key `{key}`"));
        }
    }
    None
}

/// The user's `config.toml`, or nothing if it does not parse.
fn user_config(user_folder: &Path) -> Value {
    let text = files::read_small(&user_folder.join("config.toml")).unwrap_or_default();
    toml::from_str(&text).unwrap_or_default()
}

fn off_switch(settings: &Settings<'_>) -> Option<String> {
    if user_config(settings.user_folder)["features"]["hooks"] == false {
        return Some("`features.hooks` in its config.toml".to_owned());
    }
    None
}

fn is_trusted(user_folder: &Path, hooks: &[LoadedHook<'_>]) -> bool {
    let config = user_config(user_folder);
    for hook in hooks {
        let key = format!(
            "{}:{}:{}:{}",
            hook.source,
            snake_case(hook.event),
            hook.group_index,
            hook.handler_index
        );
        let state = &config["hooks"]["state"][key];
        if state["enabled"] == false || state["trusted_hash"] != trust_hash(hook) {
            return false;
        }
    }
    true
}

/// What Codex stores at a review: a hash of the hook as sorted JSON, with its defaults filled in.
fn trust_hash(hook: &LoadedHook<'_>) -> String {
    let mut handler = json!({"async": false});
    if let Value::Object(fields) = hook.handler {
        for (key, value) in fields {
            handler[key] = value.clone();
        }
    }
    let timeout = handler["timeout"].as_u64();
    handler["timeout"] = match hook.event {
        "SessionEnd" | "Interrupt" => timeout.unwrap_or(1).clamp(1, 3).into(),
        _ => timeout.unwrap_or(600).into(),
    };
    let mut identity = json!({"event_name": snake_case(hook.event), "hooks": [handler]});
    if let Some(matcher) = hook.matcher {
        identity["matcher"] = matcher.into();
    }
    identity.sort_all_objects();
    let hash = hmac_sha256::Hash::hash(identity.to_string().as_bytes());
    let digits = hash.map(|byte| format!("{byte:02x}"));
    format!("sha256:{}", digits.concat())
}

fn snake_case(name: &str) -> String {
    let mut result = String::new();
    for letter in name.chars() {
        if letter.is_ascii_uppercase() && !result.is_empty() {
            result.push('_');
        }
        result.push(letter.to_ascii_lowercase());
    }
    result
}

fn plugin_switches(settings: &Settings<'_>) -> BTreeMap<String, bool> {
    let mut switches = BTreeMap::new();
    if let Some(plugins) = user_config(settings.user_folder)["plugins"].as_object() {
        for (id, plugin) in plugins {
            switches.insert(id.clone(), plugin["enabled"] != false);
        }
    }
    switches
}

/// The newest version in Codex's cache.
fn plugin_folder(user_folder: &Path, id: &str, _cwd: &Path) -> Option<PathBuf> {
    let (name, marketplace) = id.split_once('@')?;
    let cache = user_folder.join("plugins/cache");
    files::entries(&cache.join(marketplace).join(name))
        .max_by_key(|version| files::modified(version))
}

fn edit(file: &str, cwd: &str) -> Value {
    let patch = format!("*** Begin Patch\n*** Add File: {file}\n+[]\n*** End Patch\n");
    install::pre_tool_use("apply_patch", json!({"command": patch}), cwd)
}
