//! The results of running checks.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::content::Content;
use super::diagnostic::{Diagnostic, MAX_ERRORS};
use crate::config::checks::{Check, Stage};
use crate::domain::text::one_line;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Passed,
    /// It has a receipt for this content, so it did not run.
    Cached,
    /// Nothing under its `paths` changed.
    Skipped,
    Failed,
    TimedOut,
    /// Its program is not installed.
    Missing,
    /// The run was cancelled, or had stopped at an earlier failure.
    Cancelled,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckResult {
    pub name: String,
    pub stage: Stage,
    pub blocking: bool,
    /// It does not block only because it has failed ever since `gate init` tried it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub never_passed: bool,
    pub status: Status,
    pub duration_ms: u64,
    /// At least one for a failure, and at most [`MAX_ERRORS`].
    pub errors: Vec<Diagnostic>,
    /// The whole output, if it ran.
    pub log: Option<PathBuf>,
}

#[derive(Debug, Clone, Default)]
pub struct Report {
    /// One for each check, in order.
    pub outcomes: Vec<CheckResult>,
    /// The working tree when the checks began. `None` if none applied, if the caller gave it, or if the run used
    /// no receipts.
    pub content: Option<Content>,
    /// Whether files changed while the checks ran, in which case they left no receipt.
    pub disturbed: bool,
}

impl Status {
    pub fn is_pass(self) -> bool {
        matches!(self, Self::Passed | Self::Cached)
    }

    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::TimedOut | Self::Missing)
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Cached => "already passed on this content",
            Self::Skipped => "skipped: none of its paths changed",
            Self::Failed => "failed",
            Self::TimedOut => "timed out",
            Self::Missing => "could not run",
            Self::Cancelled => "did not finish",
        }
    }
}

impl CheckResult {
    /// With no duration, errors or log.
    pub(super) fn new(check: &Check, status: Status) -> Self {
        Self {
            name: check.name.clone(),
            stage: check.stage,
            blocking: check.blocking,
            never_passed: false,
            status,
            duration_ms: 0,
            errors: Vec::new(),
            log: None,
        }
    }

    /// Whether it keeps the run from passing.
    pub fn blocks(&self) -> bool {
        self.blocking && !self.status.is_pass() && self.status != Status::Skipped
    }
}

impl Report {
    pub fn passed(&self) -> bool {
        !self.outcomes.iter().any(CheckResult::blocks)
    }

    /// At most [`MAX_ERRORS`] over all checks, the blocking ones' first.
    pub fn errors(&self) -> Vec<Diagnostic> {
        let mut errors = Vec::new();
        for blocking in [true, false] {
            for result in &self.outcomes {
                if result.blocking == blocking {
                    errors.extend_from_slice(&result.errors);
                }
            }
        }
        errors.truncate(MAX_ERRORS);
        errors
    }

    pub fn result_of(&self, check: &Check) -> Option<&CheckResult> {
        let mut results = self.outcomes.iter();
        results.find(|result| result.name == check.name && result.stage == check.stage)
    }

    /// Whether some check was cancelled before it ended.
    pub fn is_cancelled(&self) -> bool {
        self.outcomes
            .iter()
            .any(|result| result.status == Status::Cancelled)
    }
}

/// A line for the check, and for a failure its errors and its log below. It is safe to print.
impl fmt::Display for CheckResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", one_line(&self.name), self.status.words())?;
        if self.duration_ms >= 100 {
            write!(f, " ({:.1}s)", self.duration_ms as f64 / 1000.0)?;
        }
        if !self.status.is_failure() {
            return Ok(());
        }
        if self.never_passed {
            f.write_str(", which does not block until it has passed once")?;
        } else if !self.blocking {
            f.write_str(", which does not block")?;
        }
        for error in &self.errors {
            write!(f, "\n    {error}")?;
        }
        if let Some(log) = &self.log {
            write!(f, "\n    full log: {}", one_line(&log.to_string_lossy()))?;
        }
        Ok(())
    }
}
