//! Containment: what an agent's commit may hold.

pub(super) mod content;
mod forbidden_lines;
mod patterns;
pub mod unhooked;
mod violation;

pub use self::violation::{DiffApproval, Violation};
use super::budget::Cap;
use crate::domain::patterns::PathPatterns;

#[derive(Debug, Clone)]
pub struct CommitPolicy {
    pub patterns: Vec<String>,
    pub patterns_allowed_in: PathPatterns,
    pub max_diff_lines: Cap,
    /// False under `behavior = "warn"`.
    pub blocks: bool,
}

impl CommitPolicy {
    /// Whether a commit can be refused for its lines, and not only for its paths.
    pub fn refuses_lines(&self) -> bool {
        self.blocks && (!self.patterns.is_empty() || self.max_diff_lines != Cap::Unlimited)
    }
}

impl Default for CommitPolicy {
    fn default() -> Self {
        Self {
            patterns: Vec::new(),
            patterns_allowed_in: PathPatterns::default(),
            max_diff_lines: Cap::Unlimited,
            blocks: true,
        }
    }
}

/// A comment is no message, but `#12 is fixed` is one.
pub fn is_blank(message: &str) -> bool {
    message
        .lines()
        .all(|line| matches!(line.split_whitespace().next(), None | Some("#")))
}
