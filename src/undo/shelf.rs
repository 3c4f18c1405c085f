//! Where a repository's snapshots are kept, and for how long.
//!
//! `<git dir>/gate/snapshots/<id>/` has the manifest and any ignored files. `refs/gate/snapshots/<id>` keeps the rest
//! alive as git objects. All worktrees share both, so a snapshot outlives the worktree that it was taken in.

use std::cmp::Reverse;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::snapshot::{Cause, Snapshot, Top};
use super::worktree::Worktree;
use crate::domain::text::clipped;
use crate::git::Repo;
use crate::store::document::{self, Unusable};
use crate::sys::{clock, files};

/// The limits hold for each cause apart, so that a long loop cannot push out the user's discarded work.
const MAX_COUNTS: [(Cause, usize); 3] = [
    (Cause::Discard, 50),
    (Cause::Restore, 50),
    (Cause::Checkpoint, 500),
];
const MAX_BYTES: u64 = 512 << 20;
const MAX_AGE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub struct Shelf {
    folder: PathBuf,
    /// This worktree, as a snapshot names it.
    pub(super) worktree: Option<Top>,
}

impl Shelf {
    pub fn of(repo: &Repo) -> Self {
        let worktree = (repo.git_dir != repo.common_dir).then(|| Top(repo.root.clone()));
        Self {
            folder: repo.common_dir.join("gate").join("snapshots"),
            worktree,
        }
    }

    /// The snapshots, newest first, and the manifests that cannot be used.
    pub fn list(&self) -> (Vec<Snapshot>, Vec<Unusable>) {
        let (mut snapshots, mut unusable) = (Vec::new(), Vec::new());
        for id in self.ids() {
            match document::load::<Snapshot>(&self.manifest(&id)) {
                Ok(snapshot) => snapshots.extend(snapshot.filter(|snapshot| snapshot.id == id)),
                Err(problem) => unusable.push(problem),
            }
        }
        snapshots.sort_by_key(|snapshot| Reverse(snapshot.time));
        (snapshots, unusable)
    }

    /// The snapshot whose id starts with `prefix`.
    pub fn find(&self, prefix: &str) -> Result<Snapshot> {
        let shown = clipped(prefix, 40);
        let missing = || format!("there is no snapshot `{shown}`; `gate snapshots` lists them");
        let matching: Vec<String> = self
            .ids()
            .filter(|id| id.starts_with(&prefix.to_lowercase()))
            .collect();
        match matching.as_slice() {
            [] => bail!(missing()),
            [id] => document::load(&self.manifest(id))?.with_context(missing),
            _ => bail!("several snapshots start with `{shown}`; give more of the id"),
        }
    }

    /// Whether `word` is long enough to be meant as an id, and starts one.
    pub fn knows(&self, word: &str) -> bool {
        word.len() >= 4 && self.ids().any(|id| id.starts_with(&word.to_lowercase()))
    }

    /// The newest snapshot that holds `paths`, leaving out those of other worktrees that still exist.
    ///
    /// A newer manifest that cannot be read is an error, since an older snapshot would be the wrong work.
    pub fn latest(&self, paths: &[PathBuf]) -> Result<Option<Snapshot>> {
        let (snapshots, unusable) = self.list();
        let latest = snapshots.into_iter().find(|snapshot| {
            let state = &snapshot.state;
            let is_orphan = state.worktree.as_ref().is_some_and(|top| !top.0.exists());
            let holds = |path: &PathBuf| snapshot.holds(path);
            state.cause != Cause::Restore
                && (state.worktree == self.worktree || is_orphan)
                && paths.iter().all(holds)
        });
        let is_newer = |(Unusable::Damaged(file, _) | Unusable::Newer(file)): &Unusable| {
            files::modified(file) > latest.as_ref().map(|latest| latest.time)
        };
        unusable
            .into_iter()
            .find(is_newer)
            .map_or(Ok(latest), |problem| Err(problem.into()))
    }

    pub(super) fn manifest(&self, id: &str) -> PathBuf {
        self.file(id, "manifest.json")
    }

    pub(super) fn file(&self, id: &str, name: &str) -> PathBuf {
        self.folder.join(id).join(name)
    }

    pub fn reference(id: &str) -> String {
        format!("refs/gate/snapshots/{id}")
    }

    /// Drops what is past the limits. The newest of each cause always stays, and so does what this gate cannot read.
    pub(super) fn prune(&self, worktree: &Worktree) -> Result<()> {
        let (snapshots, now) = (self.list().0, clock::now());
        let mut expired = Vec::new();
        for (cause, max_count) in MAX_COUNTS {
            let mut bytes = 0;
            for (newer, snapshot) in snapshots
                .iter()
                .filter(|snapshot| snapshot.state.cause == cause)
                .enumerate()
            {
                bytes = snapshot.bytes.saturating_add(bytes);
                if newer > 0
                    && (newer >= max_count
                        || bytes > MAX_BYTES
                        || now.since(snapshot.time) > MAX_AGE)
                {
                    expired.push(&snapshot.id);
                }
            }
        }
        if expired.is_empty() {
            return Ok(());
        }
        let deletions: String = expired
            .iter()
            .map(|id| format!("delete {}\n", Self::reference(id)))
            .collect();
        worktree
            .git(["update-ref", "--stdin"])
            .input(deletions)
            .run()?;
        Ok(expired
            .iter()
            .try_for_each(|id| fs::remove_dir_all(self.folder.join(id)))?)
    }

    fn ids(&self) -> impl Iterator<Item = String> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        names.filter(|name| name.bytes().all(|byte| byte.is_ascii_hexdigit()))
    }
}
