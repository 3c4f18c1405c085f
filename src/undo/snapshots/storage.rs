//! Where a repository's snapshots are kept, and for how long.
//!
//! All worktrees share them, so a snapshot outlives the worktree that it was taken in.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::manifest::{Cause, Snapshot};
use super::migrate;
use crate::domain::text::clipped;
use crate::git::Repo;
use crate::store::document::{self, Unusable};
use crate::sys::lock::Lock;
use crate::sys::{clock, files};
use crate::undo::store::{Blobs, FullPath, LOCK_TIMEOUT, Limits, disk_size};

/// Each cause has its own limits, so that a long loop cannot push out discarded work.
const MAX_COUNTS: [(Cause, usize); 3] = [
    (Cause::Discard, 50),
    (Cause::Restore, 50),
    (Cause::Checkpoint, 500),
];
const MAX_AGE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// A loop may need its first snapshot, of the person's work, until it ends.
const MIN_LOOP_AGE: Duration = Duration::from_secs(3 * 24 * 60 * 60);

pub struct Snapshots {
    folder: PathBuf,
    pub blobs: Blobs,
    /// This worktree, as a snapshot names it.
    pub(super) worktree: Option<FullPath>,
}

impl Snapshots {
    /// It first moves any snapshots that gate 0.1 kept in git's refs and objects.
    pub fn open(repo: &Repo) -> Result<Self> {
        let folder = repo.common_dir.join("gate").join("snapshots");
        let mut snapshots = Self {
            blobs: Blobs::at(folder.join("blobs")),
            folder,
            worktree: None,
        };
        if repo.git_dir != repo.common_dir {
            snapshots.worktree = Some(FullPath(repo.root.clone()));
        }
        if migrate::is_needed(repo, &snapshots.folder) {
            let _lock = snapshots.lock()?;
            migrate::run(repo, &snapshots.folder, &snapshots.blobs)
                .context("cannot move the snapshots of an earlier gate")?;
        }
        Ok(snapshots)
    }

    /// The snapshots, newest first, and the manifests that cannot be used.
    pub fn list(&self) -> (Vec<Snapshot>, Vec<Unusable>) {
        let mut snapshots = Vec::new();
        let mut unusable = Vec::new();
        for id in self.ids_starting("") {
            match document::load::<Snapshot>(&self.manifest(&id)) {
                Ok(Some(snapshot)) if snapshot.id == id => snapshots.push(snapshot),
                Ok(_) => {}
                Err(problem) => unusable.push(problem),
            }
        }
        snapshots.sort_by_key(|snapshot| Reverse(snapshot.time));
        (snapshots, unusable)
    }

    /// The snapshot whose id starts with `prefix`.
    pub fn find(&self, prefix: &str) -> Result<Option<Snapshot>> {
        match self.ids_starting(prefix).as_slice() {
            [] => Ok(None),
            [id] => Ok(document::load(&self.manifest(id))?),
            _ => bail!(
                "several snapshots start with `{}`; give more of the id",
                clipped(prefix, 40)
            ),
        }
    }

    /// The newest snapshot that holds `paths`, other than those of other worktrees that still exist.
    ///
    /// A newer manifest that cannot be read is an error, since an older snapshot is the wrong work.
    pub fn latest(&self, paths: &[PathBuf]) -> Result<Option<Snapshot>> {
        let (snapshots, unusable) = self.list();
        let latest = snapshots.into_iter().find(|snapshot| {
            let state = &snapshot.state;
            let is_orphan = state.worktree.as_ref().is_some_and(|top| !top.0.exists());
            state.cause != Cause::Restore
                && (state.worktree == self.worktree || is_orphan)
                && paths.iter().all(|path| snapshot.holds(path))
        });
        let latest_time = latest.as_ref().map(|snapshot| snapshot.time);
        for problem in unusable {
            let (Unusable::Damaged(file, _) | Unusable::Newer(file)) = &problem;
            if files::modified(file) > latest_time {
                return Err(problem.into());
            }
        }
        Ok(latest)
    }

    /// Deletes the snapshot with this id, or with none, all of them. Gives how many went.
    pub fn delete(&self, id: Option<&str>) -> Result<usize> {
        let ids = self.ids_starting(id.unwrap_or_default());
        if !ids.is_empty() {
            let _lock = self.lock()?;
            self.remove(&ids)?;
        }
        Ok(ids.len())
    }

    /// Held from saving a snapshot's first blob until its manifest is written.
    pub(super) fn lock(&self) -> Result<Lock> {
        Lock::wait(&self.folder.join("lock"), &self.folder, LOCK_TIMEOUT)
    }

    pub(super) fn add(&self, snapshot: &Snapshot, limits: Limits) -> Result<()> {
        document::save(&self.manifest(&snapshot.id), snapshot)?;
        // The work is safe by now, and the next snapshot prunes again.
        let _ = self.prune(limits);
        Ok(())
    }

    /// The newest of each cause always stays, and so does what this gate cannot read.
    fn prune(&self, limits: Limits) -> Result<()> {
        let (snapshots, _) = self.list();
        let now = clock::now();
        let mut expired = Vec::new();
        for (cause, max_count) in MAX_COUNTS {
            let mut seen = HashSet::new();
            let mut bytes = 0;
            let of_cause = snapshots.iter().filter(|it| it.state.cause == cause);
            for (position, snapshot) in of_cause.enumerate() {
                for hash in snapshot.hashes() {
                    if seen.insert(hash) {
                        bytes += disk_size(self.blobs.length(hash));
                    }
                }
                let is_past_limit = position >= max_count
                    || bytes > limits.snapshots()
                    || now.since(snapshot.time) > MAX_AGE;
                let may_be_held =
                    cause == Cause::Checkpoint && now.since(snapshot.time) < MIN_LOOP_AGE;
                if position > 0 && is_past_limit && !may_be_held {
                    expired.push(snapshot.id.clone());
                }
            }
        }
        if expired.is_empty() {
            return Ok(());
        }
        self.remove(&expired)
    }

    fn remove(&self, ids: &[String]) -> Result<()> {
        for id in ids {
            fs::remove_dir_all(self.folder.join(id))
                .with_context(|| format!("cannot delete snapshot {id}"))?;
        }
        let (snapshots, unusable) = self.list();
        // A newer gate's snapshot may need any blob.
        if !unusable.iter().any(|it| matches!(it, Unusable::Newer(_))) {
            let used = snapshots.iter().flat_map(Snapshot::hashes).collect();
            self.blobs.retain(&used);
        }
        Ok(())
    }

    fn manifest(&self, id: &str) -> PathBuf {
        self.folder.join(id).join("manifest.json")
    }

    fn ids_starting(&self, prefix: &str) -> Vec<String> {
        let prefix = prefix.to_lowercase();
        let mut ids = Vec::new();
        for path in files::entries(&self.folder) {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if name.starts_with(&prefix) && name.bytes().all(|byte| byte.is_ascii_hexdigit()) {
                ids.push(name.into_owned());
            }
        }
        ids
    }
}
