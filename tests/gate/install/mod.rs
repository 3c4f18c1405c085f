//! Installing gate by either route, and checking that it works.

mod doctor;
mod hosts;
mod launcher;
mod plugin;
mod register;
mod round_trip;
mod status;
mod upgrade;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::sandbox::{GATE, Ran, Sandbox, run};

const SETTINGS: &str = "~/.claude/settings.json";
const SOURCE: &str = env!("CARGO_MANIFEST_DIR");

fn json_in(sandbox: &Sandbox, path: &str) -> Value {
    serde_json::from_str(&sandbox.read(path)).unwrap()
}

/// Each handler's command under one event, in order.
fn commands(groups: &Value) -> Vec<&str> {
    let handlers = groups
        .as_array()
        .into_iter()
        .flatten()
        .flat_map(|group| group["hooks"].as_array().unwrap());
    handlers
        .map(|handler| handler["command"].as_str().unwrap())
        .collect()
}

fn group(command: &str) -> Value {
    json!({"hooks": [{"type": "command", "command": command}]})
}

/// Runs a hook line as a host does.
fn run_line(sandbox: &Sandbox, line: &str, payload: &Value) -> Ran {
    run(
        sandbox.command("sh").args(["-c", line]),
        payload.to_string(),
    )
}

/// A gate of its own at this path. `cp` writes it, for the reason that `Sandbox::script` gives.
fn gate_at(sandbox: &Sandbox, path: &str) -> PathBuf {
    let path = sandbox.path(path);
    let copy = r#"mkdir -p "${1%/*}" && { ln "$0" "$1" 2>/dev/null || cp "$0" "$1"; }"#;
    run(
        sandbox.command("sh").args(["-c", copy, GATE]).arg(&path),
        "",
    )
    .ok();
    path
}

/// The records that Claude Code keeps of a plugin, here one that runs from the source.
fn install_plugin(sandbox: &Sandbox, enabled: bool) {
    let plugins =
        json!({"version": 2, "plugins": {"gate@gate": [{"scope": "user", "installPath": SOURCE}]}});
    sandbox.write(
        "~/.claude/plugins/installed_plugins.json",
        plugins.to_string(),
    );
    sandbox.write(
        SETTINGS,
        json!({"enabledPlugins": {"gate@gate": enabled}}).to_string(),
    );
}

fn edit_json(sandbox: &Sandbox, path: &str, change: impl FnOnce(&mut Value)) {
    let mut value = json_in(sandbox, path);
    change(&mut value);
    sandbox.write(path, value.to_string());
}

/// Every file under a folder, relative to it and sorted.
fn files_under(folder: &Path) -> Vec<String> {
    let entries = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .build()
        .flatten();
    let files = entries.filter(|entry| !entry.path().is_dir());
    let mut names: Vec<_> = files
        .map(|file| {
            file.path()
                .strip_prefix(folder)
                .unwrap()
                .display()
                .to_string()
        })
        .collect();
    names.sort();
    names
}
