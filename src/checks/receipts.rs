//! Receipts: each says that one definition of a check passed on one content. Losing them costs only a rerun.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Check;
use crate::domain::text;
use crate::git::Repo;
use crate::store::document::{self, Document};

const KEPT: usize = 256;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Receipts {
    /// Oldest first.
    passed: Vec<String>,
}

impl Document for Receipts {
    const VERSION: u32 = 1;
}

impl Receipts {
    pub fn load(repo: &Repo) -> Self {
        document::load_or_default(&file(repo))
    }

    pub fn has(&self, key: &str) -> bool {
        self.passed.iter().any(|passed| passed == key)
    }

    /// Takes each key with whether its check passed. A failure cancels an earlier pass.
    pub fn record(repo: &Repo, results: Vec<(String, bool)>) {
        let _ = document::update(&file(repo), |receipts: &mut Self| {
            receipts
                .passed
                .retain(|key| results.iter().all(|(newer, _)| newer != key));
            receipts.passed.extend(
                results
                    .into_iter()
                    .filter_map(|(key, passed)| passed.then_some(key)),
            );
            receipts
                .passed
                .drain(..receipts.passed.len().saturating_sub(KEPT));
        });
    }
}

/// Gives these checks a receipt for this content's digest, or takes it back.
pub fn vouch(repo: &Repo, checks: &[Check], content: &str, holds: bool) {
    if !checks.is_empty() {
        Receipts::record(
            repo,
            checks
                .iter()
                .map(|check| (key(check, content), holds))
                .collect(),
        );
    }
}

/// `content` is a [`super::content::Content::digest`].
pub fn key(check: &Check, content: &str) -> String {
    text::digest([
        content.as_bytes(),
        &serde_json::to_vec(check).unwrap_or_default(),
    ])
}

fn file(repo: &Repo) -> PathBuf {
    repo.state_dir().join("receipts.json")
}
