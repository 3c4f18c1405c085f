//! The stored form of a snapshot.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use crate::domain::time::Time;
use crate::git::staging::IndexEntry;
use crate::git::stashes::Stash;
use crate::store::document::Document;
use crate::undo::forecast::Branch;
use crate::undo::names::{first_few, name};
use crate::undo::store::{FullPath, Hash, RelativePath, Version};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Snapshot {
    pub id: String,
    pub time: Time,
    pub label: String,
    /// The size of the working copies that it holds.
    pub bytes: u64,
    /// A pack of the commits and staged files that only this snapshot may still need.
    pub pack: Option<Hash>,
    #[serde(flatten)]
    pub state: State,
}

impl Document for Snapshot {
    const VERSION: u32 = 2;
}

/// What was saved. The id is its digest, so saving the same state twice gives one snapshot.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct State {
    pub cause: Cause,
    /// The top of the linked worktree that it was taken in. `None` is the main one.
    pub worktree: Option<FullPath>,
    pub head: Option<String>,
    pub branch: Option<String>,
    /// The commits being merged, if a merge was under way.
    pub merging: Vec<String>,
    /// The commits whose files the discard put in place.
    pub sources: Vec<String>,
    /// The snapshot whose files a forced restore put in place.
    pub restoring: Option<String>,
    /// Paths that were saved whole: whatever else is there now was not there then.
    pub scope: Vec<RelativePath>,
    pub entries: Vec<Entry>,
    pub stashes: Vec<Stash>,
    pub branches: Vec<Branch>,
    pub unsaved: Vec<Unsaved>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Discard,
    /// Taken for a loop.
    Checkpoint,
    /// What a forced restore overwrote.
    Restore,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    pub path: RelativePath,
    /// `None` if there was no such file.
    pub copy: Option<Version>,
    pub index: IndexEntry,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unsaved {
    pub path: RelativePath,
    pub reason: Reason,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    TooLarge,
    Unreadable,
    Repository,
}

impl State {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.stashes.is_empty() && self.branches.is_empty()
    }
}

impl Entry {
    pub fn missing(path: PathBuf) -> Self {
        Self {
            path: RelativePath(path),
            copy: None,
            index: IndexEntry::default(),
        }
    }
}

impl Snapshot {
    /// The entries at or below `paths`, or with none, all of them. An unknown path is an error.
    pub(super) fn select(&self, paths: &[PathBuf]) -> Result<Vec<Entry>> {
        let mut entries = self.state.entries.clone();
        if paths.is_empty() {
            return Ok(entries);
        }
        let mut known = BTreeSet::new();
        for entry in &self.state.entries {
            known.extend(entry.path.0.ancestors());
        }
        for path in paths {
            if known.contains(path.as_path()) || self.has_in_scope(path) {
                continue;
            }
            let id = &self.id;
            let mut unsaved = self.state.unsaved.iter();
            match unsaved.find(|unsaved| unsaved.path.0.starts_with(path)) {
                Some(unsaved) => bail!("snapshot {id} lacks {unsaved}"),
                None => bail!(
                    "snapshot {id} does not hold {}; see `gate snapshots --json`",
                    name(path)
                ),
            }
        }
        let wanted: BTreeSet<&Path> = paths.iter().map(PathBuf::as_path).collect();
        entries.retain(|entry| entry.path.0.ancestors().any(|path| wanted.contains(path)));
        Ok(entries)
    }

    pub(super) fn holds(&self, path: &Path) -> bool {
        let mut entries = self.state.entries.iter();
        entries.any(|entry| entry.path.0.starts_with(path))
    }

    pub(super) fn has_in_scope(&self, path: &Path) -> bool {
        self.state.scope.iter().any(|top| path.starts_with(&top.0))
    }

    /// The blobs that it needs.
    pub(super) fn hashes(&self) -> Vec<Hash> {
        let mut hashes = Vec::from_iter(self.pack);
        for entry in &self.state.entries {
            if let Some(copy) = &entry.copy {
                hashes.extend(copy.hash());
            }
        }
        hashes
    }

    /// The first few things in it.
    pub fn summary(&self) -> String {
        let mut names = Vec::new();
        for branch in &self.state.branches {
            if branch.commits > 0 {
                names.push(branch.to_string());
            }
        }
        names.extend(self.state.stashes.iter().map(Stash::to_string));
        names.extend(self.state.entries.iter().map(|entry| name(&entry.path.0)));
        first_few(&names)
    }
}

impl fmt::Display for Unsaved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reason = match self.reason {
            Reason::TooLarge => "too large to save",
            Reason::Unreadable => "unreadable",
            Reason::Repository => "a repository's own history",
        };
        write!(f, "{} ({reason})", name(&self.path.0))
    }
}
