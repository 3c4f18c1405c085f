//! Making a commit from an index of its own, and resetting files to `HEAD`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};

use super::command::Git;
use super::index;
use super::repo::Repo;

const INDEX_NAME: &str = "index";

/// A commit plus some files as they are on disk, in a temporary index. The user's index is not
/// touched.
pub struct Draft {
    repo: Repo,
    folder: tempfile::TempDir,
    tree: String,
}

impl Draft {
    /// A file that is missing on disk is deleted in the draft.
    pub fn new(repo: &Repo, parent: Option<&str>, files: &[PathBuf]) -> Result<Self> {
        let folder = tempfile::Builder::new()
            .prefix("gate-index-")
            .tempdir()
            .context("cannot make a temp folder")?;
        let tree = index::write_tree(repo, &folder.path().join(INDEX_NAME), parent, files)?;
        Ok(Self {
            repo: repo.clone(),
            folder,
            tree,
        })
    }

    pub fn tree(&self) -> &str {
        &self.tree
    }

    /// Runs `git commit` with the user's hooks, and returns what it printed. Hooks can refuse or
    /// alter the commit, so the caller must look at the branch to learn what happened.
    pub fn commit(
        &self,
        message: &str,
        timeout: Duration,
        tolerated_signals: u32,
    ) -> Result<String> {
        let output = self
            .repo
            .git(["commit", "-q", "--cleanup=whitespace", "-F", "-"])
            .env("GIT_INDEX_FILE", self.folder.path().join(INDEX_NAME))
            .input(message)
            .bounded(timeout, tolerated_signals)
            .output()?;
        let printed = [output.stdout, output.stderr].concat();
        Ok(String::from_utf8_lossy(&printed).into_owned())
    }
}

/// Makes the index entries of these files what `HEAD` has.
pub fn reset_index(repo: &Repo, files: &[PathBuf]) -> Result<()> {
    run_on_files(repo.git(["reset", "-q"]), files)
}

/// Makes the index entries and the working copies of these files what `HEAD` has.
pub fn restore_from_head(repo: &Repo, files: &[PathBuf]) -> Result<()> {
    let git = repo.git(["restore", "--source=HEAD", "--staged", "--worktree"]);
    run_on_files(git, files)
}

fn run_on_files(git: Git, files: &[PathBuf]) -> Result<()> {
    // To git, no pathspec means every file.
    if files.is_empty() {
        return Ok(());
    }
    git.args(["--pathspec-from-file=-", "--pathspec-file-nul"])
        .literal()
        .input_paths(files)
        .run()
}
