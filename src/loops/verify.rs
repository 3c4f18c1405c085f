//! Verifies an iteration's change: its scope, the commit rules, the checks, and their replay.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::baseline;
use super::candidate::Candidate;
use super::engine::Engine;
use super::replay::{Replay, Subject};
use super::scope;
use super::state::{Loop, Replayed, listed};
use super::store::Saved;
use super::worktree::Uncommitted;
use crate::checks::replay::may_judge;
use crate::checks::rules::{self, Rules};
use crate::checks::{Diagnostic, MAX_ERRORS, Report};
use crate::domain::exit::Exit;
use crate::rules::commit::Violation;

/// A check that rewrites a file has only passed what it found, so what it wrote gets another round.
const MAX_ROUNDS: usize = 2;

/// Why a change was not committed. Each one counts against the retries.
pub(super) struct Failure {
    pub exit: Exit,
    pub errors: Vec<Diagnostic>,
    pub logs: Vec<PathBuf>,
}

pub(super) struct Verified {
    pub candidate: Candidate,
    pub report: Report,
    pub replayed: Replayed,
}

pub(super) enum Verification {
    Passed(Box<Verified>),
    Failed(Failure),
    /// It passes only by changing its judge, which a person can approve.
    ChangedJudge(Box<Candidate>, Failure),
    Unchanged,
}

impl Failure {
    pub fn new(exit: Exit, source: &str, messages: &[String]) -> Self {
        let mut errors = Vec::new();
        for message in messages.iter().take(MAX_ERRORS) {
            errors.push(Diagnostic::plain(source, message));
        }
        Self {
            exit,
            errors,
            logs: Vec::new(),
        }
    }

    fn of_violations(violations: &[Violation]) -> Self {
        let mut errors = Vec::new();
        for violation in violations.iter().take(MAX_ERRORS) {
            errors.push(Diagnostic::plain(violation.rule.id, &violation.message));
        }
        Self {
            exit: Exit::Refused,
            errors,
            logs: Vec::new(),
        }
    }

    /// A check that was already failing before the loop began does not count.
    fn of_checks(state: &Loop, report: &Report) -> Option<Self> {
        let mut failure = None;
        for result in &report.outcomes {
            if result.blocks() && !state.failing.contains(&result.name) {
                let failure = failure.get_or_insert(Self::new(Exit::Failed, &result.name, &[]));
                failure.errors.extend(result.errors.clone());
                failure.errors.truncate(MAX_ERRORS);
                failure.logs.extend(result.log.clone());
            }
        }
        failure
    }
}

impl Engine {
    pub(super) fn verify(
        &self,
        saved: &Saved,
        rules: &Rules,
        uncommitted: &Uncommitted,
        warnings: &mut Vec<String>,
    ) -> Result<Verification> {
        warnings.extend(changes_to_users_files(&saved.state, uncommitted));
        if let Some(failure) = check_scope(&saved.state, uncommitted, warnings) {
            return Ok(Verification::Failed(failure));
        }
        let mut candidate = Candidate::of_iteration(&self.repo, &saved.state, uncommitted)?;
        if candidate.change.files.is_empty() {
            return Ok(Verification::Unchanged);
        }

        for _ in 0..MAX_ROUNDS {
            let (blocking, advisory): (Vec<Violation>, Vec<Violation>) = rules
                .judge(&candidate.change)
                .into_iter()
                .partition(|violation| violation.blocks);
            if let Some(first) = blocking.first() {
                rules::record(&self.repo, &blocking);
                warnings.push(first.way_forward.clone());
                return Ok(Verification::Failed(Failure::of_violations(&blocking)));
            }

            let files = candidate.change.paths();
            let report = self.check_iteration(saved, uncommitted, &files, warnings)?;
            if let Some(failure) = Failure::of_checks(&saved.state, &report) {
                return Ok(Verification::Failed(failure));
            }

            let after = Candidate::of_files(&self.repo, &files)?;
            if after.draft.tree() == candidate.draft.tree() && after.parent == candidate.parent {
                warnings.extend(advisory.into_iter().map(|violation| violation.message));
                return self.replay_iteration(saved, candidate, report);
            }
            if after.change.files.is_empty() {
                bail!("the change was undone while the checks ran");
            }
            candidate = after;
        }
        let error = "the files keep changing while the checks run".to_owned();
        let failure = Failure::new(Exit::Failed, "gate", &[error]);
        Ok(Verification::Failed(failure))
    }

