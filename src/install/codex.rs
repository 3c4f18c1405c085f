//! What only Codex needs from its user: trust in each hook, and a pattern that knows its models.

use crate::config::Config;

pub const TRUST_STEP: &str = "Codex skips a hook until you trust it, and `codex exec` does so silently: start `codex` and trust gate's in /hooks.";

/// Nothing once the user or the project has set a pattern.
pub fn pattern_advice(config: &Config) -> Option<String> {
    let advice = "The default superheavy_pattern matches no OpenAI model, so in Codex only the counts apply until \
                  you set one, such as \"opus|fable|astra\", in";
    let is_default = config.layers().all(|layer| layer.superheavy_pattern.is_none());
    is_default.then(|| format!("{advice} {}.", crate::sys::places::config_file().display()))
}
