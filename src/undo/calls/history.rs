//! Reads the log, and chooses what to undo or show.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::entry::{Cause, Entry, FileChange};
use super::log;
use super::project::Project;
use crate::domain::text::clipped;
use crate::undo::store::Hash;

#[derive(Default)]
pub struct History {
    /// Oldest first, with each call in one piece.
    pub(super) entries: Vec<Entry>,
    undone: HashSet<String>,
}

/// What to undo or show.
pub struct Selection {
    /// Oldest first, and at least one.
    pub entries: Vec<Entry>,
    /// They may hold the person's own edits, so only deleted files are to come back.
    pub only_deletions: bool,
}

impl Selection {
    pub fn of(entry: &Entry) -> Self {
        Self {
            entries: vec![entry.clone()],
            only_deletions: false,
        }
    }

    /// All the entries as one.
    pub fn merged(&self) -> Entry {
        let mut merged = self.entries[0].clone();
        for entry in &self.entries[1..] {
            merged.merge(entry.clone());
        }
        merged
    }
}

impl History {
    pub fn read(project: &Project) -> Result<Self> {
        let mut slots: Vec<Option<Entry>> = Vec::new();
        let mut positions = HashMap::new();
        for mut entry in log::read_from(&project.store, 0)? {
            // A call takes its place from its last part.
            if let Some(position) = positions.insert(entry.id.clone(), slots.len())
                && let Some(mut earlier) = slots[position].take()
            {
                earlier.merge(entry);
                entry = earlier;
            }
            slots.push(Some(entry));
        }
        let entries: Vec<Entry> = slots.into_iter().flatten().collect();
        let mut undone = HashSet::new();
        for entry in entries.iter().rev() {
            if !undone.contains(&entry.id) {
                undone.extend(entry.undoes.iter().cloned());
            }
        }
        Ok(Self { entries, undone })
    }

    /// The entries that changed something, newest first.
    pub fn changes(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().rev().filter(|entry| !entry.is_empty())
    }

    pub fn is_undone(&self, entry: &Entry) -> bool {
        self.undone.contains(&entry.id)
    }

    /// The entry whose id starts with `prefix`.
    pub fn find(&self, prefix: &str) -> Result<Option<&Entry>> {
        let prefix = prefix.to_lowercase();
        let mut matching = self.changes().filter(|entry| entry.id.starts_with(&prefix));
        let first = matching.next();
        if matching.next().is_some() {
            let prefix = clipped(&prefix, 40);
            bail!("several entries start with `{prefix}`; give more of the id");
        }
        Ok(first)
    }

    /// The calls that are not undone, of one session or of all, newest first.
    pub fn calls(&self, session: Option<&str>) -> impl Iterator<Item = &Entry> {
        self.changes().filter(move |entry| {
            entry.cause == Cause::Call
                && !self.is_undone(entry)
                && session.is_none_or(|session| entry.session == session)
        })
    }

    /// The last call that changed something. One that never reported back counts if it deleted a file.
    pub fn last_call(&self, session: Option<&str>) -> Option<Selection> {
        let entry = self
            .calls(session)
            .find(|entry| entry.is_finished || entry.files.iter().any(FileChange::is_deletion))?;
        Some(Selection {
            entries: vec![entry.clone()],
            only_deletions: !entry.is_finished,
        })
    }

    /// The last entry that overwrote or deleted something at or below each of these absolute paths.
    pub fn last_with(&self, session: Option<&str>, paths: &[PathBuf]) -> Option<&Entry> {
        self.changes().find(|entry| {
            let is_visible = session.is_none_or(|session| entry.session == session);
            is_visible
                && !entry.is_routine
                && entry.cause != Cause::Undo
                && paths.iter().all(|path| {
                    let mut changes = entry.files.iter();
                    changes.any(|change| change.before.is_some() && change.path.0.starts_with(path))
                })
        })
    }

    /// A session's calls since its last prompt. With no session given, the one that was active last.
    pub fn last_turn(&self, session: Option<&str>) -> Option<Selection> {
        let mut newest_first = self.entries.iter().rev();
        let is_activity = |entry: &&Entry| matches!(entry.cause, Cause::Call | Cause::Prompt);
        let session = match session {
            Some(session) => session,
            None => &newest_first.find(is_activity)?.session,
        };
        let mut entries = Vec::new();
        for entry in &self.entries[self.turn_start(session)..] {
            if entry.cause != Cause::Call
                || entry.session != session
                || entry.is_empty()
                || self.is_undone(entry)
            {
                continue;
            }
            let mut entry = entry.clone();
            if !entry.is_finished {
                entry.files.retain(FileChange::is_deletion);
                entry.git = Default::default();
            }
            if !entry.is_empty() {
                entries.push(entry);
            }
        }
        if entries.is_empty() {
            return None;
        }
        Some(Selection {
            entries,
            only_deletions: false,
        })
    }

    /// Every path that has held a content that one of the entry's files has, with that content.
    pub fn holders(&self, entry: &Entry) -> BTreeMap<PathBuf, Vec<Hash>> {
        let wanted: HashSet<Hash> = entry.files.iter().flat_map(contents).collect();
        let mut holders: BTreeMap<PathBuf, Vec<Hash>> = BTreeMap::new();
        for change in self.entries.iter().flat_map(|it| &it.files) {
            for hash in contents(change) {
                if wanted.contains(&hash) {
                    holders.entry(change.path.0.clone()).or_default().push(hash);
                }
            }
        }
        holders
    }

    /// The position of the session's last prompt.
    pub(super) fn turn_start(&self, session: &str) -> usize {
        let is_prompt = |entry: &Entry| entry.cause == Cause::Prompt && entry.session == session;
        self.entries.iter().rposition(is_prompt).unwrap_or(0)
    }
}

/// What the file held before and after, unless it was empty.
fn contents(change: &FileChange) -> Vec<Hash> {
    let mut hashes = Vec::new();
    for version in [change.before, change.after].into_iter().flatten() {
        if version.size > 0 {
            hashes.extend(version.hash());
        }
    }
    hashes
}
