//! The log of changes: one JSON entry to a line, oldest first.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::project::Store;
use crate::domain::time::Time;
use crate::git::staging::IndexEntry;
use crate::git::stashes::Stash;
use crate::store::document::Unusable;
use crate::sys::{clock, files};
use crate::undo::names::{first_few, name};
use crate::undo::store::{FullPath, Hash, RelativePath, Version};

const VERSION: u32 = 1;

/// A call that others overlap has several lines with one id.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    version: u32,
    pub id: String,
    pub time: Time,
    pub cause: Cause,
    pub session: String,
    /// The command, or the tool and its file.
    pub label: String,
    /// Whether the call reported back. Until it does, its changes count as the person's.
    pub is_finished: bool,
    /// The person's ordinary work between calls, which is listed only on request.
    #[serde(default)]
    pub is_routine: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub undoes: Vec<String>,
    pub files: Vec<FileChange>,
    #[serde(default, skip_serializing_if = "GitChange::is_empty")]
    pub git: GitChange,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Call,
    /// Changes that no call can be shown to have made.
    Person,
    Undo,
    /// The start of a turn. It holds no change.
    Prompt,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FileChange {
    pub path: FullPath,
    pub before: Option<Version>,
    pub after: Option<Version>,
    pub certainty: Certainty,
}

