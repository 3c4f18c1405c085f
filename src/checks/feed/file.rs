//! `.gate/run/livefeed.json`, which has LoopGoal's fields and a few more.

use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::checks::diagnostic::Diagnostic;
use crate::checks::report::{CheckResult, Report};
use crate::domain::text::{clipped, counted, one_line};
use crate::domain::time::Time;
use crate::git::Repo;
use crate::store::document::{self, Document, Unusable};
use crate::sys::{files, output};

/// From the repository's top.
pub const FOLDER: &str = ".gate/run";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Feed {
    pub status: Status,
    pub can_commit: bool,
    /// Whether files have changed since the checks behind this result began.
    pub stale: bool,
    pub errors: Vec<Diagnostic>,
    pub stats: Stats,
    pub checks: Vec<CheckResult>,
    /// Files that the checks themselves change and git does not ignore.
    pub check_outputs: Vec<String>,
    pub started_at: Time,
    pub updated_at: Time,
    /// The same as `updated_at`: an idle daemon writes nothing.
    pub heartbeat: Time,
    pub latency_ms: String,
    /// The digest of the content that this result is about.
    pub content: String,
    /// `content`, while a commit may go ahead.
    pub verification_token: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passing,
    #[default]
    Failing,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Stats {
    pub total_errors: usize,
    /// The checks' names.
    pub runtimes: Vec<String>,
}

impl Document for Feed {
    const VERSION: u32 = 1;
}

impl Feed {
    /// Its content, times and `stale` are still to be set.
    pub fn of_report(report: Report) -> Self {
        let mut stats = Stats::default();
        for result in &report.outcomes {
            stats.total_errors += result.errors.len();
            stats.runtimes.push(result.name.clone());
        }
        let status = if report.passed() {
            Status::Passing
        } else {
            Status::Failing
        };
        Self {
            status,
            errors: report.errors(),
            stats,
            checks: report.outcomes,
            ..Self::default()
        }
    }

    /// A failure of gate's own, and not of a check.
    pub fn of_error(message: &str) -> Self {
        Self {
            errors: vec![Diagnostic::plain("gate", message)],
            stats: Stats {
                total_errors: 1,
                runtimes: Vec::new(),
            },
            ..Self::default()
        }
    }

    pub fn path(repo: &Repo) -> PathBuf {
        repo.root.join(FOLDER).join("livefeed.json")
    }

    pub fn load(repo: &Repo) -> Result<Option<Self>, Unusable> {
        document::load(&Self::path(repo))
    }

    /// Keeps the feed out of the content that it is about.
    pub fn hide_from_git(repo: &Repo) -> Result<()> {
        let ignore_file = repo.root.join(FOLDER).join(".gitignore");
        if ignore_file.exists() {
            return Ok(());
        }
        files::write_state(&ignore_file, b"*\n")
    }

    pub fn save(&self, repo: &Repo) -> Result<()> {
        Self::hide_from_git(repo)?;
        document::save(&Self::path(repo), self)
    }

    pub fn set_times(&mut self, start: Time, end: Time) {
        self.started_at = start;
        self.updated_at = end;
        self.heartbeat = end;
        self.latency_ms = format!("{}ms", end.since(start).as_millis());
    }

    /// Sets `stale`, and what follows from it.
    pub fn with_stale(mut self, stale: bool) -> Self {
        self.stale = stale;
        self.can_commit = self.status == Status::Passing && !stale;
        self.verification_token = if self.can_commit {
            Some(self.content.clone())
        } else {
            None
        };
        self
    }

    /// Every check's errors. `errors` is cut short, and one check's could fill it.
    pub fn all_errors(&self) -> Vec<Diagnostic> {
        if self.checks.is_empty() {
            return self.errors.clone();
        }
        let mut errors = Vec::new();
        for check in &self.checks {
            errors.extend_from_slice(&check.errors);
        }
        errors
    }
}

/// The result and its errors, safe to print.
impl fmt::Display for Feed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (style, word) = if self.status == Status::Passing {
            (output::GOOD, "passing")
        } else {
            (output::BAD, "failing")
        };
        f.write_str(&output::styled(style, word))?;
        if self.stats.total_errors > 0 {
            write!(f, ", {}", counted(self.stats.total_errors as u64, "error"))?;
        }
        if self.stale {
            write!(f, " {}", output::styled(output::WARNING, "(stale)"))?;
        }
        for error in &self.errors {
            write!(f, "\n  {}", describe(error))?;
        }
        if !self.check_outputs.is_empty() {
            let outputs = clipped(&self.check_outputs.join(", "), 200);
            write!(
                f,
                "\nThe checks write {outputs}; until git ignores that, a commit has to run them again."
            )?;
        }
        Ok(())
    }
}

/// One line. It is escaped again because anyone may have written the file that it came from.
pub fn describe(error: &Diagnostic) -> String {
    one_line(&format!("[{}] {error}", error.source)).into_owned()
}
