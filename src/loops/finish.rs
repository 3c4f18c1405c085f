//! `finish`: the only way to success.

use super::reply::{Reply, ReplyKind};
use super::store::Saved;
use super::worktree::Uncommitted;
use super::{Engine, aside};
use crate::checks::{Diagnostic, MAX_ERRORS};
use crate::domain::exit::Exit;
use crate::loops::state::Owner;

impl Engine {
    /// Runs every check and the acceptance command on the final content. If one fails, the loop goes on.
    pub fn finish(&self) -> Reply {
        self.drive(|Saved { state, mut checks }| {
            state.require_finishable()?;
            if state.owner != Owner::Supervisor {
                aside::require_honest_checks(&state, &checks, &Uncommitted::read(&self.repo)?)?;
                self.survey(&state, false)?;
                self.load()?.state.require_finishable()?;
            }
            let acceptance = super::store::acceptance_check(&state);
            checks.retain(|check| Some(check) != acceptance.as_ref());
            let mut outcomes = Vec::new();
            // The acceptance command may look beyond the files, so no receipt stands in for it.
            for (checks, fresh) in [(checks.as_slice(), false), (acceptance.as_slice(), true)] {
                let report = self.run_checks(checks, None, fresh)?;
                self.record_generated_files(&report)?;
                outcomes.extend(report.outcomes);
            }
            let has_passed = |name: &String| {
                outcomes
                    .iter()
                    .any(|it| it.name == *name && it.status.is_pass())
            };
            self.apply(|state, _| state.failing.retain(|name| !has_passed(name)))?;
            outcomes.retain(|outcome| outcome.blocks());
            let share = (MAX_ERRORS / outcomes.len().max(1)).max(1);
            let errors = outcomes
                .iter()
                .flat_map(|outcome| outcome.errors.iter().take(share).cloned());
            let errors: Vec<Diagnostic> = errors.take(MAX_ERRORS).collect();
            let lines = errors.iter().map(super::error_line).collect();
            let exit = self.update(|state, now| state.finish(lines, now))?;
            let saved = self.load()?;
            if saved.state.is_open() {
                let logs = outcomes
                    .into_iter()
                    .filter_map(|outcome| outcome.log)
                    .collect();
                return Ok(Reply::new(ReplyKind::Unfinished { errors, logs }).with(Exit::Failed));
            }
            Ok(Reply::new(ReplyKind::status(&saved)).with(exit))
        })
    }
}
