//! A repository's worktrees, and the files in one that git has been told not to look at.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::command::records;
use super::repo::Repo;
use crate::sys::paths;

/// Checks `HEAD` out at `path`, on a new branch.
pub fn add(repo: &Repo, path: &Path, branch: &str) -> Result<Repo> {
    repo.git(["worktree", "add", "-q", "-b", branch])
        .arg(path)
        .arg("HEAD")
        .run()?;
    Repo::at(path).with_context(|| format!("git made no worktree in {}", path.display()))
}

/// Deletes a worktree with whatever is in it, and then its branch if that is merged.
pub fn remove(repo: &Repo, path: &Path, branch: &str) -> Result<()> {
    repo.git(["worktree", "remove", "--force"])
        .arg(path)
        .run()?;
    repo.git(["branch", "-d", branch]).run()
}

/// The main worktree and then the linked ones. One whose folder is gone is left out.
pub fn list(repo: &Repo) -> Result<Vec<Repo>> {
    let listing = repo.git(["worktree", "list", "--porcelain"]).bytes()?;
    let mut worktrees = Vec::new();
    for line in listing.split(|&byte| byte == b'\n') {
        if let Some(path) = line.strip_prefix(b"worktree ") {
            worktrees.extend(Repo::at(&paths::from_bytes(path)));
        }
    }
    // For a submodule, git lists the git folder in place of the main worktree.
    if !worktrees
        .iter()
        .any(|worktree| paths::real(&worktree.root) == paths::real(&repo.root))
    {
        worktrees.insert(0, repo.clone());
    }
    Ok(worktrees)
}

/// The files marked `--assume-unchanged` or `--skip-worktree`, less those that a sparse checkout
/// leaves out.
pub fn skipped_files(repo: &Repo) -> Result<BTreeSet<PathBuf>> {
    let sparse = repo.git([
        "config",
        "--type=bool",
        "--default=false",
        "core.sparseCheckout",
    ]);
    let is_sparse = sparse.text()? == "true";
    let listing = repo.git(["ls-files", "-z", "-v"]).bytes()?;
    let mut files = BTreeSet::new();
    for record in records(&listing) {
        let [tag @ (b'h' | b's' | b'S'), b' ', name @ ..] = record else {
            continue;
        };
        let path = paths::from_bytes(name);
        let is_left_out =
            is_sparse && *tag != b'h' && repo.root.join(&path).symlink_metadata().is_err();
        if !is_left_out {
            files.insert(path);
        }
    }
    Ok(files)
}

pub fn stop_skipping<T: AsRef<Path>>(repo: &Repo, files: &[T]) -> Result<()> {
    // git applies only one of these flags in a call.
    for flag in ["--no-assume-unchanged", "--no-skip-worktree"] {
        repo.git(["update-index", flag, "-z", "--stdin"])
            .input_paths(files)
            .run()?;
    }
    Ok(())
}
