//! What is uncommitted in the worktree, and whose it is.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::ignored::Ignored;
use super::state::{FileOwner, HeldFile, Loop};
use crate::checks::content::Content;
use crate::domain::role;
use crate::domain::time::Time;
use crate::git::status::{self, Entry, Query, State};
use crate::git::{Git, Repo, commit, index};
use crate::sys::files;
use crate::undo;

/// When a snapshot of everything is too large, files up to this size are still saved.
const SMALL_FILE: u64 = 1 << 20;

const SNAPSHOT_LABEL: &str = "uncommitted during a loop";

/// The files whose working copy or index entry differs from the last commit, without tools' caches.
pub struct Uncommitted(BTreeMap<String, File>);

#[derive(Default)]
struct File {
    /// Exact, even where the name is not UTF-8.
    path: PathBuf,
    is_in_head: bool,
    /// Fingerprints of the working copy and of the index entry. Loops store them, so their form
    /// must not change.
    content: String,
    staged: String,
}

/// New records of uncommitted files. They are made outside the state's lock, and applied under it.
#[derive(Default)]
pub struct Records(BTreeMap<String, Option<HeldFile>>);

impl Uncommitted {
    pub fn read(repo: &Repo) -> Result<Self> {
        let ignored = Ignored::by_run(repo);
        let mut files = BTreeMap::<String, File>::new();
        for entry in status::entries(Git::at(&repo.root), &Query::default())? {
            if is_irrelevant(&entry, &ignored) {
                continue;
            }
            let name = entry.path.to_string_lossy().into_owned();
            let file = files.entry(name).or_default();
            file.path = entry.path;
            if let State::Changed(tracked) = entry.state {
                file.is_in_head = tracked.is_in_head;
                file.staged = format!("{} {}", tracked.index_mode, tracked.index_id);
                file.content = tracked.worktree_mode;
            }
        }
        if !files.is_empty() {
            let content = Content::of(repo)?;
            for file in files.values_mut() {
                file.content += content.id(&file.path).unwrap_or_default();
            }
        }
        Ok(Self(files))
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// Whether the file is in no commit.
    pub fn is_new(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|file| !file.is_in_head)
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }

    pub fn paths(&self, names: &[String]) -> Vec<PathBuf> {
        names.iter().map(|name| self.path(name)).collect()
    }

    fn path(&self, name: &str) -> PathBuf {
        match self.0.get(name) {
            Some(file) => file.path.clone(),
            None => PathBuf::from(name),
        }
    }

    /// The files that are not as the loop recorded them.
    pub fn changed(&self, state: &Loop) -> Vec<String> {
        let mut changed = Vec::new();
        for (name, file) in &self.0 {
            match state.held.get(name) {
                Some(held) if held.content == file.content && held.staged == file.staged => {}
                _ => changed.push(name.clone()),
            }
        }
        for name in state.held.keys() {
            if !self.has(name) {
                changed.push(name.clone());
            }
        }
        changed
    }

    /// The changed files that belong to the current iteration.
    pub fn touched(&self, state: &Loop) -> Vec<String> {
        let mut touched = self.changed(state);
        touched.retain(|name| {
            if state.owner_of(name) == Some(FileOwner::Nobody) {
                state.names(name)
            } else if state.is_supervised() {
                // Nobody but the worker is at work.
                !state.is_users(name)
            } else {
                state.scope_violation(name).is_none()
            }
        });
        touched
    }

    /// The uncommitted files that the iteration names exactly, whether or not it changed them.
    pub fn named(&self, state: &Loop) -> Vec<String> {
        let mut named: Vec<String> = self.names().cloned().collect();
        named.retain(|name| state.names(name));
        named
    }

    /// Snapshots these files as they are now, and returns the loop's records of them. A clean file
    /// loses its record.
    pub fn record(&self, repo: &Repo, names: &[String], owner: FileOwner) -> Records {
        let mut dirty = names.to_vec();
        dirty.retain(|name| self.has(name));
        let mut snapshots = snapshot(repo, self.paths(&dirty));

        let mut records = Records::default();
        for name in names {
            let record = self.0.get(name).map(|file| HeldFile {
                owner,
                content: file.content.clone(),
                staged: file.staged.clone(),
                snapshot: snapshots.remove(&file.path),
            });
            records.0.insert(name.clone(), record);
        }
        records
    }