    /// Neither a change to the judge that is no part of the iteration nor a hidden file may decide,
    /// so then the checks run in a copy without them.
    fn check_iteration(
        &self,
        saved: &Saved,
        uncommitted: &Uncommitted,
        files: &[PathBuf],
        warnings: &mut Vec<String>,
    ) -> Result<Report> {
        let state = &saved.state;
        let mut outside = scope::out_of_scope(state, uncommitted);
        outside.extend(state.external.files.iter().cloned());
        outside.retain(|name| {
            let path = PathBuf::from(name);
            uncommitted.has(name) && !files.contains(&path) && may_judge(&path, &saved.checks)
        });
        outside.extend(scope::excluded_locally(&self.repo, state, uncommitted)?);
        if outside.is_empty() {
            let report = self.run_checks(&saved.checks, Some(files), false)?;
            self.record_generated_files(&report)?;
            return Ok(report);
        }
        warnings.push(format!(
            "the checks ran without the uncommitted changes to {}",
            listed(&outside)
        ));
        let baseline = baseline::of(&self.repo, state)?;
        let tree = baseline::result_tree(&self.repo, state, files)?;
        let tree = baseline::with_persons_files(&self.repo, &baseline, &tree)?;
        self.run_checks_on(&tree, state, &saved.checks, Some(files))
    }

    fn replay_iteration(
        &self,
        saved: &Saved,
        candidate: Candidate,
        report: Report,
    ) -> Result<Verification> {
        let state = &saved.state;
        let diff = candidate.digest();
        let replay = match state.review().replayed_for(&diff) {
            Some(replayed) => Replay::Accepted(replayed.clone()),
            None => {
                let files = candidate.change.paths();
                let subject = Subject {
                    diff: &diff,
                    change: &candidate.change,
                    before: &baseline::tree_before(&self.repo, state, &files)?,
                    after: &baseline::result_tree(&self.repo, state, &files)?,
                    results: &report.outcomes,
                };
                self.replay(saved, &subject)?
            }
        };
        match replay {
            Replay::Accepted(replayed) => {
                self.apply(|state, _| state.set_replayed(replayed.clone()))?;
                let verified = Verified {
                    candidate,
                    report,
                    replayed,
                };
                Ok(Verification::Passed(Box::new(verified)))
            }
            Replay::Refused(result) => {
                let failure = Failure {
                    exit: Exit::Refused,
                    errors: result.errors,
                    logs: Vec::from_iter(result.log),
                };
                Ok(Verification::ChangedJudge(Box::new(candidate), failure))
            }
        }
    }
}

fn changes_to_users_files(state: &Loop, uncommitted: &Uncommitted) -> Vec<String> {
    let mut warnings = Vec::new();
    for name in uncommitted.changed(state) {
        if state.is_users(&name)
            && let Some(id) = &state.held[&name].snapshot
        {
            warnings.push(format!(
                "the user's {name} has changed since the iteration began; snapshot {id} has it \
                 as it was"
            ));
        }
    }
    warnings
}

/// In a chat, a change outside the iteration may be a person's, so it is only left out. Under a
/// supervisor it is the worker's, and fails the commit.
fn check_scope(
    state: &Loop,
    uncommitted: &Uncommitted,
    warnings: &mut Vec<String>,
) -> Option<Failure> {
    let outside = scope::out_of_scope(state, uncommitted);
    if outside.is_empty() {
        return None;
    }
    let names = listed(&outside);
    if !state.is_supervised() {
        warnings.push(format!(
            "changed outside this iteration, and left out of it: {names}"
        ));
        return None;
    }
    let error =
        format!("{names} is outside the target; undo that, or run `gate loop add --now PATH`");
    Some(Failure::new(Exit::Refused, "scope", &[error]))
}
