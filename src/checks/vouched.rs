//! Remembers what a person committed or permitted, so that an agent's push is not refused for it.
//!
//! Git does not record who was at the keyboard, and a commit's id changes with every rebase. So each changed file is
//! remembered twice: by its new content, which survives a squash, and by its changed lines, which survive a rebase.

use std::collections::HashSet;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use crate::domain::change::FileChange;
use crate::domain::text::digest;
use crate::git::Repo;
use crate::sys::files;

/// Past this size the file is set aside, in place of the one before it.
const SEGMENT_BYTES: u64 = 8 << 20;

/// Starts a line that names a commit, all of whose history is a person's.
const HISTORY: &str = "history ";

#[derive(Debug)]
pub struct Vouched(HashSet<String>);

impl Vouched {
    pub fn load(repo: &Repo) -> Self {
        let texts = [file(repo).with_extension("old"), file(repo)]
            .map(|file| fs::read(file).unwrap_or_default());
        Self(
            String::from_utf8_lossy(&texts.join(&b'\n'))
                .lines()
                .map(str::to_owned)
                .collect(),
        )
    }

    pub fn has(&self, file: &FileChange) -> bool {
        keys(file).any(|key| self.0.contains(&key))
    }

    pub fn has_empty_commit_on(&self, parent: Option<&str>) -> bool {
        self.0.contains(&empty_key(parent))
    }

    pub fn histories(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|line| line.strip_prefix(HISTORY))
    }
}

pub(super) fn add<'a>(repo: &Repo, files: impl IntoIterator<Item = &'a FileChange>) {
    append(repo, files.into_iter().flat_map(keys));
}

pub(super) fn add_empty_commit_on(repo: &Repo, parent: Option<&str>) {
    append(repo, [empty_key(parent)]);
}

/// For the moment when a person installs the hooks: what is on the branches already is theirs.
pub fn add_history(repo: &Repo) -> Result<()> {
    let tips = repo
        .git([
            "rev-list",
            "--no-walk",
            "--ignore-missing",
            "--branches",
            "HEAD",
            "--",
        ])
        .text()?;
    append(repo, tips.lines().map(|tip| format!("{HISTORY}{tip}")));
    Ok(())
}

fn keys(file: &FileChange) -> impl Iterator<Item = String> {
    let paths = || {
        file.paths()
            .map(|path| path.as_os_str().as_encoded_bytes())
            .chain([file.new.mode.as_bytes()])
    };
    let added = file.added.iter().map(|(_, line)| line.as_bytes());
    let lines = added
        .chain([&b"\n"[..]])
        .chain(file.removed.iter().map(String::as_bytes));
    let by_lines = (file.lines() > 0).then(|| digest(paths().chain(lines)));
    by_lines
        .into_iter()
        .chain([digest(paths().chain([file.new.id.as_bytes()]))])
}

fn empty_key(parent: Option<&str>) -> String {
    digest(parent)
}

/// One write with no lock, so that a commit's cost does not grow with the record. A failure must not stop the commit.
fn append(repo: &Repo, lines: impl IntoIterator<Item = String>) {
    let (path, text) = (
        file(repo),
        lines
            .into_iter()
            .map(|line| format!("\n{line}"))
            .collect::<String>(),
    );
    if text.is_empty() {
        return;
    }
    if fs::metadata(&path).is_ok_and(|metadata| metadata.len() > SEGMENT_BYTES) {
        let _ = fs::rename(&path, path.with_extension("old"));
    }
    let opened = files::open_private(&path, OpenOptions::new().append(true).create(true));
    let _ = opened.and_then(|mut file| file.write_all(text.as_bytes()));
}

/// All worktrees share it, as they do their branches. The format's version is in the name.
fn file(repo: &Repo) -> PathBuf {
    repo.common_dir.join("gate/vouched-v1.txt")
}
