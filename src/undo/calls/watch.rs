//! The files of one call that no scan covers: an edit's own, and those outside the project.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::log::FileChange;
use super::project::is_too_broad;
use super::scan::{self, Budget};
use super::tree::Tree;
use super::walk::Scope;
use crate::undo::store::{Blobs, FullPath, Limits, Version};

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
        let mut known = BTreeMap::new();
        let mut watch = Self::default();
        let mut too_large = Vec::new();
        for path in files.iter().chain(folders) {
            // The folders that the call has to make are its changes too.
            for (depth, path) in path.ancestors().enumerate() {
                if depth > 0 && known.contains_key(path) {
                    break;
                }
                let found = Version::capture(path, blobs, limits.file());
                if depth == 0 || found.is_none() {
                    known.insert(path.to_owned(), found);
                }
                if found.is_some() {
                    break;
                }
            }
        }
        for folder in folders {
            match contents(folder, blobs, limits) {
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
        let mut now = BTreeMap::new();
        for folder in &self.folders {
            now.extend(contents(&folder.0, blobs, limits).unwrap_or_default());
        }
        let mut changes = Vec::new();
        let mut last_missing = None;
        for (FullPath(path), before) in &self.known {
            // Most watched files are the settings of hosts that are not installed.
            let is_below_missing = last_missing.is_some_and(|folder| path.starts_with(folder));
            let after = match now.remove(path) {
                Some(after) => after,
                None if is_below_missing => None,
                None => Version::capture(path, blobs, limits.file()),
            };
            if after.is_none() && !is_below_missing {
                last_missing = Some(path);
            }
            if after != *before && !is_only_saved_late(*before, path) {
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

fn is_only_saved_late(before: Option<Version>, path: &Path) -> bool {
    before.is_some_and(|version| version.is_unsaved()) && Version::at(path) == before
}

/// All that is below `folder`, or `None` if that is too much.
fn contents(
    folder: &Path,
    blobs: &Blobs,
    limits: Limits,
) -> Option<BTreeMap<PathBuf, Option<Version>>> {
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
        file: limits.file(),
        total: limits.between_prunings(),
    };
    let scan = scan::scan(&Tree::default(), &scope, blobs, budget)?;
    for (parent, nodes) in scan.tree.folders {
        for node in nodes {
            if node.version.is_some() {
                found.insert(parent.join(node.name), node.version);
            }
        }
    }
    Some(found)
}
