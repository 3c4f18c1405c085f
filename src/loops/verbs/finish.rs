//! `finish`: the only way to success.

use std::time::SystemTime;

use anyhow::{Result, bail};

use crate::checks::{CheckResult, Diagnostic, MAX_ERRORS, replay};
use crate::domain::exit::Exit;
use crate::domain::role;
use crate::git::status::{self, Query};
use crate::git::{Git, worktrees};
use crate::loops::candidate::Reviewed;
use crate::loops::checking::error_line;
use crate::loops::engine::Engine;
use crate::loops::replay::{Replay, Subject};
use crate::loops::reply::{Reply, ReplyKind};
use crate::loops::state::{Caller, GoalVerdict, Loop, listed};
use crate::loops::store::{self, Saved};
use crate::loops::worktree::Uncommitted;
use crate::loops::{baseline, verifier};
use crate::rules::risk::{Risk, Tier};
use crate::sys::signals;

impl Engine {
    /// Runs every check and the acceptance command, on the working tree and on what is committed.
    /// With no acceptance command, the verifier then judges the goal. After a failure or a
    /// rejection the loop goes on.
    pub fn finish(&self) -> Reply {
        self.drive(|saved| {
            let state = &saved.state;
            state.require_finishable()?;
            if !state.is_supervised() {
                self.record_external_changes(state)?;
                // A target whose commit was undone is now back in the queue.
                self.load()?.state.require_finishable()?;
            }

            let failed = self.failed_checks(&self.load()?)?;
            let mut errors = errors_of_each(&failed);
            let mut no_verdict = None;
            if errors.is_empty() && self.load()?.state.needs_goal_review() {
                match self.review_goal()? {
                    GoalVerdict::Approved => {}
                    GoalVerdict::Awaited => return self.needs_goal_review_reply(),
                    GoalVerdict::Rejected(reasons) => {
                        let plain = |reason: &String| Diagnostic::plain("verifier", reason);
                        errors = reasons.iter().map(plain).collect();
                    }
                    GoalVerdict::Unavailable(why) => no_verdict = Some(why),
                }
            }

            let lines = errors.iter().map(error_line).collect();
            let exit = self.update(|state, now| match &no_verdict {
                Some(why) => state.end_unverified(why, now),
                None => state.finish(lines, now),
            })?;
            if !self.load()?.state.is_open() {
                return Ok(self.status_reply()?.with(exit));
            }
            let logs = failed.into_iter().filter_map(|result| result.log).collect();
            Ok(Reply::new(ReplyKind::Unfinished { errors, logs }).with(Exit::Failed))
        })
    }

    /// What fails on the working tree, or else on the committed tree, or else on replay.
    fn failed_checks(&self, saved: &Saved) -> Result<Vec<CheckResult>> {
        let state = &saved.state;
        let results = self.run_final_checks(saved)?;
        if results.iter().any(CheckResult::blocks) {
            self.note_passes(&results)?;
            return Ok(blocking(results));
        }
        let whole = Reviewed::of(&self.repo, state)?;
        let diff = whole.digest();
        if state.review().replayed_for(&diff).is_some() {
            return Ok(Vec::new());
        }

        let baseline = baseline::of(&self.repo, state)?;
        let committed = baseline::with_persons_files(&self.repo, &baseline, &whole.tree)?;
        let failed = self.check_committed(saved, &committed)?;
        if !failed.is_empty() {
            return Ok(failed);
        }
        let subject = Subject {
            diff: &diff,
            change: &whole.change,
            before: &baseline.tree,
            after: &whole.tree,
            results: &results,
        };
        match self.replay(saved, &subject)? {
            Replay::Refused(result) => return Ok(vec![*result]),
            Replay::Accepted(replayed) => self.apply(|state, _| state.set_replayed(replayed))?,
        }
        self.note_passes(&results)?;
        Ok(Vec::new())
    }

