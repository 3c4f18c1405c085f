//! The commit that the iteration in hand would make, built in an index of its own so that the user's is left alone.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::worktree::{self, Uncommitted};
use crate::domain::change::Change;
use crate::domain::text::digest;
use crate::git::Git;
use crate::git::Repo;
use crate::git::diff::{self, Target};
use crate::loops::state::Loop;

pub struct Candidate {
    pub parent: Option<String>,
    pub tree: String,
    pub change: Change,
    /// Holds the index.
    folder: tempfile::TempDir,
}

/// Stands for the exact diff of the iteration in hand.
pub fn diff_digest(repo: &Repo, state: &Loop) -> Result<String> {
    Ok(Candidate::of(repo, state, &Uncommitted::read(repo)?)?.digest())
}

impl Candidate {
    /// What the iteration touched, and what it names that was uncommitted and is not the user's.
    pub fn of(repo: &Repo, state: &Loop, uncommitted: &Uncommitted) -> Result<Self> {
        let mut names = uncommitted.touched(state);
        names.extend(
            uncommitted
                .names()
                .filter(|name| state.terms.commit && state.names(name))
                .cloned(),
        );
        names.retain(|name| state.scope_violation(name).is_none());
        Self::with(repo, &uncommitted.paths(&names))
    }

    /// The last commit, with these files as they are on disk.
    pub fn with(repo: &Repo, files: &[PathBuf]) -> Result<Self> {
        let folder = tempfile::Builder::new()
            .prefix("gate-index-")
            .tempdir()
            .context("cannot make a temp folder")?;
        let mut candidate = Self {
            parent: worktree::head(repo)?,
            tree: String::new(),
            change: Change::default(),
            folder,
        };
        if let Ok(written) = repo
            .git_dir
            .join("index")
            .metadata()
            .and_then(|index| index.modified())
        {
            // A copy knows the files' times, which saves reading every file. It must keep its own time too: by that,
            // git knows to distrust a file that was edited in the second in which the index was written.
            let copy = candidate.folder.path().join("index");
            fs::copy(repo.git_dir.join("index"), &copy).context("cannot copy git's index")?;
            fs::File::options()
                .write(true)
                .open(&copy)?
                .set_modified(written)?;
        }
        let base = candidate
            .parent
            .as_deref()
            .map_or_else(|| vec!["--empty"], |id| vec!["--reset", id]);
        candidate.git(repo, &["read-tree"]).args(base).run()?;
        candidate
            .git(
                repo,
                &[
                    "update-index",
                    "--add",
                    "--remove",
                    "--replace",
                    "-z",
                    "--stdin",
                ],
            )
            .input_paths(files)
            .run()?;
        candidate.tree = candidate.git(repo, &["write-tree"]).text()?;
        candidate.change = diff::between(
            repo,
            candidate.parent.as_deref(),
            Target::Tree(&candidate.tree),
        )?;
        Ok(candidate)
    }

    /// git, on this index.
    pub fn git(&self, repo: &Repo, args: &[&str]) -> Git {
        repo.git(args)
            .env("GIT_INDEX_FILE", self.folder.path().join("index"))
    }

    pub fn files(&self) -> Vec<String> {
        self.change
            .paths()
            .iter()
            .map(|path| path.to_string_lossy().into_owned())
            .collect()
    }

    /// It does not depend on the parent, so a verdict still holds after other files have been committed.
    pub fn digest(&self) -> String {
        digest(self.change.files.iter().flat_map(|file| {
            let versions = [&file.old.id, &file.new.mode, &file.new.id].map(String::as_bytes);
            file.paths()
                .map(|path| path.as_os_str().as_encoded_bytes())
                .chain(versions)
        }))
    }

    pub fn patch(&self, repo: &Repo) -> Result<String> {
        self.git(
            repo,
            &[
                "diff",
                "--cached",
                "--no-color",
                "--no-ext-diff",
                "--no-textconv",
                "-M",
            ],
        )
        .text()
    }
}
