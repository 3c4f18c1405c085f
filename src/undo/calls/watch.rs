//! The files of one call that no scan covers: an edit's own, and those outside the project.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::entry::FileChange;
use super::project::is_too_broad;
use super::scan::{self, Budget, SAVE_TIMEOUT};
use super::tree::Tree;
use super::walk::Scope;
use crate::undo::store::{Blobs, FullPath, Limits, Version, disk_size};

/// The most that is saved of a folder outside the project.
const MAX_FOLDER_ENTRIES: usize = 10_000;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Watch {
    /// Each path as it was last seen, sorted.
    known: Vec<(FullPath, Option<Version>)>,
    /// A file that turns up in one of these is new.
    folders: Vec<FullPath>,
}

impl Watch {
    /// Also gives the folders that were too large to save.
    pub fn start(
        files: &[PathBuf],
        folders: &[PathBuf],
        blobs: &Blobs,
        limits: Limits,
    ) -> (Self, Vec<PathBuf>) {
        let mut saver = Saver::new(blobs, limits);
        let mut known = BTreeMap::new();
        let mut watch = Self::default();
        let mut too_large = Vec::new();
        for path in files.iter().chain(folders) {
            // The folders that the call has to make are its changes too.
            for (depth, path) in path.ancestors().enumerate() {
                if depth > 0 && known.contains_key(path) {
                    break;
                }
                let found = saver.file(path);
                if depth == 0 || found.is_none() {
                    known.insert(path.to_owned(), found);
                }
                if found.is_some() {
                    break;
                }
            }
        }
        for folder in folders {
            match saver.folder(folder) {
                Some(found) => {
                    known.extend(found);
                    watch.folders.push(FullPath(folder.clone()));
                }
                None => too_large.push(folder.clone()),
            }
        }
        for (path, version) in known {
            watch.known.push((FullPath(path), version));
        }
        (watch, too_large)
    }

    /// How the paths differ now, sorted.
    pub fn changes(&self, blobs: &Blobs, limits: Limits) -> Vec<FileChange> {
        let mut saver = Saver::new(blobs, limits);
        let mut now = BTreeMap::new();
        for folder in &self.folders {
            now.extend(saver.folder(&folder.0).unwrap_or_default());
        }
        let mut changes = Vec::new();
        let mut last_missing = None;
        for (FullPath(path), before) in &self.known {
            // Most watched files are the settings of hosts that are not installed.
            let is_below_missing = last_missing.is_some_and(|folder| path.starts_with(folder));
            let after = match now.remove(path) {
                Some(after) => after,
                None if is_below_missing => None,
                None => saver.file(path),
            };
            if after.is_none() && !is_below_missing {
                last_missing = Some(path);
            }
            if has_changed(path, *before, after) {
                changes.push(FileChange::new(path.clone(), *before, after));
            }
        }
        for (path, after) in now {
            changes.push(FileChange::new(path, None, after));
        }
        changes.sort_by(|a, b| a.path.0.cmp(&b.path.0));
        changes
    }

    /// Notes a change that the log has already, and gives what the path was before, if it is watched.
    pub fn update(&mut self, path: &Path, now: Option<Version>) -> Option<Option<Version>> {
        let found = self.known.binary_search_by(|it| it.0.0.as_path().cmp(path));
        Some(std::mem::replace(&mut self.known[found.ok()?].1, now))
    }

    pub fn versions(&self) -> impl Iterator<Item = Version> {
        self.known.iter().flat_map(|(_, version)| *version)
    }
}

/// One content has two versions if it was saved only one of the times.
fn has_changed(path: &Path, before: Option<Version>, after: Option<Version>) -> bool {
    if before == after {
        return false;
    }
    let are_saved = !before.iter().chain(&after).any(Version::is_unsaved);
    are_saved || !Version::is_at(before, path)
}

/// Saves all of one call's paths within the size and the time that one scan has.
struct Saver<'a> {
    blobs: &'a Blobs,
    limits: Limits,
    used: u64,
    start: Instant,
}

impl<'a> Saver<'a> {
    fn new(blobs: &'a Blobs, limits: Limits) -> Self {
        Self {
            blobs,
            limits,
            used: 0,
            start: Instant::now(),
        }
    }

    fn file(&mut self, path: &Path) -> Option<Version> {
        let max_bytes = self.room().min(self.limits.file());
        let version = Version::capture(path, self.blobs, max_bytes)?;
        self.count(version);
        Some(version)
    }

    /// All that is below `folder`, or `None` if that is too much.
    fn folder(&mut self, folder: &Path) -> Option<BTreeMap<PathBuf, Option<Version>>> {
        let mut found = BTreeMap::new();
        if !Version::at(folder).is_some_and(|version| version.is_folder()) {
            return Some(found);
        }
        if is_too_broad(folder) {
            return None;
        }
        let scope = Scope {
            root: folder,
            git_folders: Vec::new(),
            max_entries: MAX_FOLDER_ENTRIES,
            recheck_left_out: false,
        };
        let budget = Budget {
            file: self.limits.file(),
            total: self.room().min(self.limits.between_prunings()),
        };
        let scan = scan::scan(&Tree::default(), &scope, self.blobs, budget)?;
        for (parent, listed) in scan.tree.folders {
            for node in listed.nodes.iter() {
                if let Some(version) = node.version {
                    self.count(version);
                    found.insert(parent.join(&node.name), Some(version));
                }
            }
        }
        Some(found)
    }

    fn room(&self) -> u64 {
        if self.start.elapsed() > SAVE_TIMEOUT {
            return 0;
        }
        self.limits.tree().saturating_sub(self.used)
    }

    fn count(&mut self, version: Version) {
        if !version.is_unsaved() {
            self.used += disk_size(version.size);
        }
    }
}
