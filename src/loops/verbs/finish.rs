//! `finish`: the only way to success.

use anyhow::Result;

use crate::checks::{CheckResult, Diagnostic, MAX_ERRORS};
use crate::domain::exit::Exit;
use crate::loops::checking::error_line;
use crate::loops::engine::Engine;
use crate::loops::reply::{Reply, ReplyKind};
use crate::loops::scope;
use crate::loops::store::{self, Saved};
use crate::loops::worktree::Uncommitted;

impl Engine {
    /// Runs every check and the acceptance command on the final content. If one fails, the loop
    /// goes on.
    pub fn finish(&self) -> Reply {
        self.drive(|saved| {
            let state = &saved.state;
            state.require_finishable()?;
            if !state.is_supervised() {
                let uncommitted = Uncommitted::read(&self.repo)?;
                self.require_no_git_operation()?;
                scope::require_trusted_checks(state, &saved.checks, &uncommitted)?;
                self.record_external_changes(state)?;
                // A target whose commit was undone is now back in the queue.
                self.load()?.state.require_finishable()?;
            }

            let mut results = self.run_final_checks(&saved)?;
            self.apply(|state, _| {
                for result in &results {
                    if result.status.is_pass() {
                        state.failing.remove(&result.name);
                    }
                }
            })?;
            results.retain(CheckResult::blocks);
            let errors = errors_of_each(&results);
            let lines = errors.iter().map(error_line).collect();
            let exit = self.update(|state, now| state.finish(lines, now))?;
            if !self.load()?.state.is_open() {
                return Ok(self.status_reply()?.with(exit));
            }
            let logs = results
                .into_iter()
                .filter_map(|result| result.log)
                .collect();
            Ok(Reply::new(ReplyKind::Unfinished { errors, logs }).with(Exit::Failed))
        })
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
