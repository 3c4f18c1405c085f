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
use crate::domain::time::Time;
use crate::git::Repo;
use crate::sys::clock;

#[derive(Default)]
pub struct Board {
    /// Whether every change gets noted, so that a run need not scan the tree.
    is_watched: bool,
    /// The working tree, but for `changed`.
    pub content: Content,
    checks: Vec<Check>,
    outcomes: Vec<Outcome>,
    /// What has changed since the outcomes were found. `None` stands for everything.
    changed: Option<BTreeSet<PathBuf>>,
}

pub struct Begun {
    at: Time,
    read: Result<()>,
}

/// A run that went to its end.
pub struct Finished {
    /// Its `stale` is still to be set.
    pub feed: Feed,
    /// The checks that ran and passed. Under a watcher they have no receipt yet.
    pub passed: Vec<Check>,
    /// Known only without a watcher.
    pub disturbed: bool,
}

impl Board {
    pub fn watched() -> Self {
        Self {
            is_watched: true,
            ..Self::default()
        }
    }

    /// Reads these files again, or with `None` the whole tree.
    pub fn update_content(&mut self, repo: &Repo, files: Option<&[PathBuf]>) -> Result<()> {
        let updated = if let Some(files) = files {
            self.content.refresh(repo, files)
        } else {
            // Or a large tree would be in memory twice.
            self.content = Content::default();
            Content::of(repo).map(|content| self.content = content)
        };
        updated.inspect_err(|_| self.forget_outcomes())
    }

    pub fn note_change(&mut self, file: PathBuf) {
        if let Some(changed) = &mut self.changed {
            changed.insert(file);
        }
    }

    pub fn forget_outcomes(&mut self) {
        self.changed = None;
    }

    /// Reads what has changed. It is apart from the run so that one thread allocates all content: the memory that
    /// one thread has freed is not reused by another, and the daemon would hold a large tree's worth twice.
    pub fn begin(&mut self, repo: &Repo) -> Begun {
        let (at, changed) = (clock::now(), self.changed_files());
        Begun {
            at,
            read: self.update_content(repo, changed.as_deref()),
        }
    }

    fn changed_files(&self) -> Option<Vec<PathBuf>> {
        self.changed
            .as_ref()
            .map(|changed| changed.iter().cloned().collect())
    }

    /// `None` if it was cancelled. Whatever keeps the checks from running reads as failing.
    pub fn run(&mut self, repo: &Repo, begun: Begun, cancel: &AtomicBool) -> Option<Finished> {
        let Begun {
            at: started_at,
            read,
        } = begun;
        let (feed, passed, disturbed) = match read.and_then(|()| self.run_affected(repo, cancel)) {
            Ok(report)
                if report
                    .outcomes
                    .iter()
                    .any(|outcome| outcome.status == checks::Status::Cancelled) =>
            {
                return None;
            }
            Ok(Report {
                outcomes,
                disturbed,
                ..
            }) => {
                let ran = self.checks.iter().zip(&outcomes);
                let passed = ran.filter(|(_, outcome)| outcome.status == checks::Status::Passed);
                let passed = passed.map(|(check, _)| check.clone()).collect();
                (self.take_in(outcomes), passed, disturbed)
            }
            Err(trouble) => {
                self.forget_outcomes();
                (
                    Feed::trouble(Diagnostic::plain("gate", &format!("{trouble:#}"))),
                    Vec::new(),
                    false,
                )
            }
        };
        let (content, now) = (self.content.digest(), clock::now());
        let latency_ms = format!("{}ms", now.since(started_at).as_millis());
        let feed = Feed {
            started_at,
            updated_at: now,
            heartbeat: now,
            latency_ms,
            content,
            ..feed
        };
        Some(Finished {
            feed,
            passed,
            disturbed,
        })
    }

    fn run_affected(&mut self, repo: &Repo, cancel: &AtomicBool) -> Result<Report> {
        let checks = preflight_checks(repo)?;
        if checks != self.checks {
            (self.checks, self.changed) = (checks, None);
        }
        let changed = self.changed_files();
        let options = Options {
            checks: &self.checks,
            changed: changed.as_deref(),
            cancel: Some(cancel),
            watched: self.is_watched.then_some(&self.content),
            ..Options::default()
        };
        checks::run(repo, &options)
    }

    fn take_in(&mut self, outcomes: Vec<Outcome>) -> Feed {
        let latest = outcomes.into_iter().enumerate().map(|(index, outcome)| {
            match self.outcomes.get(index) {
                Some(earlier) if outcome.status == checks::Status::Skipped => earlier.clone(),
                _ => outcome,
            }
        });
        let report = Report {
            outcomes: latest.collect(),
            ..Report::default()
        };
        (self.outcomes, self.changed) = (report.outcomes.clone(), Some(BTreeSet::new()));
        let stats = Stats {
            total_errors: report
                .outcomes
                .iter()
                .map(|outcome| outcome.errors.len())
                .sum(),
            runtimes: report
                .outcomes
                .iter()
                .map(|outcome| outcome.name.clone())
                .collect(),
        };
        let status = if report.passed() {
            Status::Passing
        } else {
            Status::Failing
        };
        Feed {
            status,
            errors: report.errors(),
            stats,
            checks: report.outcomes,
            ..Feed::default()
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
