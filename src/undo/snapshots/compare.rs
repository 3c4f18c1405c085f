//! Compares a worktree with a snapshot's entries, and makes it match them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::manifest::Entry;
use crate::git::Repo;
use crate::git::staging::{self, IndexEntry};
use crate::git::unfiltered::Unfiltered;
use crate::sys::entry;
use crate::undo::store::{Blobs, Version, write};

/// A path that is not as it was saved.
pub struct Difference {
    pub wanted: Entry,
    /// The file or link that is on disk.
    pub found: Option<Version>,
    pub index: IndexEntry,
    pub copy_differs: bool,
}

impl Difference {
    pub fn path(&self) -> &Path {
        &self.wanted.path.0
    }
}

/// Whatever is in a saved file's way counts as an entry that should be missing.
pub fn differences(git: &Unfiltered, entries: Vec<Entry>) -> Result<Vec<Difference>> {
    let root = &git.repo.root;
    let mut wanted = BTreeMap::new();
    for entry in entries {
        if entry.copy.is_some() {
            for path in in_the_way(root, &entry.path.0) {
                wanted.entry(path.clone()).or_insert(Entry::missing(path));
            }
        }
        wanted.insert(entry.path.0.clone(), entry);
    }
    let paths: Vec<PathBuf> = wanted.keys().cloned().collect();
    let mut index = git.index(&paths)?;

    let mut differences = Vec::new();
    for (path, wanted) in wanted {
        let found = Version::of_file_in(root, &path);
        let copy_differs = match found {
            Some(_) => !Version::is_at(wanted.copy, &root.join(&path)),
            None => wanted.copy.is_some(),
        };
        let index = index.remove(&path).unwrap_or_default();
        if copy_differs || index != wanted.index {
            differences.push(Difference {
                wanted,
                found,
                index,
                copy_differs,
            });
        }
    }
    Ok(differences)
}

fn in_the_way(root: &Path, path: &Path) -> Vec<PathBuf> {
    if let Some(parent) = entry::blocking_parent(root, path) {
        return vec![parent.to_owned()];
    }
    let mut files = Vec::new();
    for file in write::files_below(&root.join(path)) {
        files.extend(file.strip_prefix(root).map(Path::to_owned));
    }
    files
}

/// Checks the content and writes the index first, so that damage or a locked index changes nothing.
pub fn apply(repo: &Repo, blobs: &Blobs, differences: &[Difference]) -> Result<()> {
    if differences.is_empty() {
        return Ok(());
    }
    let mut targets = Vec::new();
    let mut restaged = Vec::new();
    for difference in differences {
        let wanted = &difference.wanted;
        if difference.copy_differs {
            targets.push((repo.root.join(difference.path()), wanted.copy));
        }
        if difference.index != wanted.index {
            restaged.push((difference.path(), &wanted.index));
        }
    }
    write::verify(blobs, &targets)?;
    staging::write(repo, &restaged)?;
    write::apply(blobs, &targets)?;
    for (path, version) in &targets {
        if version.is_none() {
            remove_empty_parents(&repo.root, path);
        }
    }
    staging::finish_writing(repo, &restaged)?;
    staging::refresh(repo)
}

fn remove_empty_parents(root: &Path, path: &Path) {
    for parent in path.ancestors().skip(1) {
        if parent == root || fs::remove_dir(parent).is_err() {
            break;
        }
    }
}
