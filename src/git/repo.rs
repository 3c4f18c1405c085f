//! Finds a git repository by looking at folders, since starting git costs more than a whole hook.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::command::Git;
use super::hooks_path;
use crate::sys::{env, files, paths};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Repo {
    /// The top of this worktree.
    pub root: PathBuf,
    /// This worktree's own git folder.
    pub git_dir: PathBuf,
    /// The git folder that all worktrees share.
    pub common_dir: PathBuf,
}

impl Repo {
    /// The repository that holds `path`, which is absolute.
    pub fn around(path: &Path) -> Option<Self> {
        path.ancestors().find_map(Self::at)
    }

    /// The repository that holds the current folder.
    pub fn here() -> Result<Self> {
        let cwd = env::cwd()?;
        Self::around(&cwd).with_context(|| {
            format!(
                "{} is not in a git repository; run `git init`",
                cwd.display()
            )
        })
    }

    /// The repository whose top is exactly `root`.
    pub fn at(root: &Path) -> Option<Self> {
        let dot_git = root.join(".git");
        if dot_git.metadata().ok()?.is_dir() {
            // Some sandboxes leave an empty `.git` behind, which is no repository to git either.
            if !dot_git.join("HEAD").exists() {
                return None;
            }
            return Some(Self {
                root: root.to_owned(),
                git_dir: dot_git.clone(),
                common_dir: dot_git,
            });
        }
        // In a linked worktree or a submodule, `.git` is a file that points to the git folder.
        let pointer = files::read_small(&dot_git)?;
        let git_dir = paths::real(&root.join(pointer.strip_prefix("gitdir:")?.trim()));
        let common_dir = match files::read_small(&git_dir.join("commondir")) {
            Some(shared) => paths::real(&git_dir.join(shared.trim())),
            None => git_dir.clone(),
        };
        Some(Self {
            root: root.to_owned(),
            git_dir,
            common_dir,
        })
    }

    /// The main worktree's top, if this is a linked worktree.
    pub fn main_root(&self) -> Option<&Path> {
        let is_linked = self.git_dir != self.common_dir;
        if is_linked && self.common_dir.ends_with(".git") {
            self.common_dir.parent()
        } else {
            None
        }
    }

    /// Where gate keeps this worktree's loop state, receipts and saved files.
    pub fn state_dir(&self) -> PathBuf {
        self.git_dir.join("gate")
    }

    /// The folder that `core.hooksPath` names, in any scope of git's configuration. It seldom starts a process.
    pub fn moved_hooks_dir(&self) -> Option<PathBuf> {
        let value = hooks_path::configured(&self.root, &self.git_dir, &self.common_dir)?;
        let dir = paths::lexical(&self.root.join(&value));
        // People turn hooks off with an empty value, or with `/dev/null`.
        if value.as_os_str().is_empty() || (dir.exists() && !dir.is_dir()) {
            return None;
        }
        Some(dir)
    }

    /// git, run at the top of this worktree.
    pub fn git<T: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = T>) -> Git {
        Git::at(&self.root).args(args)
    }

    /// git on this worktree and its own index, whatever a git hook's environment says. The temporary index of a
    /// commit in progress may know nothing of the files' times, and a submodule has another git folder.
    pub(super) fn worktree_git<T: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = T>) -> Git {
        self.on_worktree(self.git(args))
    }

    pub(super) fn on_worktree(&self, git: Git) -> Git {
        git.env("GIT_DIR", &self.git_dir)
            .env("GIT_WORK_TREE", &self.root)
            .env("GIT_INDEX_FILE", self.git_dir.join("index"))
    }
}
