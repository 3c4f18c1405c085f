//! The `[files]` and `[commands]` tables.

use std::path::PathBuf;

use serde::Deserialize;

use super::toml_file::in_any_case;
use crate::domain::verdict::Severity;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Files {
    pub forbidden: Vec<String>,
    pub fence: Vec<PathBuf>,
    pub secret: Vec<String>,
    pub disable: Vec<String>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Commands {
    pub rules: Vec<CommandRule>,
    pub disable: Vec<String>,
}

/// A team's own rule: a program, and words that follow it.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(expecting = "a table with `words`")]
pub struct CommandRule {
    pub words: Vec<String>,
    #[serde(default, deserialize_with = "in_any_case")]
    pub action: Option<Severity>,
    pub reason: Option<String>,
}
