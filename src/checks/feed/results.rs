//! The latest result of each preflight check, so that a change reruns only those that it affects.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use anyhow::{Result, ensure};

use super::file::Feed;
use super::installs;
use super::watcher::Change;
use crate::checks::content::Content;
use crate::checks::options::Options;
use crate::checks::report::{CheckResult, Report, Status};
use crate::checks::rules::Rules;
use crate::checks::runner;
use crate::config::PROJECT_FILE;
use crate::config::checks::{Check, Stage};
use crate::domain::time::Time;
use crate::git::Repo;
use crate::sys::clock;

#[derive(Default)]
pub struct Results {
    /// Whether every change gets noted, so that a run need not scan the tree.
    is_watched: bool,
    /// The working tree, apart from `changed`.
    pub content: Content,
    checks: Vec<Check>,
    /// One for each check.
    latest: Vec<CheckResult>,
    /// What has changed since those results. `None` stands for everything.
    changed: Option<BTreeSet<PathBuf>>,
}

pub struct RunStart {
    at: Time,
    content_read: Result<()>,
}

/// A run that was not cancelled.
pub struct FinishedRun {
    /// Its `stale` is still to be set.
    pub feed: Feed,
    /// The checks that ran and passed. Under a watcher they have no receipt yet.
    pub passed: Vec<Check>,
    /// Whether files changed during the run. Known only without a watcher.
    pub disturbed: bool,
}

impl Results {
    pub fn watched() -> Self {
        Self {
            is_watched: true,
            ..Self::default()
        }
    }

    /// Reads these files again, or with `None` the whole tree.
    pub fn update_content(&mut self, repo: &Repo, files: Option<&[PathBuf]>) -> Result<()> {
        let updated = match files {
            Some(files) => self.content.refresh(repo, files),
            None => self.content.reread(repo),
        };
        if updated.is_err() {
            self.invalidate();
        }
        updated
    }

    pub fn note_change(&mut self, change: Change) {
        match (change, &mut self.changed) {
            (Change::File(file), Some(changed)) => {
                changed.insert(file);
            }
            _ => self.invalidate(),
        }
    }

    /// Makes the next run read the whole tree and run every check.
    fn invalidate(&mut self) {
        self.changed = None;
    }

    /// Reads what has changed. It is apart from the run so that one thread allocates all content: the memory that
    /// one thread has freed is not reused by another, and the daemon would hold a large tree twice.
    pub fn start(&mut self, repo: &Repo) -> RunStart {
        let at = clock::now();
        if installs::have_changed(repo) {
            self.invalidate();
        }
        let changed = self.changed_files();
        RunStart {
            at,
            content_read: self.update_content(repo, changed.as_deref()),
        }
    }

    fn changed_files(&self) -> Option<Vec<PathBuf>> {
        let changed = self.changed.as_ref()?;
        Some(changed.iter().cloned().collect())
    }

    /// `None` if it was cancelled. An error that keeps the checks from running reads as failing.
    pub fn run(
        &mut self,
        repo: &Repo,
        start: RunStart,
        cancel: &AtomicBool,
    ) -> Option<FinishedRun> {
        let report = match start.content_read {
            Ok(()) => self.run_affected(repo, cancel),
            Err(error) => Err(error),
        };
        let mut run = match report {
            Ok(report) if report.is_cancelled() => return None,
            Ok(report) => self.merge(report),
            Err(error) => {
                self.invalidate();
                FinishedRun {
                    feed: Feed::of_error(&format!("{error:#}")),
                    passed: Vec::new(),
                    disturbed: false,
                }
            }
        };
        installs::record(repo, &self.checks, &self.latest);
        run.feed.content = self.content.digest();
        run.feed.set_times(start.at, clock::now());
        Some(run)
    }

    fn run_affected(&mut self, repo: &Repo, cancel: &AtomicBool) -> Result<Report> {
        let checks = preflight_checks(repo)?;
        if checks != self.checks {
            self.checks = checks;
            self.invalidate();
        }
        let changed = self.changed_files();
        let mut options = Options {
            checks: &self.checks,
            changed: changed.as_deref(),
            cancel: Some(cancel),
            ..Options::default()
        };
        if self.is_watched {
            options.watched = Some(&self.content);
        }
        runner::run(repo, &options)
    }

    /// A check that was skipped keeps its earlier result.
    fn merge(&mut self, mut report: Report) -> FinishedRun {
        let mut passed = Vec::new();
        for (position, result) in report.outcomes.iter_mut().enumerate() {
            if result.status == Status::Passed {
                passed.push(self.checks[position].clone());
            } else if result.status == Status::Skipped
                && let Some(earlier) = self.latest.get(position)
            {
                *result = earlier.clone();
            }
        }
        self.latest = report.outcomes.clone();
        self.changed = Some(BTreeSet::new());
        FinishedRun {
            disturbed: report.disturbed,
            feed: Feed::of_report(report),
            passed,
        }
    }
}

fn preflight_checks(repo: &Repo) -> Result<Vec<Check>> {
    let checks = Rules::in_force(repo)?
        .or_detected(repo)
        .checks_through(Stage::Preflight);
    ensure!(
        !checks.is_empty(),
        "there is nothing to run; add a check under [checks.preflight] in {PROJECT_FILE}"
    );
    Ok(checks)
}
