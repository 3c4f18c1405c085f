//! The `[commit]` table. It counts only in a project's file.

use serde::{Deserialize, Serialize};

use super::toml_file::in_any_case;
use crate::rules::budget::Cap;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Section {
    #[serde(deserialize_with = "in_any_case")]
    pub behavior: Option<Behavior>,
    pub forbidden_patterns: Vec<String>,
    /// Files, in gitignore syntax, in which the forbidden patterns may appear.
    pub patterns_allowed_in: Vec<String>,
    pub max_diff_lines: Option<Cap>,
}

impl Section {
    pub(super) fn tighten_with(&mut self, other: &Self) {
        if other.behavior == Some(Behavior::Fail) {
            self.behavior = other.behavior;
        }
        for pattern in &other.forbidden_patterns {
            if !self.forbidden_patterns.contains(pattern) {
                self.forbidden_patterns.push(pattern.clone());
            }
        }
        if let Some(most) = other.max_diff_lines {
            self.max_diff_lines = Some(most.min(self.max_diff_lines.unwrap_or(Cap::Unlimited)));
        }
    }
}

/// What a broken commit rule does to the commit.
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
