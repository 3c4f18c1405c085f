//! The `[commit]` table. It counts only in a project's file.

use serde::{Deserialize, Serialize};

use crate::rules::budget::Cap;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Section {
    #[serde(deserialize_with = "super::in_any_case")]
    pub behavior: Option<Behavior>,
    pub forbidden_patterns: Vec<String>,
    /// Files, in gitignore syntax, in which the forbidden patterns may appear.
    pub patterns_allowed_in: Vec<String>,
    pub max_diff_lines: Option<Cap>,
}

/// What a breach of containment does to the commit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Behavior {
    #[default]
    Fail,
    Warn,
}

impl Behavior {
    pub fn name(self) -> &'static str {
        match self {
            Self::Fail => "fail",
            Self::Warn => "warn",
        }
    }
}
