//! Saves what has changed in a folder since its last scan, and says what that is.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::entry::FileChange;
use super::tree::{self, Folder, Node, Tree};
use super::walk::{self, Scope, Walk};
use crate::sys::{parallel, places};
use crate::undo::store::{Blobs, Content, Version, disk_size};

/// What one scan has no time to save is left to the next.
pub const SAVE_TIMEOUT: Duration = Duration::from_secs(5);

/// Files up to this size are saved first.
const SMALL_FILE_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy)]
pub struct Budget {
    pub file: u64,
    /// For the saved content of the whole tree.
    pub total: u64,
}

pub struct Scan {
    /// Only its folders are set.
    pub tree: Tree,
    /// Sorted by path.
    pub changes: Vec<FileChange>,
    /// Whether the tree differs from the old one in anything, if only in a stamp.
    pub is_different: bool,
}

/// A file whose content is not in the store, as far as its stamp tells.
struct Pending {
    path: PathBuf,
    version: Version,
}

/// `None` if the folder is too large.
pub fn scan(old: &Tree, scope: &Scope<'_>, blobs: &Blobs, budget: Budget) -> Option<Scan> {
    let mut walk = walk::walk(old, scope)?;
    let pending = choose(&walk.folders, scope.root, budget);
    let start = Instant::now();
    let saved = parallel::map(&pending, |file| {
        if start.elapsed() > SAVE_TIMEOUT {
            return None;
        }
        file.version.save(&file.path, blobs).ok()
    });
    // Where the earlier scan could not save a file either, saving it now is no change to it.
    let mut unchanged = Vec::new();
    for (file, version) in pending.into_iter().zip(saved) {
        if let Some(version) = version
            && let Some(node) = find(&mut walk.folders, &file.path)
        {
            node.version = Some(version);
            if old.get(&file.path) == Some(file.version) {
                unchanged.push(file.path);
            }
        }
    }
    unchanged.sort();

    let (mut changes, is_different) = compare(old, &walk);
    changes.retain(|change| unchanged.binary_search(&change.path.0).is_err());
    changes.sort_by(|a, b| a.path.0.cmp(&b.path.0));
    Some(Scan {
        tree: Tree {
            folders: walk.folders,
            ..Tree::default()
        },
        changes,
        is_different,
    })
}

/// The files to save, most wanted first: recent ones are the likeliest to be in no commit.
fn choose(folders: &HashMap<PathBuf, Folder>, root: &Path, budget: Budget) -> Vec<Pending> {
    let mut pending = Vec::new();
    let mut used = 0;
    for (folder, Folder { nodes, .. }) in folders {
        for node in nodes.iter() {
            match node.version {
                Some(version) if !version.is_unsaved() => used += disk_size(version.size),
                Some(version) if version.size <= budget.file => pending.push(Pending {
                    path: folder.join(&node.name),
                    version,
                }),
                _ => {}
            }
        }
    }
    if pending.is_empty() {
        return pending;
    }
    pending.sort_by_key(|Pending { version, .. }| {
        let Content::Unsaved(modified) = version.content else {
            return (true, Reverse(0));
        };
        (version.size > SMALL_FILE_BYTES, Reverse(modified))
    });
    let free_space = fs4::available_space(places::state_dir())
        .or_else(|_| fs4::available_space(root))
        .unwrap_or(u64::MAX);
    let mut room = budget.total.saturating_sub(used).min(free_space / 2);
    let mut chosen = Vec::new();
    for file in pending {
        if let Some(left) = room.checked_sub(disk_size(file.version.size)) {
            room = left;
            chosen.push(file);
        }
    }
    chosen
}

fn find<'a>(folders: &'a mut HashMap<PathBuf, Folder>, path: &Path) -> Option<&'a mut Node> {
    let nodes = Arc::make_mut(&mut folders.get_mut(path.parent()?)?.nodes);
    let at = tree::position(nodes, path.file_name()?).ok()?;
    Some(&mut nodes[at])
}

/// Gives the changes, and whether anything at all differs.
fn compare(old: &Tree, walk: &Walk) -> (Vec<FileChange>, bool) {
    let mut changes = Vec::new();
    let mut is_different = false;
    for (folder, Folder { nodes, .. }) in &walk.folders {
        // A new stamp alone is not worth saving the tree for: git's folder gets one at each `git status`.
        if old.folders.get(folder).is_some_and(|it| it.nodes == *nodes) {
            continue;
        }
        is_different = true;
        if !walk.newly_covered.contains(folder) {
            compare_folder(folder, old.nodes_in(folder), nodes, &mut changes);
        }
    }
    for (folder, Folder { nodes, .. }) in &old.folders {
        if !walk.folders.contains_key(folder) {
            is_different = true;
            compare_folder(folder, nodes, &[], &mut changes);
        }
    }
    (changes, is_different)
}

fn compare_folder(folder: &Path, old: &[Node], new: &[Node], changes: &mut Vec<FileChange>) {
    let mut add = |node: &Node, before, after| {
        if before != after {
            changes.push(FileChange::new(folder.join(&node.name), before, after));
        }
    };
    for node in new {
        match tree::position(old, &node.name) {
            // It was left out until now, so nothing is known to have changed.
            Ok(at) if old[at].version.is_none() => {}
            Ok(at) => add(node, old[at].version, node.version),
            Err(_) => add(node, None, node.version),
        }
    }
    for node in old {
        if tree::position(new, &node.name).is_err() {
            add(node, node.version, None);
        }
    }
}
