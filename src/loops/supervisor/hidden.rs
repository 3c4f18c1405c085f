//! Changes that the checks would see and `git status` would not: a file that git was told to skip,
//! and the files of a nested repository. Left hidden, they could pass a check and be in no commit.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::domain::role;
use crate::git::status::{self, Query};
use crate::git::{Git, Repo, worktrees};
use crate::loops::ignored::Ignored;
use crate::loops::state::listed;

/// What was hidden before any worker ran. That is the user's, and stays as it is.
pub struct Hidden {
    skipped_files: BTreeSet<PathBuf>,
    nested_repos: BTreeSet<PathBuf>,
    /// A worker that edits `.gitignore` may uncover a repository of the user's.
    ignored: Ignored,
}

impl Hidden {
    pub fn read(repo: &Repo) -> Result<Self> {
        Ok(Self {
            skipped_files: worktrees::skipped_files(repo)?,
            nested_repos: nested_repos(repo)?,
            ignored: Ignored::by_run(repo),
        })
    }

    /// Turns what a worker has hidden into ordinary changes, and says what it did. The `.git`
    /// folder of a nested repository is moved into `keep_in`.
    pub fn reveal_new(&self, repo: &Repo, keep_in: &Path) -> Result<Vec<String>> {
        let mut actions = Vec::new();
        let skipped = worktrees::skipped_files(repo)?;
        let new: Vec<&PathBuf> = skipped.difference(&self.skipped_files).collect();
        if !new.is_empty() {
            worktrees::stop_skipping(repo, &new)?;
            let names: Vec<_> = new.iter().map(|path| path.to_string_lossy()).collect();
            actions.push(format!(
                "it told git to skip {}, which gate has undone",
                listed(&names)
            ));
        }

        // One nested repository may hold another.
        while let Some(folder) = self.new_nested_repo(repo)? {
            let moved_to = move_git_folder(&repo.root.join(&folder), keep_in)?;
            actions.push(format!(
                "it made a repository in {}; its files now count as this project's, and its .git is in {}",
                folder.display(),
                moved_to.display()
            ));
        }
        Ok(actions)
    }

    fn new_nested_repo(&self, repo: &Repo) -> Result<Option<PathBuf>> {
        let folders = nested_repos(repo)?;
        // If one of the user's is gone, a "new" one may be the same repository under another name.
        if self
            .nested_repos
            .iter()
            .any(|folder| !repo.root.join(folder).exists())
        {
            return Ok(None);
        }
        for folder in folders {
            if !self.ignored.has(&folder) && !self.nested_repos.contains(&folder) {
                return Ok(Some(folder));
            }
        }
        Ok(None)
    }
}

/// Linked worktrees, whose `.git` is a file, and installed dependencies do not count.
fn nested_repos(repo: &Repo) -> Result<BTreeSet<PathBuf>> {
    let mut folders = BTreeSet::new();
    for entry in status::entries(Git::at(&repo.root), &Query::default())? {
        if entry.is_folder
            && !role::is_never_work(&entry.path)
            && repo.root.join(&entry.path).join(".git").is_dir()
        {
            folders.insert(entry.path);
        }
    }
    Ok(folders)
}

fn move_git_folder(nested_repo: &Path, keep_in: &Path) -> Result<PathBuf> {
    let context = || format!("cannot move {}/.git", nested_repo.display());
    fs::create_dir_all(keep_in).with_context(context)?;
    let holder = tempfile::Builder::new()
        .prefix("nested-")
        .tempdir_in(keep_in)
        .with_context(context)?
        .keep();
    fs::rename(nested_repo.join(".git"), holder.join("git")).with_context(context)?;
    Ok(holder)
}
