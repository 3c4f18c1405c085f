//! The calls that have started in a project and not yet ended.

use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::entry::{Cause, Entry, FileChange, new_id};
use super::project::Store;
use super::watch::Watch;
use crate::domain::time::Time;
use crate::store::document::{Header, Unusable};
use crate::sys::{clock, files};
use crate::undo::store::FullPath;

/// It stands for every format in the project's store.
const VERSION: u32 = 1;
const MAX_EQUAL_CALLS: usize = 4;

/// After this a call is taken never to report back.
const MAX_WAIT: Duration = Duration::from_secs(2 * 60 * 60);
const MAX_BACKGROUND_WAIT: Duration = Duration::from_secs(24 * 60 * 60);

/// What the hook knows about a call before it runs.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Call {
    /// The same before and after the call.
    pub key: String,
    pub session: String,
    pub label: String,
    /// False for an edit, which changes only the files that it names.
    pub may_change_anything: bool,
    pub is_background: bool,
    pub is_in_subagent: bool,
    /// Who puts a question before it runs. The person may work while that waits.
    pub asked_by: Option<Asker>,
    /// What it discards is in a snapshot as well.
    pub has_snapshot: bool,
    /// The host sends nothing after this call if it fails.
    pub may_end_silently: bool,
    /// Real paths that the call says it changes.
    #[serde(skip)]
    pub files: Vec<PathBuf>,
    /// Real paths that it says it changes with all that is below them.
    #[serde(skip)]
    pub folders: Vec<PathBuf>,
    /// Files outside the project to compare as well.
    #[serde(skip)]
    pub guarded: Vec<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Asker {
    Gate,
    Host,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct OpenCall {
    pub call: Call,
    /// Of its entry in the log.
    pub id: String,
    pub cause: Cause,
    pub time: Time,
    /// Sorted.
    named: Vec<FullPath>,
    pub watch: Watch,
    /// Whether the log has a part of it already.
    pub is_logged: bool,
    /// It has probably failed in silence, and gets no more changes unless it reports back.
    pub is_presumed_over: bool,
}

impl OpenCall {
    pub fn new(call: Call, cause: Cause, watch: Watch) -> Self {
        let named = call.files.iter().chain(&call.folders);
        let mut named: Vec<FullPath> = named.cloned().map(FullPath).collect();
        named.sort_by(|a, b| a.0.cmp(&b.0));
        Self {
            id: new_id(&call.key),
            call,
            cause,
            time: clock::now(),
            named,
            watch,
            is_logged: false,
            is_presumed_over: false,
        }
    }

    pub fn entry(&self) -> Entry {
        let Call { session, label, .. } = &self.call;
        Entry::new(self.id.clone(), self.cause, session, label)
    }

    pub fn names_any(&self) -> bool {
        !self.named.is_empty()
    }

    /// Whether it names `path` or a folder above it.
    pub fn names(&self, path: &Path) -> bool {
        path.ancestors().any(|path| {
            let found = self.named.binary_search_by(|it| it.0.as_path().cmp(path));
            found.is_ok()
        })
    }

    pub fn is_overdue(&self, now: Time) -> bool {
        let limit = if self.call.is_background {
            MAX_BACKGROUND_WAIT
        } else {
            MAX_WAIT
        };
        !self.time.is_within(limit, now)
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct OpenCalls {
    version: u32,
    pub root: Option<FullPath>,
    /// Oldest first.
    pub calls: Vec<OpenCall>,
    /// When the project was found too large to scan.
    pub too_large_at: Option<Time>,
    pub pruned_at: Option<Time>,
    pub bytes_since_pruning: u64,
    /// How long the file is.
    #[serde(skip)]
    stored_bytes: usize,
    #[serde(skip)]
    pub was_damaged: bool,
}

impl OpenCalls {
    pub fn file(store: &Store) -> PathBuf {
        store.folder.join("calls.json")
    }

    /// A damaged file starts afresh: its calls' changes then count as the person's.
    pub fn load(store: &Store) -> Result<Self, Unusable> {
        let path = Self::file(store);
        let text = fs::read(&path).unwrap_or_default();
        let mut state = match first_value::<Self>(&text) {
            Some(state) if state.version == VERSION => state,
            _ if first_value::<Header>(&text).is_some_and(|it| it.version > VERSION) => {
                return Err(Unusable::Newer(path));
            }
            _ => Self {
                was_damaged: !text.is_empty(),
                ..Self::default()
            },
        };
        state.stored_bytes = text.len();
        Ok(state)
    }

    /// Writes in place, since making a file and renaming it would cost an edit a third of its time.
    pub fn save(&mut self, store: &Store) -> Result<()> {
        self.version = VERSION;
        let text = serde_json::to_vec(self)?;
        let path = Self::file(store);
        let write = || {
            let mut file = files::open_private(&path, File::options().write(true).create(true))?;
            if text.len() <= self.stored_bytes {
                file.write_all(&text)?;
                return file.set_len(text.len() as u64);
            }
            // It grows first, so that a full disk leaves the other open calls as they were.
            let (start, end) = text.split_at(self.stored_bytes);
            file.seek(SeekFrom::Start(start.len() as u64))?;
            file.write_all(end)?;
            file.rewind()?;
            file.write_all(start)
        };
        write().with_context(|| format!("cannot write {}", path.display()))?;
        self.stored_bytes = text.len();
        Ok(())
    }

    /// Keeps other calls that watch these paths from logging the same changes again.
    pub fn tell_watches(&mut self, changes: &[FileChange]) {
        for open in &mut self.calls {
            for change in changes {
                open.watch.update(&change.path.0, change.after);
            }
        }
    }

    /// With hook lines that send no after-call events, a session's repeated calls would pile up.
    /// Subagents and background calls really do run the same command side by side.
    pub fn oldest_of_too_many_like(&self, call: &Call) -> Option<usize> {
        let mut alike = Vec::new();
        for (position, OpenCall { call: open, .. }) in self.calls.iter().enumerate() {
            let is_in_turn = !open.is_background && !open.is_in_subagent;
            if is_in_turn && open.session == call.session && open.label == call.label {
                alike.push(position);
            }
        }
        if alike.len() < MAX_EQUAL_CALLS {
            return None;
        }
        Some(alike[0])
    }

    pub fn position(&self, session: &str, key: &str) -> Option<usize> {
        let mut calls = self.calls.iter();
        calls.position(|open| open.call.key == key && open.call.session == session)
    }
}

/// What follows it is left over from a longer one.
fn first_value<T: DeserializeOwned>(text: &[u8]) -> Option<T> {
    T::deserialize(&mut serde_json::Deserializer::from_slice(text)).ok()
}
