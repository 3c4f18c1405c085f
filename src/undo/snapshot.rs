//! The stored form of a snapshot.

use std::fmt;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::loss::{first_few, name};
use crate::domain::text::clipped;
use crate::domain::time::Time;
use crate::store::document::Document;
use crate::sys::entry::Form;
use crate::sys::paths;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Snapshot {
    pub id: String,
    pub time: Time,
    pub label: String,
    /// The size of the working copies that it holds.
    pub bytes: u64,
    #[serde(flatten)]
    pub state: State,
}

impl Document for Snapshot {
    const VERSION: u32 = 1;
}

/// What was saved. The id is its digest, so the same state is one snapshot however often it is saved.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct State {
    pub cause: Cause,
    /// The top of the linked worktree that it was taken in. `None` is the main one.
    pub worktree: Option<Top>,
    pub head: Option<String>,
    pub branch: Option<String>,
    /// The commits being merged, if a merge was under way.
    pub merging: Vec<String>,
    /// The commits whose files the discard put in place.
    pub sources: Vec<String>,
    /// The snapshot whose files a forced restore put in place.
    pub restoring: Option<String>,
    /// Paths that were saved whole: whatever else is there now was not there then.
    pub scope: Vec<Name>,
    pub entries: Vec<Entry>,
    pub stashes: Vec<Stash>,
    pub branches: Vec<Branch>,
    pub unsaved: Vec<Unsaved>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Discard,
    Checkpoint,
    /// What a forced restore overwrote.
    Restore,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    pub path: Name,
    /// `None` if there was no such file.
    pub copy: Option<WorkingCopy>,
    pub index: Index,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct WorkingCopy {
    pub form: Form,
    pub digest: String,
    /// `None` for an ignored file, which is kept beside the manifest under its digest.
    pub blob: Option<String>,
}

/// What the index has for one path: nothing, one stage, a conflict's stages, or a promise from `git add -N`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Index {
    pub stages: Vec<Stage>,
    pub intent_to_add: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stage {
    pub number: u8,
    pub mode: String,
    pub object: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stash {
    pub position: usize,
    pub commit: String,
    pub message: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Branch {
    /// `None` for a detached `HEAD`.
    pub name: Option<String>,
    pub tip: String,
    /// How many commits nothing else holds.
    pub commits: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unsaved {
    pub path: Name,
    pub reason: Reason,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    TooLarge,
    Unreadable,
    Repository,
}

/// A path inside a worktree and outside its git folder. Nothing else can be read from a manifest.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Spelling", into = "Spelling")]
pub struct Name(pub PathBuf);

/// A worktree's absolute path.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Spelling", into = "Spelling")]
pub struct Top(pub PathBuf);

/// A path need not be UTF-8.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Spelling {
    Text(String),
    Bytes(Vec<u8>),
}

impl From<Top> for Spelling {
    fn from(Top(path): Top) -> Self {
        path.into_os_string()
            .into_string()
            .map_or_else(|path| Self::Bytes(path.into_encoded_bytes()), Self::Text)
    }
}

impl From<Spelling> for Top {
    fn from(spelling: Spelling) -> Self {
        Self(match spelling {
            Spelling::Text(text) => text.into(),
            Spelling::Bytes(bytes) => paths::from_bytes(&bytes),
        })
    }
}

impl From<Name> for Spelling {
    fn from(Name(path): Name) -> Self {
        Top(path).into()
    }
}

impl TryFrom<Spelling> for Name {
    type Error = String;

    fn try_from(spelling: Spelling) -> Result<Self, String> {
        let Top(path) = spelling.into();
        if is_inside(&path) {
            Ok(Self(path))
        } else {
            Err(format!("{} is not in the worktree", name(&path)))
        }
    }
}

pub fn is_inside(path: &Path) -> bool {
    path.components()
        .all(|part| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git")))
}

impl State {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.stashes.is_empty() && self.branches.is_empty()
    }
}

impl Entry {
    pub fn missing(path: PathBuf) -> Self {
        Self {
            path: Name(path),
            copy: None,
            index: Index::default(),
        }
    }
}

impl Snapshot {
    /// The entries at or below `paths`, or all of them. A path that it knows nothing about is an error.
    pub(super) fn select(&self, paths: &[PathBuf]) -> Result<Vec<Entry>> {
        if let Some(path) = paths
            .iter()
            .find(|path| !self.holds(path) && !self.has_in_scope(path))
        {
            match self
                .state
                .unsaved
                .iter()
                .find(|unsaved| unsaved.path.0.starts_with(path))
            {
                Some(unsaved) => bail!("snapshot {} lacks {unsaved}", self.id),
                None => bail!(
                    "snapshot {} does not hold {}; see `gate snapshots --json`",
                    self.id,
                    name(path)
                ),
            }
        }
        let is_wanted = |entry: &&Entry| {
            paths.is_empty() || paths.iter().any(|path| entry.path.0.starts_with(path))
        };
        Ok(self
            .state
            .entries
            .iter()
            .filter(is_wanted)
            .cloned()
            .collect())
    }

    pub(super) fn holds(&self, path: &Path) -> bool {
        self.state
            .entries
            .iter()
            .any(|entry| entry.path.0.starts_with(path))
    }

    pub(super) fn has_in_scope(&self, path: &Path) -> bool {
        self.state.scope.iter().any(|top| path.starts_with(&top.0))
    }

    /// The first few things in it.
    pub fn summary(&self) -> String {
        let branches = self
            .state
            .branches
            .iter()
            .filter(|branch| branch.commits > 0)
            .map(Branch::to_string);
        let stashes = self.state.stashes.iter().map(Stash::to_string);
        let files = self.state.entries.iter().map(|entry| name(&entry.path.0));
        first_few(&branches.chain(stashes).chain(files).collect::<Vec<_>>())
    }
}

impl fmt::Display for Stash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "stash@{{{}}} \"{}\"",
            self.position,
            clipped(&self.message, 60)
        )
    }
}

impl fmt::Display for Branch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => write!(f, "branch {}", clipped(name, 120)),
            None => f.write_str("the detached HEAD"),
        }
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
