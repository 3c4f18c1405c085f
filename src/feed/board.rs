//! The latest outcome of each preflight check, so that a change reruns only those that it affects.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use anyhow::{Result, ensure};

use super::file::{Feed, Stats, Status};
use crate::checks::content::Content;
use crate::checks::rules::Rules;
use crate::checks::{self, Check, Diagnostic, Options, Outcome, Report, Stage};
use crate::config::PROJECT_FILE;
use crate::sys::clock;
use crate::sys::repo::Repo;

#[derive(Default)]
pub struct Board {
    checks: Vec<Check>,
    outcomes: Vec<Outcome>,
    /// What has changed since the outcomes were found. `None` stands for everything.
    changed: Option<BTreeSet<PathBuf>>,
}

/// A run that went to its end.
pub struct Finished {
    /// Its `stale` is still to be set.
    pub feed: Feed,
    /// The working tree when it began.
    pub content: Content,
    pub disturbed: bool,
}

impl Board {
    pub fn note_change(&mut self, file: PathBuf) {
        if let Some(changed) = &mut self.changed {
            changed.insert(file);
        }
    }

    pub fn forget_outcomes(&mut self) {
        self.changed = None;
    }

    /// `None` if it was cancelled. Whatever keeps the checks from running reads as failing.
    pub fn run(&mut self, repo: &Repo, cancel: &AtomicBool) -> Option<Finished> {
        let started_at = clock::now();
        let (feed, content, disturbed) = match self.run_affected(repo, cancel) {
            Ok(report) if report.outcomes.iter().any(|outcome| outcome.status == checks::Status::Cancelled) => {
                return None;
            }
            Ok(report) => (self.take_in(report.outcomes), report.content, report.disturbed),
            Err(trouble) => {
                self.forget_outcomes();
                (Feed::trouble(Diagnostic::plain("gate", &format!("{trouble:#}"))), None, false)
            }
        };
        let content = content.or_else(|| Content::of(repo).ok()).unwrap_or_default();
        let now = clock::now();
        let latency_ms = format!("{}ms", now.since(started_at).as_millis());
        let feed = Feed { started_at, updated_at: now, heartbeat: now, latency_ms, content: content.digest(), ..feed };
        Some(Finished { feed, content, disturbed })
    }

    fn run_affected(&mut self, repo: &Repo, cancel: &AtomicBool) -> Result<Report> {
        let checks = preflight_checks(repo)?;
        if checks != self.checks {
            (self.checks, self.changed) = (checks, None);
        }
        let changed: Option<Vec<PathBuf>> = self.changed.as_ref().map(|changed| changed.iter().cloned().collect());
        let options =
            Options { checks: &self.checks, changed: changed.as_deref(), cancel: Some(cancel), ..Options::default() };
        checks::run(repo, &options)
    }

    fn take_in(&mut self, outcomes: Vec<Outcome>) -> Feed {
        let latest = outcomes.into_iter().enumerate().map(|(index, outcome)| match self.outcomes.get(index) {
            Some(earlier) if outcome.status == checks::Status::Skipped => earlier.clone(),
            _ => outcome,
        });
        let report = Report { outcomes: latest.collect(), ..Report::default() };
        (self.outcomes, self.changed) = (report.outcomes.clone(), Some(BTreeSet::new()));
        let stats = Stats {
            total_errors: report.outcomes.iter().map(|outcome| outcome.errors.len()).sum(),
            runtimes: report.outcomes.iter().map(|outcome| outcome.name.clone()).collect(),
        };
        let status = if report.passed() { Status::Passing } else { Status::Failing };
        Feed { status, errors: report.errors(), stats, checks: report.outcomes, ..Feed::default() }
    }
}

fn preflight_checks(repo: &Repo) -> Result<Vec<Check>> {
    let checks = Rules::in_force(repo)?.or_detected(repo).checks_through(Stage::Preflight);
    ensure!(!checks.is_empty(), "there is nothing to run; add a check under [checks.preflight] in {PROJECT_FILE}");
    Ok(checks)
}
