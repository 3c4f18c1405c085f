//! A file that a call moves in from where no scan looks seems new. Removing it would remove the only copy.

use std::collections::{BTreeSet, HashSet};
use std::fs::Metadata;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::entry::{Entry, FileChange};
use crate::domain::time::Time;
use crate::undo::store::{Hash, Version};

/// A file's times come from a coarser clock than a call's.
const CLOCK_TICK: Duration = Duration::from_millis(50);

/// Marks the files among one scan's changes that are older than the call, and that came from no known place.
pub fn mark_moved_in(changes: &mut [FileChange], call_began: Time) {
    let before_call = SystemTime::from(call_began - CLOCK_TICK);
    let known: HashSet<Hash> = changes.iter().filter_map(|it| hash(it.before)).collect();
    for change in changes {
        if change.before.is_none()
            && hash(change.after).is_some_and(|hash| !known.contains(&hash))
            && let Ok(metadata) = change.path.0.symlink_metadata()
        {
            change.was_moved_in = is_older(&metadata, before_call) && !has_other_name(&metadata);
        }
    }
}

/// The paths that now hold what was moved in, unless an undo brings that content back elsewhere.
pub fn only_copies(entry: &Entry) -> BTreeSet<PathBuf> {
    let mut paths = BTreeSet::new();
    let mut contents = HashSet::new();
    let changes = entry.net_files();
    let restored: HashSet<Hash> = changes.values().filter_map(|it| hash(it.before)).collect();
    for change in &entry.files {
        if change.was_moved_in
            && let Some(hash) = hash(change.after)
            && !restored.contains(&hash)
        {
            paths.insert(change.path.0.clone());
            contents.insert(hash);
        }
    }
    // A later call may have moved it on.
    for (path, change) in changes {
        if change.before.is_none() && hash(change.after).is_some_and(|it| contents.contains(&it)) {
            paths.insert(path);
        }
    }
    paths
}

fn hash(version: Option<Version>) -> Option<Hash> {
    version?.hash()
}

/// A copy may have an old time of modification too, so the time of birth is what tells.
fn is_older(metadata: &Metadata, moment: SystemTime) -> bool {
    let (Ok(born), Ok(modified)) = (metadata.created(), metadata.modified()) else {
        return false;
    };
    // macOS sets the birth back when a program such as tar sets an earlier time of modification.
    let is_set_back = cfg!(target_os = "macos") && born == modified;
    born < moment && modified < moment && !is_set_back
}

#[cfg(unix)]
fn has_other_name(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(metadata) > 1
}

#[cfg(not(unix))]
fn has_other_name(_metadata: &Metadata) -> bool {
    false
}
