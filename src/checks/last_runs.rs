//! How each check's latest run went. The Stop hook asks, so that it does not nag. Losing this costs one reminder.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::receipts;
use crate::config::checks::Check;
use crate::domain::time::Time;
use crate::git::Repo;
use crate::store::document::{self, Document};
use crate::sys::clock;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct LastRuns {
    /// By stage and name.
    checks: BTreeMap<String, LastRun>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct LastRun {
    /// Tells the check from an earlier one of the same name.
    definition: String,
    duration_ms: u64,
    /// The first of the failures since it last passed.
    pub failing_since: Option<Time>,
    /// If it passed: a file time before which it saw every write.
    pub passed_at: Option<SystemTime>,
    #[serde(default)]
    pub has_ever_passed: bool,
}

/// One run that came to its end.
pub struct Finished<'a> {
    pub check: &'a Check,
    pub passed: bool,
    /// `None` if a receipt stood in for the run, or nobody timed it.
    pub duration: Option<Duration>,
}

impl Document for LastRuns {
    const VERSION: u32 = 1;
}

impl LastRuns {
    pub fn load(repo: &Repo) -> Self {
        document::load_or_default(&file(repo))
    }

    /// The default if the check has never run.
    pub fn of(&self, check: &Check) -> LastRun {
        match self.checks.get(&name(check)) {
            Some(run) if run.definition == definition(check) => run.clone(),
            _ => LastRun {
                definition: definition(check),
                ..LastRun::default()
            },
        }
    }
}

impl LastRun {
    pub fn duration(&self) -> Duration {
        Duration::from_millis(self.duration_ms)
    }
}

/// `seen_until` is a file time before which the runs saw every write.
pub fn record(repo: &Repo, runs: &[Finished<'_>], seen_until: Option<SystemTime>) {
    if runs.is_empty() {
        return;
    }
    let _ = document::update(&file(repo), |all: &mut LastRuns| {
        for run in runs {
            let mut last = all.of(run.check);
            if let Some(duration) = run.duration {
                last.duration_ms = duration.as_millis() as u64;
            }
            if run.passed {
                last.failing_since = None;
                last.passed_at = seen_until;
                last.has_ever_passed = true;
            } else {
                last.failing_since.get_or_insert_with(clock::now);
                last.passed_at = None;
            }
            all.checks.insert(name(run.check), last);
        }
    });
}

fn name(check: &Check) -> String {
    format!("{} {}", check.stage.name(), check.name)
}

fn definition(check: &Check) -> String {
    receipts::key(check, "")
}

fn file(repo: &Repo) -> PathBuf {
    repo.state_dir().join("last-runs.json")
}
