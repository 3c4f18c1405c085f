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
use crate::git::{Repo, history};
use crate::sys::files;

/// Past this size the file is rotated, which drops the one that was rotated before it.
const MAX_FILE_BYTES: u64 = 8 << 20;

/// Starts a line that names a commit, all of whose history is a person's.
const HISTORY_PREFIX: &str = "history ";

#[derive(Debug)]
pub struct Vouched {
    lines: HashSet<String>,
}

impl Vouched {
    pub fn load(repo: &Repo) -> Self {
        let mut lines = HashSet::new();
        for path in [rotated_file(repo), file(repo)] {
            let bytes = fs::read(path).unwrap_or_default();
            lines.extend(String::from_utf8_lossy(&bytes).lines().map(str::to_owned));
        }
        Self { lines }
    }

    pub fn has(&self, file: &FileChange) -> bool {
        keys(file).iter().any(|key| self.lines.contains(key))
    }

    pub fn has_empty_commit_on(&self, parent: Option<&str>) -> bool {
        self.lines.contains(&empty_commit_key(parent))
    }

    /// The commits that were on the branches when a person installed the hooks.
    pub fn histories(&self) -> impl Iterator<Item = &str> {
        self.lines
            .iter()
            .filter_map(|line| line.strip_prefix(HISTORY_PREFIX))
    }
}

pub(super) fn add<'a>(repo: &Repo, files: impl IntoIterator<Item = &'a FileChange>) {
    append(repo, files.into_iter().flat_map(keys));
}

pub(super) fn add_empty_commit_on(repo: &Repo, parent: Option<&str>) {
    append(repo, [empty_commit_key(parent)]);
}

/// For the moment when a person installs the hooks: what is on the branches already is theirs.
pub fn add_history(repo: &Repo) -> Result<()> {
    let tips = history::local_tips(repo)?;
    append(
        repo,
        tips.iter().map(|tip| format!("{HISTORY_PREFIX}{tip}")),
    );
    Ok(())
}

fn keys(file: &FileChange) -> Vec<String> {
    let mut identity: Vec<&[u8]> = Vec::new();
    for path in file.paths() {
        identity.push(path.as_os_str().as_encoded_bytes());
    }
    identity.push(file.new.mode.as_bytes());

    let mut keys = Vec::new();
    if file.lines() > 0 {
        let mut by_lines = identity.clone();
        by_lines.extend(file.added.iter().map(|(_, line)| line.as_bytes()));
        by_lines.push(b"\n");
        by_lines.extend(file.removed.iter().map(String::as_bytes));
        keys.push(digest(by_lines));
    }
    let mut by_content = identity;
    by_content.push(file.new.id.as_bytes());
    keys.push(digest(by_content));
    keys
}

fn empty_commit_key(parent: Option<&str>) -> String {
    digest(parent)
}

/// One write with no lock, so that a commit's cost does not grow with the record. A failure must not stop the commit.
fn append(repo: &Repo, lines: impl IntoIterator<Item = String>) {
    let mut text = String::new();
    for line in lines {
        // The line break comes first, so that an interrupted write cannot spoil the next one.
        text.push('\n');
        text.push_str(&line);
    }
    if text.is_empty() {
        return;
    }
    let path = file(repo);
    if let Ok(metadata) = fs::metadata(&path)
        && metadata.len() > MAX_FILE_BYTES
    {
        let _ = fs::rename(&path, rotated_file(repo));
    }
    if let Ok(mut file) = files::open_private(&path, OpenOptions::new().append(true).create(true)) {
        let _ = file.write_all(text.as_bytes());
    }
}

/// All worktrees share it, as they do their branches. The format's version is in the name.
fn file(repo: &Repo) -> PathBuf {
    repo.common_dir.join("gate/vouched-v1.txt")
}

fn rotated_file(repo: &Repo) -> PathBuf {
    file(repo).with_extension("old")
}
