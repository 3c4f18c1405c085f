//! What one call, or a person, changed in a project's files and in git.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::domain::time::Time;
use crate::git::staging::IndexEntry;
use crate::git::stashes::Stash;
use crate::sys::clock;
use crate::undo::names::{first_few, name};
use crate::undo::store::{FullPath, Hash, RelativePath, Version};

pub(super) const VERSION: u32 = 1;

/// A call that others overlap has several lines with one id.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    pub(super) version: u32,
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
    /// The file is older than the call, and came from where no scan looks.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub was_moved_in: bool,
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
            // A hook was killed after it had logged this, and a later one logged it again.
            Some(known) if known.before == before && known.after == after => {}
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

    /// The unsaved files that were deleted.
    pub fn lost(&self) -> Vec<PathBuf> {
        self.destroyed(FileChange::is_deletion)
    }

    /// The unsaved files that were written over.
    pub fn overwritten(&self) -> Vec<PathBuf> {
        self.destroyed(|change| change.after.is_some())
    }

    /// A file that was only moved, or given another mode, still has its size and its time.
    fn destroyed(&self, is_wanted: impl Fn(&FileChange) -> bool) -> Vec<PathBuf> {
        let mut remaining = HashSet::new();
        for version in self.files.iter().flat_map(|change| change.after) {
            remaining.insert((version.size, version.content));
        }
        let mut destroyed = Vec::new();
        for change in &self.files {
            if let Some(old) = change.before
                && old.is_unsaved()
                && is_wanted(change)
                && !remaining.contains(&(old.size, old.content))
            {
                destroyed.push(change.path.0.clone());
            }
        }
        destroyed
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
            was_moved_in: false,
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

    /// The commits that going back needs.
    pub fn earlier_commits(&self) -> Vec<String> {
        let mut commits = Vec::new();
        commits.extend(self.head.iter().flat_map(|it| it.before.commit.clone()));
        commits.extend(self.refs.iter().flat_map(|it| it.before.clone()));
        commits.extend(self.dropped_stashes.iter().map(|it| it.commit.clone()));
        commits
    }

    /// Those commits, and the files that were staged.
    pub fn earlier_objects(&self) -> Vec<String> {
        let mut objects = self.earlier_commits();
        for staged in &self.index {
            objects.extend(staged.before.blobs().cloned());
        }
        objects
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
