//! Keeps all projects' checkpoints together within `[undo] keep`.

use std::collections::HashSet;
use std::fs;
use std::time::Duration;

use anyhow::Result;

use super::entry::Entry;
use super::git_state::GitState;
use super::log;
use super::open_calls::OpenCalls;
use super::project::{Store, stores_folder};
use super::tree::Tree;
use crate::sys::lock::Lock;
use crate::sys::{clock, files};
use crate::undo::store::{Hash, Limits, Version, disk_size};

const HOUR: Duration = Duration::from_secs(60 * 60);
const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const MAX_AGE: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const MAX_ENTRIES: usize = 5_000;

/// About what a changed file adds to the log, and a file to the tree.
const RECORD_BYTES: u64 = 300;

/// An edit prunes only when the store has grown, so that it stays quick.
pub fn is_due(state: &OpenCalls, limits: Limits, has_scanned: bool) -> bool {
    let is_recent = state
        .pruned_at
        .is_some_and(|at| at.is_within(DAY, clock::now()));
    state.bytes_since_pruning > limits.between_prunings() || (has_scanned && !is_recent)
}

/// The caller holds the lock of `current`. The projects that were used last get room first.
///
/// A store that cannot be pruned does not stop the others, and is tried again the next time.
pub fn all_projects(current: &Store, state: &mut OpenCalls, limits: Limits) {
    let now = clock::now();
    state.pruned_at = Some(now);
    state.bytes_since_pruning = 0;
    let mut room = limits.checkpoints();
    room = room.saturating_sub(trim(current, state, room, true).unwrap_or(0));

    let mut others = Vec::new();
    for folder in files::entries(&stores_folder()) {
        if folder != current.folder {
            let store = Store::at(folder);
            let used = files::modified(&OpenCalls::file(&store)).unwrap_or(now);
            others.push((now.since(used), store));
        }
    }
    others.sort_by_key(|(idle, _)| *idle);
    for (idle, store) in others {
        room = room.saturating_sub(other_project(&store, idle, room).unwrap_or(0));
    }
}

/// Gives the size of what is left.
fn other_project(store: &Store, idle: Duration, room: u64) -> Result<u64> {
    let Some(_lock) = Lock::try_at(&store.lock_file())? else {
        return Ok(0);
    };
    if idle > MAX_AGE {
        fs::remove_dir_all(&store.folder)?;
        return Ok(0);
    }
    let state = OpenCalls::load(store)?;
    let bytes = trim(store, &state, room, false)?;
    let is_in_use = idle < HOUR && !state.calls.is_empty();
    if bytes > room && !is_in_use {
        delete_all(store)?;
        return Ok(0);
    }
    Ok(bytes)
}

