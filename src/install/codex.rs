//! What is particular to Codex: a strict hook file, trust in each hook, and models that the default pattern misses.

use anyhow::{Result, bail};
use serde_json::Value;

use super::hook_file::HookFile;
use crate::config::{self, Config};
use crate::hosts::Host;
use crate::sys::places;

pub const TRUST_STEP: &str = "Codex skips a hook until you trust it, and `codex exec` does so silently: start `codex` and trust gate's in /hooks.";

/// Nothing once the user or the project has set a pattern.
pub fn pattern_advice(config: &Config) -> Option<String> {
    let advice = "The default superheavy_pattern matches no OpenAI model, so in Codex only the counts apply until \
                  you set one, such as \"opus|fable|astra\", in";
    let is_default = config
        .layers()
        .all(|layer| layer.superheavy_pattern.is_none());
    is_default.then(|| format!("{advice} {}.", places::config_file().display()))
}

pub(super) fn accepts(file: &HookFile) -> Result<()> {
    match file
        .root
        .keys()
        .find(|key| !["hooks", "description"].contains(&key.as_str()))
    {
        Some(key) => bail!(
            "Codex loads nothing from {}, because of its key `{key}`",
            file.path.display()
        ),
        None => Ok(()),
    }
}

/// The user's `config.toml`, or nothing if it does not parse.
pub(super) fn settings() -> Value {
    config::read_toml(&Host::Codex.user_folder().join("config.toml")).unwrap_or_default()
}

/// Whether the user has reviewed this hook and left it on. Only Codex can tell whether it has changed since.
pub(super) fn is_trusted(
    settings: &Value,
    source: &str,
    event: &str,
    [group, handler]: [usize; 2],
) -> bool {
    let snake_case: String = event
        .chars()
        .flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain([c]))
        .collect();
    let key = format!(
        "{source}:{}:{group}:{handler}",
        snake_case.trim_start_matches('_').to_lowercase()
    );
    let state = &settings["hooks"]["state"][key];
    state["trusted_hash"].is_string() && state["enabled"] != false
}
