//! Decides whether passing checks can be believed after a change to what judges it, by running
//! them again with the originals put back.
//!
//! A check that failed at the start has to pass once with the judge that it had then. After that,
//! and for any other check, a failure on replay means that the behaviour has changed.

use anyhow::Result;

use super::approvals::{approval_key, request_approval};
use super::baseline;
use super::checking::error_line;
use super::engine::Engine;
use super::state::{Loop, Replayed, listed};
use super::store::{self, Saved};
use crate::checks::replay::{self, Comparison, Originals};
use crate::checks::{Check, CheckResult, Diagnostic, MAX_ERRORS};
use crate::domain::change::Change;
use crate::git::Repo;
use crate::rules::test_changes::Fate;

/// The source of replay's own errors.
const SOURCE: &str = "replay";
const MAX_ERRORS_SHOWN: usize = 4;
const MAX_CONCERNS: usize = 24;

/// A change whose checks have passed as the agent left it.
pub(super) struct Subject<'a> {
    /// The digest of its diff, which is what a person approves.
    pub diff: &'a str,
    pub change: &'a Change,
    /// The trees before and after it.
    pub before: &'a str,
    pub after: &'a str,
    /// The results on the working tree.
    pub results: &'a [CheckResult],
}

pub(super) enum Replay {
    Accepted(Replayed),
    /// A check passes only because its judge has changed.
    Refused(Box<CheckResult>),
}

/// A check that failed with these originals put back.
struct Mismatch {
    result: CheckResult,
    files: Vec<String>,
    tests: Vec<String>,
}

struct Replayer<'a> {
    engine: &'a Engine,
    state: &'a Loop,
    subject: &'a Subject<'a>,
    start: &'a str,
    before: &'a str,
    /// From before the change, and from the start, to after it.
    step: Comparison<'a>,
    whole: Comparison<'a>,
    found: Replayed,
}

/// The tests that a change removed or switched off.
pub(super) fn weakened_tests(repo: &Repo, change: &Change) -> Result<Vec<String>> {
    let mut changes = replay::changed_tests(repo, change)?;
    changes.retain(|change| change.fate != Fate::Altered);
    Ok(changes.iter().map(ToString::to_string).collect())
}

impl Engine {
    /// For the iteration's change, or with no iteration open, for the whole loop's.
    pub(super) fn replay(&self, saved: &Saved, subject: &Subject<'_>) -> Result<Replay> {
        let state = &saved.state;
        let baseline = baseline::of(&self.repo, state)?;
        let before = baseline::with_persons_files(&self.repo, &baseline, subject.before)?;
        let after = baseline::with_persons_files(&self.repo, &baseline, subject.after)?;
        let mut concerns = replay::added_exits(subject.change);
        concerns.extend(weakened_tests(&self.repo, subject.change)?);
        let mut replayer = Replayer {
            engine: self,
            state,
            subject,
            start: &baseline.tree,
            before: &before,
            step: Comparison::new(&self.repo, &before, &after)?,
            whole: Comparison::new(&self.repo, &baseline.tree, &after)?,
            found: Replayed {
                diff: subject.diff.to_owned(),
                concerns,
                ..Replayed::default()
            },
        };
        for check in saved.checks_and_acceptance() {
            if let Some(mismatch) = replayer.replay(&check)? {
                return Ok(Replay::Refused(Box::new(replayer.refusal(mismatch)?)));
            }
        }
        replayer.found.concerns.truncate(MAX_CONCERNS);
        Ok(Replay::Accepted(replayer.found))
    }
}

