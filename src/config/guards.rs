//! The `[files]` and `[commands]` tables.

use std::path::PathBuf;

use serde::Deserialize;

use crate::rules::packs::Spec;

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
    pub rules: Vec<Spec>,
    pub disable: Vec<String>,
}
