//! Watches the part of a working tree that git does not ignore. Paths here are from the repository's top.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use ignore::{IncrementalIgnore, WalkBuilder};
use notify::{ErrorKind, EventHandler, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::file;
use crate::config::PROJECT_FILE;
use crate::git::Repo;

/// inotify needs a watch for each folder, and has a limited supply. Elsewhere one watch covers a tree at no cost.
const WATCH_EACH_FOLDER: bool = cfg!(target_os = "linux");

pub struct Tree<'a> {
    repo: &'a Repo,
    watcher: RecommendedWatcher,
    folders: BTreeSet<PathBuf>,
    ignores: IncrementalIgnore,
    /// Files that count whatever the ignore files say, and the folders above them.
    exceptions: BTreeSet<PathBuf>,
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
}

impl<'a> Tree<'a> {
    /// Events for `beside`, some folders outside the working tree, reach the handler too.
    pub fn watch(repo: &'a Repo, beside: &[&Path], handler: impl EventHandler) -> Result<Self> {
        let config = notify::Config::default()
            .with_event_kinds(EventKindMask::CORE)
            .with_follow_symlinks(false);
        let watcher = RecommendedWatcher::new(handler, config).context("cannot watch files")?;
        let mut tree = Self {
            repo,
            watcher,
            folders: BTreeSet::new(),
            ignores: ignores(repo)?,
            exceptions: BTreeSet::new(),
        };
        for folder in beside {
            tree.add_watch(folder, RecursiveMode::NonRecursive)?;
        }
        if !WATCH_EACH_FOLDER {
            tree.add_watch(&repo.root, RecursiveMode::Recursive)?;
        }
        tree.rescan()?;
        Ok(tree)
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
            && let Some(folder) = path
                .parent()
                .filter(|folder| self.folders.contains(*folder))
        {
            self.reread_ignores(folder)?;
        }
        let is_folder = absolute
            .symlink_metadata()
            .is_ok_and(|metadata| metadata.is_dir());
        let mut changes = Vec::new();
        // A folder that is there again may be another one, which the old watches know nothing of.
        if self.folders.contains(path) {
            self.leave(path);
            changes.push(Change::Folder(path.to_owned()));
        } else if !is_folder && self.counts(path, false) {
            changes.push(Change::File(path.to_owned()));
        }
        if is_folder && self.counts(path, true) {
            self.enter(path, Some(&mut changes))?;
        }
        Ok(changes)
    }

    pub fn counts(&mut self, path: &Path, is_folder: bool) -> bool {
        let is_ours_or_gits =
            path.starts_with(file::FOLDER) || path.iter().any(|part| part == ".git");
        !is_ours_or_gits
            && (self.exceptions.contains(path)
                || !self.ignores.matched(path, is_folder).is_ignore())
    }

    fn reread_ignores(&mut self, folder: &Path) -> Result<()> {
        self.ignores = ignores(self.repo)?;
        // This fails while the repository is being removed, which is for the daemon's loop to notice.
        let mut files = self
            .repo
            .git([
                "ls-files",
                "-z",
                "--cached",
                "--ignored",
                "--exclude-standard",
            ])
            .paths()
            .unwrap_or_default();
        files.push(PROJECT_FILE.into());
        self.exceptions = files
            .iter()
            .flat_map(|file| file.ancestors().map(Path::to_owned))
            .collect();
        for known in self.under(folder) {
            if !self.counts(&known, true) {
                self.leave(&known);
            }
        }
        self.enter(folder, None)
    }

    /// Each folder is watched before it is listed, so that no file made meanwhile is missed.
    fn enter(&mut self, top: &Path, mut found: Option<&mut Vec<Change>>) -> Result<()> {
        let mut pending = vec![top.to_owned()];
        while let Some(folder) = pending.pop() {
            let absolute = self.repo.root.join(&folder);
            if WATCH_EACH_FOLDER {
                self.add_watch(&absolute, RecursiveMode::NonRecursive)?;
            }
            for entry in absolute.read_dir().into_iter().flatten().flatten() {
                let (path, is_folder) = (
                    folder.join(entry.file_name()),
                    entry.file_type().is_ok_and(|kind| kind.is_dir()),
                );
                match &mut found {
                    _ if is_folder && self.counts(&path, true) => pending.push(path),
                    Some(found) if !is_folder && self.counts(&path, false) => {
                        found.push(Change::File(path))
                    }
                    _ => {}
                }
            }
            self.folders.insert(folder);
        }
        Ok(())
    }

    fn leave(&mut self, top: &Path) {
        for folder in self.under(top) {
            if WATCH_EACH_FOLDER {
                let _ = self.watcher.unwatch(&self.repo.root.join(&folder));
            }
            self.folders.remove(&folder);
        }
    }

    fn under(&self, top: &Path) -> Vec<PathBuf> {
        self.folders
            .range(top.to_owned()..)
            .take_while(|folder| folder.starts_with(top))
            .cloned()
            .collect()
    }

    /// A folder that has gone or cannot be read is no error: git cannot see into it either.
    fn add_watch(&mut self, folder: &Path, mode: RecursiveMode) -> Result<()> {
        match self.watcher.watch(folder, mode) {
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
