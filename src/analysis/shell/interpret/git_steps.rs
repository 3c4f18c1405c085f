//! Records the steps towards a commit, and the runs of `gate check` that each one depends on.

use std::path::PathBuf;

use super::state::Shell;
use crate::analysis::shell::git_step::{GateCheck, GitStep, StepKind};
use crate::analysis::shell::value::{is_known, is_open, shown};

impl Shell<'_> {
    pub fn record_git_step(&mut self, kind: StepKind) {
        let folder = &self.scope.folder;
        // A folder that `mktemp` has just made is no project's.
        if self.is_remote || !is_known(folder) && !folder.contains(is_open) {
            return;
        }
        self.analysis.git_steps.push(GitStep {
            dir: self.known_folder(),
            kind,
            position: self.analysis.effects.len(),
            passed: self.passed_checks.clone(),
        });
    }

    /// It counts for the commands that `&&` ties to it.
    pub fn record_gate_check(&mut self, names: &[&str], only_preflight: bool) {
        if self.is_remote {
            return;
        }
        self.passed_checks.push(GateCheck {
            dir: self.known_folder(),
            only_preflight,
            names: names.iter().map(|name| shown(name)).collect(),
            position: self.analysis.effects.len(),
        });
    }

    fn known_folder(&self) -> Option<PathBuf> {
        if !is_known(&self.scope.folder) {
            return None;
        }
        Some(shown(&self.scope.folder).into())
    }
}
