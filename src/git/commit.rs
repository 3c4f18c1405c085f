//! Making a commit from an index of its own, reading commits back, and resetting files to `HEAD`.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::command::Git;
use super::repo::Repo;

/// A commit plus some files as they are on disk, in a temporary index. The user's index is not
/// touched.
pub struct Draft {
    repo: Repo,
    folder: tempfile::TempDir,
}

impl Draft {
    /// A file that is missing on disk is deleted in the draft.
    pub fn new(repo: &Repo, parent: Option<&str>, files: &[PathBuf]) -> Result<Self> {
        let folder = tempfile::Builder::new()
            .prefix("gate-index-")
            .tempdir()
            .context("cannot make a temp folder")?;
        let draft = Self {
            repo: repo.clone(),
            folder,
        };
        draft.copy_index().context("cannot copy git's index")?;
        match parent {
            Some(parent) => draft.git(&["read-tree", "--reset", parent]).run()?,
            None => draft.git(&["read-tree", "--empty"]).run()?,
        }
        draft
            .git(&["update-index", "--add", "--remove", "--replace"])
            .args(["-z", "--stdin"])
            .input_paths(files)
            .run()?;
        Ok(draft)
    }

    pub fn write_tree(&self) -> Result<String> {
        self.git(&["write-tree"]).text()
    }

    /// The draft's diff against `HEAD`, for a reader.
    pub fn patch(&self) -> Result<String> {
        self.git(&["diff", "--cached", "-M"])
            .args(["--no-color", "--no-ext-diff", "--no-textconv"])
            .text()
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
            .git(&["commit", "-q", "--cleanup=whitespace", "-F", "-"])
            .input(message)
            .bounded(timeout, tolerated_signals)
            .output()?;
        let printed = [output.stdout, output.stderr].concat();
        Ok(String::from_utf8_lossy(&printed).into_owned())
    }

    /// A copy knows the files' times, which saves reading every file. It keeps the original's own
    /// time too: git distrusts a file that was edited in the second when the index was written.
    fn copy_index(&self) -> std::io::Result<()> {
        let original = self.repo.git_dir.join("index");
        let Ok(metadata) = original.metadata() else {
            return Ok(());
        };
        fs::copy(original, self.index())?;
        let copy = fs::File::options().write(true).open(self.index())?;
        copy.set_modified(metadata.modified()?)
    }

    fn index(&self) -> PathBuf {
        self.folder.path().join("index")
    }

    fn git(&self, args: &[&str]) -> Git {
        self.repo.git(args).env("GIT_INDEX_FILE", self.index())
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Commit {
    pub id: String,
    pub tree: String,
    pub first_parent: Option<String>,
    pub message: String,
}

/// The commits from `HEAD` back to `base`, which is left out, newest first and by first parents.
pub fn since(repo: &Repo, base: Option<&str>) -> Result<Vec<Commit>> {
    let mut git = repo
        .git(["log", "--first-parent", "--no-show-signature"])
        .args(["--ignore-missing", "-z", "--format=%H %T %P%n%B", "HEAD"]);
    if let Some(base) = base {
        git = git.arg(format!("^{base}"));
    }
    let log = git.arg("--").text()?;

    let mut commits = Vec::new();
    for record in log.split_terminator('\0') {
        let (ids, message) = record.split_once('\n').unwrap_or((record, ""));
        let mut ids = ids.split_whitespace().map(str::to_owned);
        let (Some(id), Some(tree)) = (ids.next(), ids.next()) else {
            bail!("cannot read the output of git log");
        };
        commits.push(Commit {
            id,
            tree,
            first_parent: ids.next(),
            message: message.to_owned(),
        });
    }
    Ok(commits)
}

/// Whether `commit` is part of `HEAD`'s history.
pub fn is_in_head(repo: &Repo, commit: &str) -> Result<bool> {
    repo.git(["merge-base", "--is-ancestor", commit, "HEAD"])
        .succeeds()
}

/// Whether `HEAD` has these files as they were before `commit`.
pub fn is_reverted_in_head(repo: &Repo, commit: &str, files: &[String]) -> Result<bool> {
    let parent = format!("{commit}^");
    repo.git(["diff-tree", "-r", "--quiet", &parent, "HEAD", "--"])
        .args(files)
        .literal()
        .succeeds()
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

/// Takes these files out of the index, and leaves them on disk.
pub fn remove_from_index(repo: &Repo, files: &[PathBuf]) -> Result<()> {
    if files.is_empty() {
        return Ok(());
    }
    repo.git(["update-index", "--force-remove", "-z", "--stdin"])
        .input_paths(files)
        .run()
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
