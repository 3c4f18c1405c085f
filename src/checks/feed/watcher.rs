//! Watches the part of a working tree that git does not ignore. Paths here are from the repository's top.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use ignore::{IncrementalIgnore, WalkBuilder};
use notify::{
    ErrorKind, EventHandler, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _,
};

use super::file;
use crate::config::PROJECT_FILE;
use crate::git::{Repo, index};

/// inotify needs a watch for each folder, and has a limited supply. Elsewhere one watch covers a tree at no cost.
const WATCH_EACH_FOLDER: bool = cfg!(target_os = "linux");

pub struct Watcher<'a> {
    repo: &'a Repo,
    backend: RecommendedWatcher,
    folders: BTreeSet<PathBuf>,
    ignores: IncrementalIgnore,
    /// Files that are watched whatever the ignore files say, and the folders above them.
    always_watched: BTreeSet<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    File(PathBuf),
    /// Any file under it may have changed or gone.
    Folder(PathBuf),
}

impl Change {
    pub fn path(&self) -> &Path {
        let (Self::File(path) | Self::Folder(path)) = self;
        path
    }

    pub fn is_folder(&self) -> bool {
        matches!(self, Self::Folder(_))
    }
}

impl<'a> Watcher<'a> {
    /// Events for `extra_folders`, which are outside the working tree, reach the handler too.
    pub fn start(
        repo: &'a Repo,
        extra_folders: &[&Path],
        handler: impl EventHandler,
    ) -> Result<Self> {
        let config = notify::Config::default()
            .with_event_kinds(EventKindMask::CORE)
            .with_follow_symlinks(false);
        let mut watcher = Self {
            repo,
            backend: RecommendedWatcher::new(handler, config).context("cannot watch files")?,
            folders: BTreeSet::new(),
            ignores: ignores(repo)?,
            always_watched: BTreeSet::new(),
        };
        for folder in extra_folders {
            watcher.add_watch(folder, RecursiveMode::NonRecursive)?;
        }
        if !WATCH_EACH_FOLDER {
            watcher.add_watch(&repo.root, RecursiveMode::Recursive)?;
        }
        watcher.rescan()?;
        Ok(watcher)
    }

    /// Starts afresh, for when events may have been lost.
    pub fn rescan(&mut self) -> Result<()> {
        self.reread_ignores(Path::new(""))
    }

    /// What an event at this absolute path means. The watches follow folders as they come, go and get ignored.
    pub fn changes_at(&mut self, absolute: &Path) -> Result<Vec<Change>> {
        let Ok(path) = absolute.strip_prefix(&self.repo.root) else {
            return Ok(Vec::new());
        };
        if path.ends_with(".gitignore")
            && let Some(folder) = path.parent()
            && self.folders.contains(folder)
        {
            self.reread_ignores(folder)?;
        }
        let is_folder = matches!(absolute.symlink_metadata(), Ok(metadata) if metadata.is_dir());
        let mut changes = Vec::new();
        // A folder that is there again may be another one, which the old watches know nothing of.
        if self.folders.contains(path) {
            self.unwatch_tree(path);
            changes.push(Change::Folder(path.to_owned()));
        } else if !is_folder && self.includes(path, false) {
            changes.push(Change::File(path.to_owned()));
        }
        if is_folder && self.includes(path, true) {
            self.watch_tree(path, Some(&mut changes))?;
        }
        Ok(changes)
    }

    /// Whether a change to this path matters.
    pub fn includes(&mut self, path: &Path, is_folder: bool) -> bool {
        if path.starts_with(file::FOLDER) || path.iter().any(|part| part == ".git") {
            return false;
        }
        self.always_watched.contains(path) || !self.ignores.matched(path, is_folder).is_ignore()
    }

    fn reread_ignores(&mut self, folder: &Path) -> Result<()> {
        self.ignores = ignores(self.repo)?;
        // This fails while the repository is being removed, which is for the daemon's loop to notice.
        let mut files = index::tracked_but_ignored(self.repo).unwrap_or_default();
        files.push(PROJECT_FILE.into());
        self.always_watched.clear();
        for file in files {
            self.always_watched
                .extend(file.ancestors().map(Path::to_owned));
        }
        for watched in self.folders_under(folder) {
            if !self.includes(&watched, true) {
                self.unwatch_tree(&watched);
            }
        }
        self.watch_tree(folder, None)
    }

    /// Adds the files that it finds to `found`. Each folder is watched before it is listed, so that no file made
    /// meanwhile is missed.
    fn watch_tree(&mut self, top: &Path, mut found: Option<&mut Vec<Change>>) -> Result<()> {
        let mut pending = vec![top.to_owned()];
        while let Some(folder) = pending.pop() {
            let absolute = self.repo.root.join(&folder);
            if WATCH_EACH_FOLDER {
                self.add_watch(&absolute, RecursiveMode::NonRecursive)?;
            }
            self.folders.insert(folder.clone());
            let Ok(entries) = absolute.read_dir() else {
                continue;
            };
            for entry in entries.flatten() {
                let path = folder.join(entry.file_name());
                if matches!(entry.file_type(), Ok(kind) if kind.is_dir()) {
                    if self.includes(&path, true) {
                        pending.push(path);
                    }
                } else if let Some(found) = &mut found
                    && self.includes(&path, false)
                {
                    found.push(Change::File(path));
                }
            }
        }
        Ok(())
    }

    fn unwatch_tree(&mut self, top: &Path) {
        for folder in self.folders_under(top) {
            if WATCH_EACH_FOLDER {
                let _ = self.backend.unwatch(&self.repo.root.join(&folder));
            }
            self.folders.remove(&folder);
        }
    }

    fn folders_under(&self, top: &Path) -> Vec<PathBuf> {
        self.folders
            .range(top.to_owned()..)
            .take_while(|folder| folder.starts_with(top))
            .cloned()
            .collect()
    }

    /// A folder that has gone or cannot be read is no error: git cannot see into it either.
    fn add_watch(&mut self, folder: &Path, mode: RecursiveMode) -> Result<()> {
        match self.backend.watch(folder, mode) {
            Err(error) if matches!(error.kind, ErrorKind::MaxFilesWatch) => bail!(
                "the system has no watch left for {}; ignore large folders in git, or raise fs.inotify.max_user_watches",
                folder.display()
            ),
            _ => Ok(()),
        }
    }
}

/// git's ignore files and no others, since they decide what a receipt covers.
fn ignores(repo: &Repo) -> Result<IncrementalIgnore> {
    let mut builder = WalkBuilder::new(&repo.root);
    builder
        .current_dir(&repo.root)
        .hidden(false)
        .ignore(false)
        .parents(false);
    builder
        .build_matchers()
        .pop()
        .context("cannot read the ignore files")
}
