//! A copy of the index in which a command's `git add` can be tried out.
//!
//! New objects go to a temporary folder, and no hook or filter runs, so the repository is left as it was.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::command::Git;
use super::diff::{self, Target};
use super::index;
use super::unfiltered::Unfiltered;
use crate::domain::change::Change;

pub struct ScratchIndex<'a> {
    unfiltered: &'a Unfiltered,
    folder: TempDir,
}

impl<'a> ScratchIndex<'a> {
    pub fn new(unfiltered: &'a Unfiltered) -> Result<Self> {
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        let scratch = Self { unfiltered, folder };
        index::copy_index(&unfiltered.repo, &scratch.index_file())
            .context("cannot copy git's index")?;
        // A file, because the variable for this takes a list, in which a path cannot hold every character.
        let info = scratch.folder.path().join("objects/info");
        let objects = unfiltered.repo.common_dir.join("objects");
        std::fs::create_dir_all(&info)?;
        std::fs::write(
            info.join("alternates"),
            objects.as_os_str().as_encoded_bytes(),
        )?;
        Ok(scratch)
    }

    /// `git add`, with a flag such as `--update`. With no pathspecs it takes the whole worktree.
    pub fn add(&self, dir: &Path, flags: &[&str], pathspecs: &[String]) -> Result<()> {
        self.stage(
            dir,
            &[&["add", "--ignore-errors"], flags].concat(),
            pathspecs,
        )
    }

    pub fn remove(&self, dir: &Path, pathspecs: &[String]) -> Result<()> {
        let command = ["rm", "--cached", "-r", "--force", "--ignore-unmatch"];
        self.stage(dir, &command, pathspecs)
    }

    /// Puts these entries back as they are in `tree`. With no pathspecs, all of them.
    pub fn reset(&self, dir: &Path, tree: &str, pathspecs: &[String]) -> Result<()> {
        // With no path at all, `git reset` would also write the reflog and end a merge.
        let everything = [":/".to_owned()];
        let pathspecs = if pathspecs.is_empty() {
            &everything
        } else {
            pathspecs
        };
        self.stage(dir, &["reset", "--quiet", tree], pathspecs)
    }

    /// The files in the index or in `tree` that `pathspecs` cover, from the top.
    pub fn files(&self, dir: &Path, tree: &str, pathspecs: &[String]) -> Result<Vec<PathBuf>> {
        self.git_in(dir)
            .args(["ls-files", "-z", "--full-name", "--with-tree", tree, "--"])
            .args(pathspecs)
            .paths()
    }

    /// What the index has that none of `bases` has.
    pub fn change_beyond(&self, bases: &[String]) -> Result<Change> {
        let repo = &self.unfiltered.repo;
        diff::beyond_with(repo, &|| self.git_in(&repo.root), bases, Target::Staged)
    }

    /// The tree that committing the index would give, or with `only`, committing those files on top of `base`.
    pub fn write_tree(&self, only: Option<(&str, &Change)>) -> Result<String> {
        let root = &self.unfiltered.repo.root;
        let Some((base, change)) = only else {
            return self.git_in(root).arg("write-tree").text();
        };
        let partial = self.folder.path().join("partial-index");
        let git = || self.git_in(root).env("GIT_INDEX_FILE", &partial);
        git().args(["read-tree", base]).run()?;
        git()
            .args(["update-index", "--add", "--remove", "-z", "--stdin"])
            .input_paths(change.paths())
            .run()?;
        git().arg("write-tree").text()
    }

    /// One pathspec that matches nothing makes git stage none. The command may yet create that file, so the others count.
    fn stage(&self, dir: &Path, command: &[&str], pathspecs: &[String]) -> Result<()> {
        let git = || self.git_in(dir).args(command).arg("--");
        if git().args(pathspecs).succeeds()? {
            return Ok(());
        }
        let (exclusions, others): (Vec<&String>, Vec<&String>) = pathspecs
            .iter()
            .partition(|pathspec| is_exclusion(pathspec));
        for pathspec in others {
            git().arg(pathspec).args(&exclusions).succeeds()?;
        }
        Ok(())
    }

    fn git_in(&self, dir: &Path) -> Git {
        self.unfiltered
            .git_in(dir)
            // A split index keeps its shared part in the git folder.
            .args(["-c", "core.splitIndex=false", "-c", "core.compression=0"])
            .env("GIT_INDEX_FILE", self.index_file())
            .env("GIT_OBJECT_DIRECTORY", self.folder.path().join("objects"))
    }

    fn index_file(&self) -> PathBuf {
        self.folder.path().join("index")
    }
}

pub fn is_exclusion(pathspec: &str) -> bool {
    [":!", ":^", ":(exclude"]
        .iter()
        .any(|magic| pathspec.starts_with(magic))
}