    fn run_final_checks(&self, saved: &Saved) -> Result<Vec<CheckResult>> {
        let acceptance = store::acceptance_check(&saved.state);
        let mut checks = saved.checks.clone();
        checks.retain(|check| Some(check) != acceptance.as_ref());
        let report = self.run_checks(&checks, None, false)?;
        self.record_generated_files(&report)?;
        let mut results = report.outcomes;

        if let Some(acceptance) = acceptance {
            // It may look beyond the files, so no receipt stands in for it.
            let report = self.run_checks(&[acceptance], None, true)?;
            self.record_generated_files(&report)?;
            results.extend(report.outcomes);
        }
        Ok(results)
    }

    fn note_passes(&self, results: &[CheckResult]) -> Result<()> {
        self.apply(|state, _| {
            for result in results {
                if result.status.is_pass() {
                    state.failing.remove(&result.name);
                }
            }
        })
    }

    /// The checks that fail in a copy of `tree`. None runs if the working tree has nothing else.
    fn check_committed(&self, saved: &Saved, tree: &str) -> Result<Vec<CheckResult>> {
        if !self.has_uncommitted_inputs(&saved.state)? {
            return Ok(Vec::new());
        }
        let mut checks = saved.checks_and_acceptance();
        checks.retain(|check| check.blocking);
        let mut failed = blocking(
            self.run_checks_on(tree, &saved.state, &checks, None)?
                .outcomes,
        );

        let mut left_out: Vec<String> = Uncommitted::read(&self.repo)?.names().cloned().collect();
        let verified: Vec<&String> = saved.state.verified().flat_map(|it| &it.files).collect();
        left_out.retain(|name| saved.state.terms.commit || !verified.contains(&name));
        let mut cause = "a file that git ignores or was told to skip".to_owned();
        if !left_out.is_empty() {
            cause = format!("{}, or {cause}", listed(&left_out));
        }
        for result in &mut failed {
            let why =
                format!("it passes here, but not on what is committed; it depends on {cause}");
            result
                .errors
                .insert(0, Diagnostic::plain(&result.name, &why));
        }
        Ok(failed)
    }

    fn has_uncommitted_inputs(&self, state: &Loop) -> Result<bool> {
        let repo = &self.repo;
        let mut entries = status::entries(Git::at(&repo.root), &Query::default())?;
        entries.retain(|entry| !role::is_in_cache(&entry.path));
        // git's status does not look inside submodules.
        Ok(!entries.is_empty()
            || repo.root.join(".gitmodules").exists()
            || !worktrees::skipped_files(repo)?.is_empty()
            || replay::may_hide_work(repo, SystemTime::from(state.started))?)
    }

    fn review_goal(&self) -> Result<GoalVerdict> {
        let state = self.load()?.state;
        let diff = Reviewed::of(&self.repo, &state)?.digest();
        if !verifier::is_visible(&state)
            && !state.review().has_verdict_on(&diff)
            && let Err(error) = self.run_hosts_verifier()
        {
            if signals::count() > 0 {
                bail!("the review was interrupted");
            }
            return Ok(GoalVerdict::Unavailable(format!("{error:#}")));
        }
        // Only its supervisor can get a worker a verifier, so a worker's asking does not count.
        let counts = self.caller != Caller::Worker;
        self.apply(|state, _| state.goal_verdict(&diff, counts))
    }

    fn needs_goal_review_reply(&self) -> Result<Reply> {
        let risk = Risk {
            tier: Tier::S2,
            why: "no --until measures the goal".to_owned(),
        };
        Ok(Reply::needs_verifier(&self.load()?.state, risk))
    }
}

fn blocking(mut results: Vec<CheckResult>) -> Vec<CheckResult> {
    results.retain(CheckResult::blocks);
    results
}

/// An equal share of each failed check's errors. The list is empty only if no check failed.
fn errors_of_each(failed: &[CheckResult]) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for result in failed {
        if result.errors.is_empty() {
            errors.push(Diagnostic::plain(&result.name, "it failed"));
        }
        let share = (MAX_ERRORS / failed.len()).max(1);
        errors.extend(result.errors.iter().take(share).cloned());
    }
    errors.truncate(MAX_ERRORS);
    errors
}
