//! The plugin's files agree with the crate, and with what `gate register` installs.

use std::fs;
use std::path::Path;

use regex::Regex;
use serde_json::Value;

use super::{SETTINGS, SOURCE, files_under, json_in};
use crate::sandbox::Sandbox;

fn source(path: &str) -> String {
    fs::read_to_string(Path::new(SOURCE).join(path)).unwrap()
}

pub fn source_json(path: &str) -> Value {
    serde_json::from_str(&source(path)).unwrap()
}

#[test]
fn the_plugin_its_marketplace_and_its_launcher_have_the_crates_version() {
    let version = env!("CARGO_PKG_VERSION");
    assert_eq!(
        source_json(".claude-plugin/plugin.json")["version"],
        version
    );
    assert_eq!(source_json(".codex-plugin/plugin.json")["version"], version);
    assert_eq!(
        source_json(".claude-plugin/marketplace.json")["plugins"][0]["version"],
        version
    );
    // The wheel and the npm packages are made with the crate's.
    assert!(source("hooks/launch.sh").contains(&format!("\nversion={version}\n")));
}

#[test]
fn the_plugin_hears_whatever_a_registered_gate_hears() {
    let sandbox = Sandbox::new();
    sandbox.gate(&["register", "--harness", "all"]).ok();
    let pairs = [
        (
            json_in(&sandbox, SETTINGS)["hooks"].take(),
            "hooks/hooks.json",
        ),
        (
            json_in(&sandbox, "~/.factory/hooks.json"),
            "hooks/hooks.json",
        ),
        (
            json_in(&sandbox, "~/.claude/skills/gate/hooks/recent.json")["hooks"].take(),
            "hooks/recent.json",
        ),
    ];
    for (registered, file) in pairs {
        for (event, groups) in registered.as_object().unwrap() {
            let group = source_json(file)["hooks"][event][0].take();
            assert!(group.is_object(), "{file} lacks {event}");
            let matcher = Regex::new(group["matcher"].as_str().unwrap_or("")).unwrap();
            let tools = groups[0]["matcher"]
                .as_str()
                .unwrap_or("")
                .trim_matches(['^', '(', ')', '$']);
            assert!(
                tools.split('|').all(|tool| matcher.is_match(tool)),
                "{event}: {tools}"
            );
        }
    }
}

#[test]
fn register_installs_every_command_and_skill_of_the_plugin() {
    let sandbox = Sandbox::new();
    sandbox.gate(&["register"]).ok();
    for folder in ["commands", "skills"] {
        let installed = sandbox.path("~/.claude/skills/gate").join(folder);
        assert_eq!(
            files_under(&installed),
            files_under(&Path::new(SOURCE).join(folder))
        );
    }
}

#[test]
fn the_model_cannot_invoke_a_command_and_none_runs_a_shell() {
    for name in files_under(&Path::new(SOURCE).join("commands")) {
        let text = source(&format!("commands/{name}"));
        assert!(
            text.contains("\ndisable-model-invocation: true\n") && !text.contains('!'),
            "{name}"
        );
    }
}
