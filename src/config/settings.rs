//! What one config file says. Both files have this form.

use std::path::Path;

use serde::Deserialize;

use super::problem::Problem;
use super::toml_file::in_any_case;
use super::zones::zones;
use super::{agents, budget, checks, commit, done, guards, loops, prices, undo};
use crate::domain::model::ModelPattern;
use crate::rules::launch::OnHeavy;
use crate::rules::paths::Zone;
use crate::sys::env;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub superheavy_pattern: Option<ModelPattern>,
    pub light_pattern: Option<ModelPattern>,
    pub allow: Vec<String>,
    pub notify: Option<bool>,
    pub notify_command: Vec<String>,
    pub throttle_seconds: Option<f64>,
    #[serde(deserialize_with = "in_any_case")]
    pub on_heavy: Option<OnHeavy>,
    pub downgrade_to: Option<String>,
    pub budget: budget::Section,
    pub prices: prices::Prices,

    pub files: guards::Files,
    pub commands: guards::Commands,
    pub undo: undo::Section,

    pub commit: commit::Section,
    pub checks: checks::Section,
    pub done: done::Section,

    #[serde(rename = "loop")]
    pub loops: loops::Section,
    pub agents: agents::Section,
    pub run: agents::RunSection,

    /// Whether the file has a syntax error or a bad value, or cannot be read.
    #[serde(skip)]
    pub has_errors: bool,
    /// For a file with a mistake: its other reading and its last valid copy. Like a project, these can only tighten.
    #[serde(skip)]
    pub(super) fallbacks: Vec<Settings>,
}

impl Settings {
    /// What this file's `[files] forbidden` covers in the project at `root`.
    pub fn forbidden_zones(&self, root: &Path) -> Vec<Zone> {
        let mut forbidden = Vec::new();
        for layer in self.with_fallbacks() {
            forbidden.extend(zones(root, &layer.files.forbidden));
        }
        forbidden
    }

    /// For a check or a commit, which must not pass on a file that gate could only partly read.
    pub fn ensure_no_errors(&self, problems: &[Problem]) -> anyhow::Result<()> {
        if !self.has_errors {
            return Ok(());
        }
        let lines: Vec<String> = problems.iter().map(ToString::to_string).collect();
        anyhow::bail!("{}", lines.join(" "))
    }

    /// These settings, then their fallbacks.
    pub(super) fn with_fallbacks(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.fallbacks)
    }

    /// Makes `[files] fence` absolute, for use from a project with another root.
    pub(super) fn anchor_fences(&mut self, root: &Path) {
        for folder in &mut self.files.fence {
            *folder = root.join(env::expand_home(folder.clone()));
        }
        for fallback in &mut self.fallbacks {
            fallback.anchor_fences(root);
        }
    }

    /// Keeps the restrictions of `other` in force beside these settings.
    pub(super) fn tighten_with(&mut self, mut other: Self) {
        self.commit.tighten_with(&other.commit);
        self.checks.tighten_with(&other.checks);
        // One command would otherwise break the same rule twice.
        for layer in self.with_fallbacks() {
            let known = &layer.commands.rules;
            other.commands.rules.retain(|rule| !known.contains(rule));
        }
        self.fallbacks.push(other);
    }
}

/// Whose file it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    User,
    Project,
}

/// These loosen, or are a matter of personal taste.
const USER_ONLY: &[&str] = &[
    "light_pattern",
    "allow",
    "notify",
    "notify_command",
    "throttle_seconds",
    "downgrade_to",
    "prices",
    "undo",
    "files.disable",
    "commands.disable",
    "loop.risk.ordinary",
    "run.allow",
];

const PROJECT_ONLY: &[&str] = &["commit", "checks"];

impl Owner {
    /// The keys that count only in the other file, and that file's name for a message.
    pub(super) fn foreign_keys(self) -> (&'static [&'static str], &'static str) {
        match self {
            Self::User => (PROJECT_ONLY, "a project's file"),
            Self::Project => (USER_ONLY, "the user's file"),
        }
    }
}
