//! Lists, adds and drops stash entries.

use std::fmt;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::hookless::{answer, git};
use super::repo::Repo;
use crate::domain::text::clipped;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stash {
    /// 0 is the newest.
    pub position: usize,
    pub commit: String,
    pub message: String,
}

/// Newest first.
pub fn list(repo: &Repo) -> Result<Vec<Stash>> {
    let log = git(repo, ["log", "-g", "--no-show-signature"]);
    let log = answer(log.args(["--format=%H %gs", "refs/stash", "--"]))?;
    let mut stashes = Vec::new();
    for (position, line) in log.unwrap_or_default().lines().enumerate() {
        let (commit, message) = line.split_once(' ').unwrap_or((line, ""));
        stashes.push(Stash {
            position,
            commit: commit.to_owned(),
            message: message.to_owned(),
        });
    }
    Ok(stashes)
}

/// Puts those of `stashes` that are not in the list on top of it, in their order, and gives them.
pub fn store_missing(repo: &Repo, stashes: &[Stash]) -> Result<Vec<Stash>> {
    if stashes.is_empty() {
        return Ok(Vec::new());
    }
    let mut missing = difference(stashes, &list(repo)?);
    missing.sort_by_key(|stash| std::cmp::Reverse(stash.position));
    for stash in &missing {
        git(repo, ["stash", "store", "--quiet", "--message"])
            .args([&stash.message, &stash.commit])
            .run()?;
    }
    Ok(missing)
}

/// Drops the entry with this commit, if there is one.
pub fn drop(repo: &Repo, commit: &str) -> Result<()> {
    let Some(stash) = list(repo)?.into_iter().find(|stash| stash.commit == commit) else {
        return Ok(());
    };
    let name = format!("stash@{{{}}}", stash.position);
    git(repo, ["stash", "drop", "--quiet", &name]).run()
}

/// Those of `stashes` that `others` lacks.
pub fn difference(stashes: &[Stash], others: &[Stash]) -> Vec<Stash> {
    let mut rest = stashes.to_vec();
    rest.retain(|stash| others.iter().all(|other| other.commit != stash.commit));
    rest
}

impl fmt::Display for Stash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let message = clipped(&self.message, 60);
        write!(f, "stash@{{{}}} \"{message}\"", self.position)
    }
}
