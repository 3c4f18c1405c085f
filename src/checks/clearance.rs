//! Says that one exact commit has been judged and checked already, so that the next git hook need not do it again.

use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::file_times;
use crate::domain::change::Change;
use crate::domain::text;
use crate::git::Repo;
use crate::store::document::{self, Document};
use crate::sys::{ancestry, env, files};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum By {
    /// Good for `prepare-commit-msg`, which follows it.
    PreCommit,
    /// Good for both hooks. A loop has its own rules for a check that was failing before it began.
    Loop,
}

#[derive(Debug, Serialize, Deserialize)]
struct Clearance {
    by: By,
    commit: String,
    attempt: Option<Attempt>,
}

/// One run of `git commit` with its index in one state. The next hook can recognise it without starting git.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Attempt(String);

impl Attempt {
    pub(super) fn current(repo: &Repo) -> Option<Self> {
        let index_file = repo.root.join(env::path("GIT_INDEX_FILE")?);
        let (mut index, _) = files::open(&index_file).ok()?;
        let mut checksum = [0; 20];
        index.seek(SeekFrom::End(-20)).ok()?;
        index.read_exact(&mut checksum).ok()?;
        // `index.skipHash` leaves the checksum zero, so the time counts too.
        let written = file_times::written_at(&index.metadata().ok()?)?;
        let (git_process, _) = ancestry::git()?;
        let process_and_time = format!("{git_process} {written:?}");
        Some(Self(text::digest([process_and_time.as_bytes(), &checksum])))
    }
}

impl Document for Clearance {
    const VERSION: u32 = 1;
}

/// Clears the commit of `change` on top of the commit whose id is `head`.
pub fn leave(repo: &Repo, by: By, head: Option<&str>, change: &Change) {
    save(repo, by, None, fingerprint(head, change));
}

/// As [`leave`], by the pre-commit hook. `attempt` was taken before the change was read.
pub(super) fn hand_over(
    repo: &Repo,
    attempt: Option<Attempt>,
    head: Option<&str>,
    change: &Change,
) {
    save(repo, By::PreCommit, attempt, fingerprint(head, change));
}

/// Whether the pre-commit hook passed this very attempt.
pub(super) fn is_handed_over(repo: &Repo) -> bool {
    let Some(clearance) = load(repo) else {
        return false;
    };
    clearance.attempt.is_some() && clearance.attempt == Attempt::current(repo)
}

/// Who cleared this commit, if anyone did.
pub(super) fn find(repo: &Repo, head: Option<&str>, change: &Change) -> Option<By> {
    let clearance = load(repo)?;
    if clearance.commit != fingerprint(head, change) {
        return None;
    }
    Some(clearance.by)
}

/// A clearance is good for one commit.
pub(super) fn spend(repo: &Repo) {
    let _ = std::fs::remove_file(file(repo));
}

/// A failure only makes the next hook check the commit again.
fn save(repo: &Repo, by: By, attempt: Option<Attempt>, commit: String) {
    let clearance = Clearance {
        by,
        commit,
        attempt,
    };
    let _ = document::save(&file(repo), &clearance);
}

fn load(repo: &Repo) -> Option<Clearance> {
    document::load(&file(repo)).unwrap_or(None)
}

fn fingerprint(head: Option<&str>, change: &Change) -> String {
    text::digest([&change.digest(), head.unwrap_or_default()])
}

fn file(repo: &Repo) -> PathBuf {
    repo.state_dir().join("clearance.json")
}
