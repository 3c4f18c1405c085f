//! What changed during a loop without going through it. gate cannot tell who did it, so the summary names it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Happening, Loop, TargetState};
use crate::domain::time::Time;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Aside {
    /// Still uncommitted. The checks see them, and no iteration verified them.
    pub files: BTreeSet<String>,
    /// Each commit that the loop found the branch at, and did not make.
    pub commits: Vec<String>,
    /// The tests that those files, and those commits, delete or disable.
    weakened_in_files: Vec<String>,
    weakened_in_commits: Vec<String>,
}

impl Loop {
    /// `files` are all that are left out by now.
    pub fn leave_out(&mut self, files: BTreeSet<String>, weakened_tests: Vec<String>, now: Time) {
        let paths: Vec<String> = files.difference(&self.aside.files).cloned().collect();
        if !paths.is_empty() {
            self.record(Happening::LeftOut { paths }, now);
        }
        (self.aside.files, self.aside.weakened_in_files) = (files, weakened_tests);
    }

    /// Follows a branch that something else has moved. The targets whose commits are `undone` are queued again.
    pub fn follow(
        &mut self,
        head: Option<String>,
        undone: &[String],
        weakened_tests: Vec<String>,
        now: Time,
    ) {
        self.record(
            Happening::Moved {
                commit: head.clone(),
            },
            now,
        );
        self.aside.commits.extend(head.clone());
        self.aside.weakened_in_commits.extend(weakened_tests);
        self.head = head;
        for index in 0..self.targets.len() {
            if let TargetState::Verified { evidence } = &self.targets[index].state
                && evidence
                    .commit
                    .as_ref()
                    .is_some_and(|commit| undone.contains(commit))
            {
                self.failing.extend(self.failed_at_start.clone());
                self.targets[index].state = TargetState::Queued;
                self.record(
                    Happening::Requeued {
                        target: self.targets[index].name().to_owned(),
                    },
                    now,
                );
            }
        }
    }

    /// Every test that was deleted or disabled since the start, by an iteration or beside one.
    pub fn weakened_tests(&self) -> Vec<String> {
        let own = self
            .verified()
            .flat_map(|evidence| evidence.weakened_tests.clone());
        let Aside {
            weakened_in_commits,
            weakened_in_files,
            ..
        } = &self.aside;
        let others = weakened_in_commits.iter().chain(weakened_in_files);
        own.chain(others.map(|test| format!("{test}, outside the loop's iterations")))
            .collect()
    }
}