    /// Records as the user's whatever has changed and is not the iteration's. That includes what
    /// was written in its folder or its tests while the loop was not running.
    ///
    /// Nobody watches a supervised worker, so there it is an error if the user's work cannot be saved.
    pub fn record_users_changes(&self, repo: &Repo, state: &Loop) -> Result<Records> {
        let mut own = Vec::new();
        if state.current.is_some() {
            own = self.touched(state);
        }
        if let Some(halted_at) = state.halted_at()
            && !state.is_supervised()
        {
            own.retain(|name| state.names(name) || !is_modified_after(repo, name, halted_at));
        }

        let mut users = Vec::new();
        let mut generated = Vec::new();
        for name in self.changed(state) {
            if own.contains(&name) {
                continue;
            }
            match state.owner_of(&name) {
                Some(FileOwner::Nobody) => generated.push(name),
                _ => users.push(name),
            }
        }
        for (name, held) in &state.held {
            if held.owner == FileOwner::User && held.snapshot.is_none() {
                users.push(name.clone());
            }
        }
        users.sort();
        users.dedup();
        let mut records = self.record(repo, &users, FileOwner::User);
        if state.is_supervised() && records.0.values().flatten().any(|it| it.snapshot.is_none()) {
            // Once more, for the reason.
            undo::checkpoint(repo, &self.paths(&users), SNAPSHOT_LABEL)
                .context("a run cannot protect your uncommitted work")?;
            records = self.record(repo, &users, FileOwner::User);
        }
        let generated = self.record(repo, &generated, FileOwner::Nobody);
        records.0.extend(generated.0);
        Ok(records)
    }

    /// Makes these files what they were when the loop recorded them, or else what the last commit
    /// has.
    pub fn put_back(&self, repo: &Repo, state: &Loop, names: &[String]) -> Result<()> {
        let mut new = Vec::new();
        let mut tracked = Vec::new();
        let mut by_snapshot = BTreeMap::<&str, Vec<PathBuf>>::new();
        for name in names {
            let path = self.path(name);
            match state.held.get(name) {
                Some(held) => match &held.snapshot {
                    Some(id) => by_snapshot.entry(id).or_default().push(path),
                    None => bail!("{name} was too large to save"),
                },
                None if self.is_new(name) => new.push(path),
                None => tracked.push(path),
            }
        }

        if !new.is_empty() {
            index::remove(repo, &new)?;
        }
        for path in &new {
            remove_with_empty_folders(repo, path)?;
        }
        commit::restore_from_head(repo, &tracked)?;
        for (id, paths) in by_snapshot {
            undo::roll_back(repo, id, &paths)?;
        }
        Ok(())
    }
}

impl Records {
    pub fn apply_to(self, state: &mut Loop) {
        for (name, record) in self.0 {
            match record {
                Some(held) => state.held.insert(name, held),
                None => state.held.remove(&name),
            };
        }
    }
}

/// An untracked folder is a nested repository, since git lists other folders file by file.
fn is_irrelevant(entry: &Entry, ignored: &Ignored) -> bool {
    entry.is_untracked()
        && (entry.is_folder || role::is_in_cache(&entry.path) || ignored.has(&entry.path))
}

fn is_modified_after(repo: &Repo, name: &str, time: Time) -> bool {
    files::modified(&repo.root.join(name)) > Some(time)
}

/// Saves all these files, or failing that the small ones. Returns each saved file's snapshot id.
fn snapshot(repo: &Repo, mut paths: Vec<PathBuf>) -> BTreeMap<PathBuf, String> {
    let mut id = try_snapshot(repo, &paths);
    if id.is_none() {
        paths.retain(|path| match repo.root.join(path).symlink_metadata() {
            Ok(metadata) => metadata.len() <= SMALL_FILE,
            Err(_) => true,
        });
        id = try_snapshot(repo, &paths);
    }
    let Some(id) = id else {
        return BTreeMap::new();
    };
    paths.into_iter().map(|path| (path, id.clone())).collect()
}

fn try_snapshot(repo: &Repo, paths: &[PathBuf]) -> Option<String> {
    if paths.is_empty() {
        return None;
    }
    undo::checkpoint(repo, paths, SNAPSHOT_LABEL).ok()
}

fn remove_with_empty_folders(repo: &Repo, path: &Path) -> Result<()> {
    let file = repo.root.join(path);
    if file.symlink_metadata().is_err() {
        return Ok(());
    }
    fs::remove_file(file).with_context(|| format!("cannot remove {}", path.display()))?;
    for folder in path.ancestors().skip(1) {
        if folder.as_os_str().is_empty() || fs::remove_dir(repo.root.join(folder)).is_err() {
            break;
        }
    }
    Ok(())
}