/// Leaves only the lock.
pub fn delete_all(store: &Store) -> Result<()> {
    // The tree goes first, since it vouches for blobs.
    let _ = fs::remove_file(Tree::file(store));
    for path in files::entries(&store.folder) {
        if path.is_dir() {
            fs::remove_dir_all(path)?;
        } else if path != store.lock_file() {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

pub fn delete_entry(store: &Store, state: &OpenCalls, id: &str) -> Result<()> {
    let mut usage = Usage::of_present(store, state)?;
    let mut entries = log::read_from(store, 0)?;
    entries.retain(|entry| entry.id != id);
    for entry in &entries {
        usage.add_entry(entry);
    }
    usage.keep_only(&entries)
}

/// Drops the oldest entries until the store fits in `room`, and gives its size.
fn trim(store: &Store, state: &OpenCalls, room: u64, spares_newest: bool) -> Result<u64> {
    let now = clock::now();
    let mut usage = Usage::of_present(store, state)?;
    let entries = log::read_from(store, 0)?;
    let newest_id = entries.last().map(|entry| &entry.id);
    let mut first_kept = entries.len();
    for entry in entries.iter().rev().take(MAX_ENTRIES) {
        let is_spared = spares_newest && Some(&entry.id) == newest_id;
        let fits = usage.bytes + usage.cost(entry) <= room;
        if !is_spared && (!fits || now.since(entry.time) > MAX_AGE) {
            break;
        }
        usage.add_entry(entry);
        first_kept -= 1;
    }
    // A power cut can lose blobs. Their files are still there, and the next scan saves them again.
    let is_lost = |version: Version| {
        blob(version).is_some_and(|(hash, size)| store.blobs.length(hash) != size)
    };
    let has_lost_blobs = usage.tree.forget_stamps(is_lost);
    remove_temporary_files(store);
    let bytes = usage.bytes;
    if first_kept == 0 && !has_lost_blobs {
        store.blobs.retain(&usage.hashes);
    } else {
        usage.keep_only(&entries[first_kept..])?;
    }
    Ok(bytes)
}

/// They are left by a hook that was killed while it replaced a file.
fn remove_temporary_files(store: &Store) {
    for path in files::entries(&store.folder) {
        let name = path.file_name().unwrap_or_default();
        if name.as_encoded_bytes().starts_with(b".tmp") {
            let _ = fs::remove_file(path);
        }
    }
}

/// The blobs that a store needs, and their size.
struct Usage<'a> {
    store: &'a Store,
    tree: Tree,
    hashes: HashSet<Hash>,
    bytes: u64,
}

impl<'a> Usage<'a> {
    /// What the next call will be compared with.
    fn of_present(store: &'a Store, state: &OpenCalls) -> Result<Self> {
        let mut tree = Tree::load(store);
        tree.catch_up(store)?;
        let watched = state.calls.iter().flat_map(|open| open.watch.versions());
        let mut blobs: Vec<_> = tree.versions().chain(watched).flat_map(blob).collect();
        let bytes = blobs.len() as u64 * RECORD_BYTES;
        if let Some(git) = GitState::load(store) {
            let packs: HashSet<Hash> = git.packs().collect();
            blobs.extend(
                packs
                    .into_iter()
                    .map(|pack| (pack, store.blobs.length(pack))),
            );
        }
        let mut usage = Self {
            store,
            tree,
            hashes: HashSet::new(),
            bytes,
        };
        usage.add(blobs);
        Ok(usage)
    }

    fn blobs_of(&self, entry: &Entry) -> HashSet<(Hash, u64)> {
        let mut blobs = HashSet::new();
        for change in &entry.files {
            blobs.extend(change.before.into_iter().chain(change.after).flat_map(blob));
        }
        for &pack in &entry.git.packs {
            blobs.insert((pack, self.store.blobs.length(pack)));
        }
        blobs
    }

    fn cost(&self, entry: &Entry) -> u64 {
        let mut bytes = log_bytes(entry);
        for (hash, size) in self.blobs_of(entry) {
            if !self.hashes.contains(&hash) {
                bytes += disk_size(size);
            }
        }
        bytes
    }

    fn add_entry(&mut self, entry: &Entry) {
        self.bytes += log_bytes(entry);
        self.add(self.blobs_of(entry));
    }

    fn add(&mut self, blobs: impl IntoIterator<Item = (Hash, u64)>) {
        for (hash, size) in blobs {
            if self.hashes.insert(hash) {
                self.bytes += disk_size(size);
            }
        }
    }

    /// Blobs go last, so that a kill leaves nothing that refers to a missing one.
    fn keep_only(mut self, entries: &[Entry]) -> Result<()> {
        log::replace(self.store, entries)?;
        if !self.tree.folders.is_empty() {
            self.tree.log_length = log::length(self.store);
            self.tree.save(self.store)?;
        }
        self.store.blobs.retain(&self.hashes);
        Ok(())
    }
}

fn blob(version: Version) -> Option<(Hash, u64)> {
    Some((version.hash()?, version.size))
}

fn log_bytes(entry: &Entry) -> u64 {
    (1 + entry.files.len() + entry.git.index.len()) as u64 * RECORD_BYTES
}
