//! The checks that failed when `gate init` tried them and have not passed since. They block no commit or push.
//!
//! The record is the clone's own, so without one every check blocks in `gate check` and the git hooks.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::config::checks::Check;
use crate::domain::text;
use crate::git::Repo;
use crate::store::document::{self, Document};

const FILE: &str = "never-passed.json";

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct NeverPassed {
    /// Each is a [`key`].
    failed: BTreeSet<String>,
    /// Kept, so that repeating `gate init` does not excuse a check again.
    passed: BTreeSet<String>,
}

impl Document for NeverPassed {
    const VERSION: u32 = 1;
}

impl NeverPassed {
    pub fn load(repo: &Repo) -> Self {
        let mut record: Self = document::load_or_default(&shared_file(repo));
        if !record.failed.is_empty() {
            let own: Self = document::load_or_default(&own_file(repo));
            record.passed.extend(own.passed);
        }
        record
    }

    pub fn contains(&self, check: &Check) -> bool {
        let key = key(check);
        self.failed.contains(&key) && !self.passed.contains(&key)
    }

    pub(super) fn was_tried(&self, check: &Check) -> bool {
        let key = key(check);
        self.failed.contains(&key) || self.passed.contains(&key)
    }
}

pub(super) fn record_trial(repo: &Repo, check: &Check, has_passed: bool) -> Result<()> {
    document::update(&shared_file(repo), |record: &mut NeverPassed| {
        if has_passed {
            record.passed.insert(key(check));
        } else {
            record.failed.insert(key(check));
        }
    })
}

/// A pass in a linked worktree counts only there: a fix on a run's branch has not reached the person's.
pub(super) fn record_passes(repo: &Repo, checks: &[Check]) {
    if checks.is_empty() {
        return;
    }
    let record = NeverPassed::load(repo);
    for check in checks {
        if record.contains(check) {
            let _ = document::update(&own_file(repo), |own: &mut NeverPassed| {
                own.passed.insert(key(check));
            });
        }
    }
}

fn key(check: &Check) -> String {
    text::digest([
        check.run.to_string(),
        check.dir.to_string_lossy().into_owned(),
    ])
}

fn shared_file(repo: &Repo) -> PathBuf {
    repo.common_dir.join("gate").join(FILE)
}

fn own_file(repo: &Repo) -> PathBuf {
    repo.state_dir().join(FILE)
}
