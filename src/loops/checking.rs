//! Runs a loop's checks, and keeps what they write out of its commits.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::engine::Engine;
use super::state::{FileOwner, Loop, Refusal, Step};
use super::worktree::Uncommitted;
use crate::checks::rules::Rules;
use crate::checks::{self, Check, Diagnostic, Options, Report, replay};
use crate::git::Repo;

impl Engine {
    /// An interrupted run is an error, since it says nothing about the work. With `fresh`, no
    /// receipt stands in for a check.
    pub(super) fn run_checks(
        &self,
        checks: &[Check],
        changed: Option<&[PathBuf]>,
        fresh: bool,
    ) -> Result<Report> {
        let options = Options {
            checks,
            changed,
            fresh,
            fail_fast: false,
            ..self.check_options
        };
        uninterrupted(checks::run(&self.repo, &options)?)
    }

    /// Runs the checks in a copy of this tree. `changed` is for their `paths` filters.
    pub(super) fn run_checks_on(
        &self,
        tree: &str,
        state: &Loop,
        checks: &[Check],
        changed: Option<&[PathBuf]>,
    ) -> Result<Report> {
        let options = Options {
            checks,
            changed,
            ..self.check_options
        };
        uninterrupted(replay::run_on_tree(
            &self.repo,
            tree,
            state.started.into(),
            &options,
        )?)
    }

    /// Files that the checks made, and that no `.gitignore` covers, are neither the iteration's
    /// nor the user's.
    pub(super) fn record_generated_files(&self, report: &Report) -> Result<()> {
        let Some(before) = &report.content else {
            return Ok(());
        };
        if !report.disturbed {
            return Ok(());
        }
        let uncommitted = Uncommitted::read(&self.repo)?;
        let mut generated: Vec<String> = uncommitted.names().cloned().collect();
        generated.retain(|name| uncommitted.is_new(name) && before.id(name.as_ref()).is_none());
        let records = uncommitted.record(&self.repo, &generated, FileOwner::Nobody);
        self.apply(|state, _| records.apply_to(state))
    }
}

/// The configured checks, or with none, those of the project's stack.
pub(super) fn checks_for_new_loop(repo: &Repo, rules: Rules) -> Vec<Check> {
    if rules.checks.is_empty() {
        return checks::detect(&repo.root);
    }
    rules.checks
}

pub(super) fn require_runnable_check(report: &Report) -> Result<(), Refusal> {
    for result in &report.outcomes {
        if result.blocking && result.status != checks::Status::Missing {
            return Ok(());
        }
    }
    let mut why = "nothing could verify the work: there is no check that can run".to_owned();
    for error in report.errors() {
        why += &format!(" ({error})");
    }
    why += "; give `--until CMD`, or add checks to .gate/config.toml";
    Err(Refusal::new(why, Step::Retry))
}

fn uninterrupted(report: Report) -> Result<Report> {
    if report.is_cancelled() {
        bail!("the checks were interrupted");
    }
    Ok(report)
}

/// An error as the state keeps it. One that names no file names its check instead.
pub fn error_line(error: &Diagnostic) -> String {
    match error.file {
        Some(_) => error.to_string(),
        None => format!("[{}] {error}", error.source),
    }
}