impl Replayer<'_> {
    /// Gives the failure for which the change is to be refused, if there is one.
    fn replay(&mut self, check: &Check) -> Result<Option<Mismatch>> {
        let result = self.subject.results.iter().find(|it| it.name == check.name);
        if !check.blocking || result.is_some_and(|result| !result.status.is_pass()) {
            return Ok(None);
        }
        let state = self.state;
        let is_at_finish = state.current.is_none();
        let is_newly_passing = state.failing.contains(&check.name);
        // The acceptance command did not run at the start, so it may have failed then.
        let is_acceptance = store::acceptance_check(state).as_ref() == Some(check);
        let failed_at_start = state.failed_at_start.contains(&check.name);
        let needs_proof = is_newly_passing
            || ((failed_at_start || is_acceptance) && !state.proven.contains(&check.name));

        if !needs_proof {
            // Each iteration has had its own replay.
            if !is_at_finish
                && let Some(originals) = self.step.originals(check)?
                && !originals.only_adds_tests
                && let Some(mismatch) = self.run(&self.step, check, originals)?
            {
                self.note_changed_behaviour(&mismatch);
            }
            return Ok(None);
        }

        if !is_newly_passing && !is_at_finish {
            let touches_judge = self.step.originals(check)?;
            if touches_judge.is_none_or(|originals| originals.only_adds_tests) {
                return Ok(None);
            }
        }
        let Some(originals) = self.whole.originals(check)? else {
            return Ok(None);
        };
        if result.is_none() && !self.passes_as_left(check)? {
            return Ok(None);
        }
        if let Some(mismatch) = self.run(&self.whole, check, originals)? {
            let is_known_to_have_failed = is_newly_passing || (is_at_finish && failed_at_start);
            if !is_known_to_have_failed && self.passed_before(check)? {
                self.note_changed_behaviour(&mismatch);
            } else if self.is_approved() {
                self.found.approved = true;
            } else if !state.terms.allow_test_changes {
                return Ok(Some(mismatch));
            }
        }
        self.found.proven.insert(check.name.clone());
        Ok(None)
    }

    /// `None` if the check passes with the originals, or fails only for want of the added tests, as
    /// a coverage threshold does.
    fn run(
        &self,
        comparison: &Comparison<'_>,
        check: &Check,
        originals: Originals,
    ) -> Result<Option<Mismatch>> {
        let result = self.run_on(&originals.tree, check)?;
        if result.status.is_pass() {
            return Ok(None);
        }
        let tests = comparison.failed_tests(&result)?;
        if originals.only_adds_tests && tests.is_empty() {
            return Ok(None);
        }
        Ok(Some(Mismatch {
            result,
            files: originals.files,
            tests,
        }))
    }

    fn run_on(&self, tree: &str, check: &Check) -> Result<CheckResult> {
        let checks = std::slice::from_ref(check);
        let mut report = self.engine.run_checks_on(tree, self.state, checks, None)?;
        Ok(report.outcomes.remove(0))
    }

    fn passes_as_left(&self, check: &Check) -> Result<bool> {
        let report = self
            .engine
            .run_checks(std::slice::from_ref(check), None, true)?;
        self.engine.record_generated_files(&report)?;
        Ok(report.passed())
    }

    /// Whether the code from before this change passes the check as it was at the start.
    fn passed_before(&self, check: &Check) -> Result<bool> {
        let comparison = Comparison::new(&self.engine.repo, self.start, self.before)?;
        let tree = match comparison.originals(check)? {
            Some(originals) => originals.tree,
            None => self.before.to_owned(),
        };
        Ok(self.run_on(&tree, check)?.status.is_pass())
    }

    fn is_approved(&self) -> bool {
        let diff = self.subject.diff;
        self.state.has_approval_for(diff)
            || approval_key(&self.engine.repo, self.state, diff).admits(None)
    }

    fn note_changed_behaviour(&mut self, mismatch: &Mismatch) {
        let mut lines = vec![format!(
            "the behaviour changed: `{}` passed before, and now fails with the earlier {}",
            mismatch.result.name,
            listed(&mismatch.files)
        )];
        if !mismatch.tests.is_empty() {
            lines.push(format!(
                "the old tests that fail: {}",
                listed(&mismatch.tests)
            ));
        }
        let errors = mismatch.result.errors.iter().take(MAX_ERRORS_SHOWN);
        lines.extend(errors.map(error_line));
        self.found.concerns.splice(..0, lines);
    }

    /// The failed result, with errors that say what must pass and who can say otherwise.
    fn refusal(&self, mismatch: Mismatch) -> Result<CheckResult> {
        let Mismatch {
            mut result,
            files,
            tests,
        } = mismatch;
        let files = listed(&files);
        let what = format!("a loop's change to what judges it: {files}");
        let id = request_approval(&self.engine.repo, self.state, self.subject.diff, &what);
        let must_pass = if tests.is_empty() {
            "it".to_owned()
        } else {
            listed(&tests)
        };
        let lines = [
            format!("`{}` passes only with the changes to {files}", result.name),
            format!("{must_pass} must pass as written; undo those changes, and fix the code"),
            format!(
                "if the test is what is wrong, tell the user; they can run `gate approve {id}`, \
                 or resume with --allow-test-changes"
            ),
        ];
        let errors = lines.map(|line| Diagnostic::plain(SOURCE, &line));
        result.errors.splice(..0, errors);
        result.errors.truncate(MAX_ERRORS);
        Ok(result)
    }
}
