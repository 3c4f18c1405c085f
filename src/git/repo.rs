//! Finds a git repository by looking at folders, since starting git costs more than a whole hook.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Git;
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
            return Some(Self {
                root: root.to_owned(),
                git_dir: dot_git.clone(),
                common_dir: dot_git,
            });
        }
        let git_dir =
            paths::real(&root.join(files::read_small(&dot_git)?.strip_prefix("gitdir:")?.trim()));
        let shared = files::read_small(&git_dir.join("commondir"))
            .map(|shared| paths::real(&git_dir.join(shared.trim())));
        Some(Self {
            root: root.to_owned(),
            common_dir: shared.unwrap_or_else(|| git_dir.clone()),
            git_dir,
        })
    }

    /// The main worktree's top, if this is a linked worktree.
    pub fn main_root(&self) -> Option<&Path> {
        self.common_dir
            .parent()
            .filter(|_| self.git_dir != self.common_dir && self.common_dir.ends_with(".git"))
    }

    /// Where gate keeps this worktree's loop state, receipts and saved files.
    pub fn state_dir(&self) -> PathBuf {
        self.git_dir.join("gate")
    }

    /// The folder that `core.hooksPath` names in the repository's own configuration.
    pub fn moved_hooks_dir(&self) -> Option<PathBuf> {
        let config = files::read_small(&self.common_dir.join("config"))?;
        let mut settings = config.lines().rev().filter_map(|line| line.split_once('='));
        let (_, value) = settings.find(|(key, _)| key.trim().eq_ignore_ascii_case("hookspath"))?;
        let value = Some(value.trim().trim_matches('"')).filter(|value| !value.is_empty())?;
        Some(paths::lexical(
            &self.root.join(env::expand_home(value.into())),
        ))
    }

    /// git, run at the top of this worktree.
    pub fn git<T: AsRef<std::ffi::OsStr>>(&self, args: impl IntoIterator<Item = T>) -> Git {
        Git::at(&self.root).args(args)
    }
}
