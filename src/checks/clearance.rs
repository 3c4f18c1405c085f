//! Says that one exact commit has been judged and checked already, so that the next git hook need not do it again.

use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::content::written_at;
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
        let (mut index, _) = files::open(&repo.root.join(env::path("GIT_INDEX_FILE")?)).ok()?;
        let mut checksum = [0; 20];
        index
            .seek(SeekFrom::End(-20))
            .and_then(|_| index.read_exact(&mut checksum))
            .ok()?;
        // `index.skipHash` leaves the checksum zero, so the time counts too.
        let (written, (git, _)) = (written_at(&index.metadata().ok()?)?, ancestry::git()?);
        Some(Self(text::digest([
            format!("{git} {written:?}").as_bytes(),
            &checksum,
        ])))
    }
}

impl Document for Clearance {
    const VERSION: u32 = 1;
}

/// Clears the commit of `change` on top of the commit whose id is `head`. Failing to costs only a second look.
pub fn leave(repo: &Repo, by: By, head: Option<&str>, change: &Change) {
    let _ = document::save(
        &file(repo),
        &Clearance {
            by,
            commit: fingerprint(head, change),
            attempt: None,
        },
    );
}

/// As [`leave`], by the pre-commit hook. `attempt` was taken before the change was read.
pub(super) fn hand_over(
    repo: &Repo,
    attempt: Option<Attempt>,
    head: Option<&str>,
    change: &Change,
) {
    let _ = document::save(
        &file(repo),
        &Clearance {
            by: By::PreCommit,
            commit: fingerprint(head, change),
            attempt,
        },
    );
}

/// Whether the pre-commit hook passed this very attempt.
pub(super) fn is_handed_over(repo: &Repo) -> bool {
    let cleared = document::load::<Clearance>(&file(repo))
        .ok()
        .flatten()
        .and_then(|clearance| clearance.attempt);
    cleared.is_some() && cleared == Attempt::current(repo)
}

pub(super) fn find(repo: &Repo, head: Option<&str>, change: &Change) -> Option<By> {
    let clearance: Clearance = document::load(&file(repo)).ok()??;
    (clearance.commit == fingerprint(head, change)).then_some(clearance.by)
}

pub(super) fn spend(repo: &Repo) {
    let _ = std::fs::remove_file(file(repo));
}

fn fingerprint(head: Option<&str>, change: &Change) -> String {
    let files = change.files.iter().flat_map(|file| {
        let paths = file.paths().map(|path| path.as_os_str().as_encoded_bytes());
        paths.chain([file.new.mode.as_bytes(), file.new.id.as_bytes()])
    });
    text::digest(files.chain(head.map(str::as_bytes)))
}

fn file(repo: &Repo) -> PathBuf {
    repo.state_dir().join("clearance.json")
}
