//! Receipts: each says that one definition of a check passed on one content. Losing them costs only a rerun.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::environment;
use crate::config::checks::Check;
use crate::domain::text;
use crate::git::Repo;
use crate::store::document::{self, Document};

const KEPT_RECEIPTS: usize = 256;

/// An environment that no process has, so that the runner never reuses such a receipt.
const UNKNOWN_ENVIRONMENT: &str = "unknown";

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Receipts {
    /// Each is a [`key`]. Oldest first.
    passed: Vec<String>,
    /// The [`environment::digest`] that each passed in. It is not part of the key, so that a process with another
    /// environment, such as a host's hook, can still tell that the content has passed.
    #[serde(default)]
    environments: BTreeMap<String, String>,
}

impl Document for Receipts {
    const VERSION: u32 = 1;
}

impl Receipts {
    pub fn load(repo: &Repo) -> Self {
        document::load_or_default(&file(repo))
    }

    /// Whether the check has passed on this content, in any environment.
    pub fn has_passed(&self, check: &Check, content: &str) -> bool {
        self.passed.contains(&key(check, content))
    }

    /// Whether running the check from this process would only repeat a pass.
    pub fn covers(&self, repo: &Repo, check: &Check, content: &str) -> bool {
        let key = key(check, content);
        if !self.passed.contains(&key) {
            return false;
        }
        match self.environments.get(&key) {
            Some(recorded) => *recorded == environment::digest(repo, check),
            None => true,
        }
    }

    fn insert(&mut self, key: String, environment: String) {
        self.remove(&key);
        self.passed.push(key.clone());
        self.environments.insert(key, environment);
        while self.passed.len() > KEPT_RECEIPTS {
            let oldest = self.passed.remove(0);
            self.environments.remove(&oldest);
        }
    }

    fn remove(&mut self, key: &str) {
        self.passed.retain(|passed| passed != key);
        self.environments.remove(key);
    }
}

/// Records that these checks passed on `content`. Call it after they ran: a check may install its dependencies first.
pub fn add(repo: &Repo, checks: &[Check], content: &str) {
    if checks.is_empty() {
        return;
    }
    let _ = document::update(&file(repo), |receipts: &mut Receipts| {
        for check in checks {
            receipts.insert(key(check, content), environment::digest(repo, check));
        }
    });
}

/// Records a pass that gate cannot vouch for in full, such as an agent's own run. It counts for [`Receipts::has_passed`].
pub fn add_for_hooks(repo: &Repo, checks: &[Check], content: &str) {
    let _ = document::update(&file(repo), |receipts: &mut Receipts| {
        for check in checks {
            if !receipts.has_passed(check, content) {
                receipts.insert(key(check, content), UNKNOWN_ENVIRONMENT.to_owned());
            }
        }
    });
}

/// Cancels these checks' earlier passes on `content`.
pub fn remove(repo: &Repo, checks: &[Check], content: &str) {
    if checks.is_empty() {
        return;
    }
    let _ = document::update(&file(repo), |receipts: &mut Receipts| {
        for check in checks {
            receipts.remove(&key(check, content));
        }
    });
}

/// `content` is a [`super::content::Content::digest`].
pub fn key(check: &Check, content: &str) -> String {
    let definition = serde_json::to_vec(check).unwrap_or_default();
    text::digest([content.as_bytes(), &definition])
}

fn file(repo: &Repo) -> PathBuf {
    repo.state_dir().join("receipts.json")
}
