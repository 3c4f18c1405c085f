//! Records the files and commits that changed during a loop without going through it.

use std::collections::BTreeSet;

use super::log::LogEvent;
use super::model::Loop;
use super::target::TargetState;
use crate::domain::time::Time;

impl Loop {
    /// Replaces the list of externally changed files, and logs those that are new to it.
    pub fn set_external_files(
        &mut self,
        files: BTreeSet<String>,
        weakened_tests: Vec<String>,
        now: Time,
    ) {
        let paths: Vec<String> = files.difference(&self.external.files).cloned().collect();
        if !paths.is_empty() {
            self.record(LogEvent::LeftOut { paths }, now);
        }
        self.external.files = files;
        self.external.weakened_in_files = weakened_tests;
    }

    /// Follows a branch that something else has moved. The targets whose commits are `undone` are
    /// queued again.
    pub fn follow_branch(
        &mut self,
        head: Option<String>,
        undone: &[String],
        weakened_tests: Vec<String>,
        now: Time,
    ) {
        let commit = head.clone();
        self.record(LogEvent::Moved { commit }, now);
        self.external.commits.extend(head.clone());
        self.external.weakened_in_commits.extend(weakened_tests);
        self.head = head;

        for index in 0..self.targets.len() {
            if let TargetState::Verified { evidence } = &self.targets[index].state
                && let Some(commit) = &evidence.commit
                && undone.contains(commit)
            {
                self.failing.extend(self.failed_at_start.clone());
                self.proven.clear();
                self.targets[index].state = TargetState::Queued;
                let target = self.targets[index].name().to_owned();
                self.record(LogEvent::Requeued { target }, now);
            }
        }
    }

    /// Every test that was deleted or disabled since the start, in an iteration or outside one.
    pub fn weakened_tests(&self) -> Vec<String> {
        let mut tests = Vec::new();
        for evidence in self.verified() {
            tests.extend(evidence.weakened_tests.iter().cloned());
        }
        let in_commits = self.external.weakened_in_commits.iter();
        for test in in_commits.chain(&self.external.weakened_in_files) {
            tests.push(format!("{test}, outside the loop's iterations"));
        }
        tests
    }
}