/// How sure it is that the entry's call made a change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Certainty {
    Certain,
    /// The person could have made it. It can be undone, but is not the session's own work.
    Likely,
    /// Another session's call was running too. Only a person can undo it.
    Shared,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct GitChange {
    pub head: Vec<Transition<(), Head>>,
    /// Branches and tags, by their full names.
    pub refs: Vec<Transition<String, Option<String>>>,
    pub index: Vec<Transition<RelativePath, IndexEntry>>,
    pub dropped_stashes: Vec<Stash>,
    pub added_stashes: Vec<Stash>,
    /// The objects that going back needs, in case `git gc` deletes them.
    pub packs: Vec<Hash>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Head {
    /// Its full name. `None` when `HEAD` is detached.
    pub branch: Option<String>,
    pub commit: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Transition<K, V> {
    pub key: K,
    pub before: V,
    pub after: V,
}

/// What a series of changes came to for one key.
#[derive(Debug, Clone)]
pub struct Net<V> {
    pub before: V,
    pub after: V,
    /// Somebody else changed it in between, and `before` is what they left.
    pub was_interrupted: bool,
}

/// `changes` is oldest first. A key that ended as it began is left out.
pub fn net<K: Ord, V: PartialEq>(
    changes: impl IntoIterator<Item = Transition<K, V>>,
) -> BTreeMap<K, Net<V>> {
    let mut all = BTreeMap::<K, Net<V>>::new();
    for Transition { key, before, after } in changes {
        match all.get_mut(&key) {
            Some(known) if known.after == before => known.after = after,
            known => {
                let was_interrupted = known.is_some();
                let change = Net {
                    before,
                    after,
                    was_interrupted,
                };
                all.insert(key, change);
            }
        }
    }
    all.retain(|_, change| change.before != change.after || change.was_interrupted);
    all
}

impl Entry {
    pub fn new(id: String, cause: Cause, session: &str, label: &str) -> Self {
        Self {
            version: VERSION,
            id,
            time: clock::now(),
            cause,
            session: session.to_owned(),
            label: label.to_owned(),
            is_finished: false,
            is_routine: false,
            undoes: Vec::new(),
            files: Vec::new(),
            git: GitChange::default(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.git.is_empty()
    }

    /// Adds a later part of the same call, or a later call.
    pub fn merge(&mut self, later: Self) {
        self.time = later.time;
        self.is_finished |= later.is_finished;
        self.undoes.extend(later.undoes);
        self.files.extend(later.files);
        self.git.head.extend(later.git.head);
        self.git.refs.extend(later.git.refs);
        self.git.index.extend(later.git.index);
        self.git.dropped_stashes.extend(later.git.dropped_stashes);
        self.git.added_stashes.extend(later.git.added_stashes);
        self.git.packs.extend(later.git.packs);
    }

    /// What became of each path, folders included.
    pub fn net_files(&self) -> BTreeMap<PathBuf, Net<Option<Version>>> {
        net(self.files.iter().map(|change| Transition {
            key: change.path.0.clone(),
            before: change.before,
            after: change.after,
        }))
    }

    /// The files and links that changed.
    pub fn paths(&self) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        for (path, change) in self.net_files() {
            if is_file(change.before) || is_file(change.after) {
                paths.push(path);
            }
        }
        paths
    }

    /// The changed files whose earlier content was too large to save, or unreadable.
    pub fn unsaved(&self) -> Vec<PathBuf> {
        let mut files = self.net_files();
        files.retain(|_, change| change.before.is_some_and(|old| old.is_unsaved()));
        files.into_keys().collect()
    }

    /// The unsaved files that were deleted, and not merely moved.
    pub fn lost(&self) -> Vec<PathBuf> {
        let mut lost = Vec::new();
        for change in &self.files {
            if change.is_deletion()
                && change.before.is_some_and(|old| old.is_unsaved())
                && !self.files.iter().any(|other| other.after == change.before)
            {
                lost.push(change.path.0.clone());
            }
        }
        lost
    }

    /// The size of what it can bring back.
    pub fn bytes(&self) -> u64 {
        let earlier = self.files.iter().flat_map(|change| change.before);
        earlier
            .filter(|old| !old.is_unsaved())
            .map(|old| old.size)
            .sum()
    }

    /// The first few things that changed.
    pub fn summary(&self, root: &Path) -> String {
        let mut names = Vec::new();
        let mut paths = self.paths();
        if paths.is_empty() {
            paths.extend(self.net_files().into_keys());
        }
        for path in paths {
            names.push(name(path.strip_prefix(root).unwrap_or(&path)));
        }
        names.extend(self.git.summary());
        first_few(&names)
    }
}

/// Whether it is a file or a link.
pub fn is_file(version: Option<Version>) -> bool {
    version.is_some_and(|version| !version.is_folder())
}

impl FileChange {
    pub fn new(path: PathBuf, before: Option<Version>, after: Option<Version>) -> Self {
        Self {
            path: FullPath(path),
            before,
            after,
            certainty: Certainty::Certain,
        }
    }

    pub fn is_deletion(&self) -> bool {
        is_file(self.before) && self.after.is_none()
    }
}

impl GitChange {
    pub fn is_empty(&self) -> bool {
        self.head.is_empty()
            && self.refs.is_empty()
            && self.index.is_empty()
            && !self.touches_stashes()
    }

    pub fn touches_stashes(&self) -> bool {
        !self.dropped_stashes.is_empty() || !self.added_stashes.is_empty()
    }

    pub fn summary(&self) -> Vec<String> {
        let mut names = Vec::new();
        if !self.head.is_empty() {
            names.push("HEAD".to_owned());
        }
        for key in net(self.refs.clone()).into_keys() {
            let kind = key.replacen("refs/heads/", "branch ", 1);
            names.push(kind.replacen("refs/tags/", "tag ", 1));
        }
        if self.touches_stashes() {
            names.push("the stash".to_owned());
        }
        if !self.index.is_empty() {
            names.push("the index".to_owned());
        }
        names
    }
}

/// Eight hex digits.
pub fn new_id(seed: &str) -> String {
    let now = std::time::SystemTime::now();
    let unique = format!("{now:?} {} {seed}", std::process::id());
    String::from(Hash::of(unique.as_bytes()))[..8].to_owned()
}

fn file(store: &Store) -> PathBuf {
    store.folder.join("log.jsonl")
}

pub fn length(store: &Store) -> u64 {
    match file(store).metadata() {
        Ok(metadata) => metadata.len(),
        Err(_) => 0,
    }
}

/// Each line starts with its line break, so that one cut short by a full disk spoils no other.
fn encode(entries: &[Entry]) -> Result<Vec<u8>> {
    let mut lines = Vec::new();
    for entry in entries {
        lines.push(b'\n');
        serde_json::to_writer(&mut lines, entry)?;
    }
    Ok(lines)
}

pub fn append(store: &Store, entries: &[Entry]) -> Result<()> {
    if entries.is_empty() {
        return Ok(());
    }
    let path = file(store);
    let lines = encode(entries)?;
    files::open_private(&path, File::options().append(true).create(true))
        .and_then(|mut log| log.write_all(&lines))
        .with_context(|| format!("cannot write {}", path.display()))
}

pub fn replace(store: &Store, entries: &[Entry]) -> Result<()> {
    files::write_state(&file(store), &encode(entries)?)
}

/// The lines after the first `offset` bytes. A damaged line is passed over.
pub fn read_from(store: &Store, offset: u64) -> Result<Vec<Entry>> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }

    let path = file(store);
    let mut log = match File::open(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        log => log.with_context(|| format!("cannot read {}", path.display()))?,
    };
    log.seek(SeekFrom::Start(offset))?;
    let mut entries = Vec::new();
    for line in BufReader::new(log).split(b'\n') {
        let line = line?;
        let version = match serde_json::from_slice::<Entry>(&line) {
            Ok(entry) => {
                let version = entry.version;
                entries.push(entry);
                version
            }
            Err(_) => serde_json::from_slice::<Header>(&line).map_or(0, |it| it.version),
        };
        if version > VERSION {
            return Err(Unusable::Newer(path).into());
        }
    }
    Ok(entries)
}
