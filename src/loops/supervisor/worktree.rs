//! `--worktree`: a new branch, checked out beside the repository.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Serialize;

use crate::domain::exit::Exit;
use crate::git::Repo;

#[derive(Debug, Serialize)]
pub struct Worktree {
    pub path: PathBuf,
    pub branch: String,
}

impl Worktree {
    /// Not inside the repository, where its files would be seen by the checks of the other worktree.
    pub(super) fn make(origin: &Repo) -> Result<(Self, Repo)> {
        Self::require_commit(origin)?;
        let (id, home) = (
            super::new_id()[..6].to_owned(),
            origin.main_root().unwrap_or(&origin.root),
        );
        let path = home.with_file_name(format!(
            "{}-gate-{id}",
            home.file_name().unwrap_or_default().display()
        ));
        let branch = format!("gate/run-{id}");
        origin
            .git(["worktree", "add", "-q", "-b", &branch])
            .arg(&path)
            .arg("HEAD")
            .run()?;
        let repo = Repo::at(&path)
            .with_context(|| format!("git made no worktree in {}", path.display()))?;
        Ok((Self { path, branch }, repo))
    }

    pub(super) fn require_commit(origin: &Repo) -> Result<()> {
        let has_commit = origin
            .git(["rev-parse", "-q", "--verify", "HEAD"])
            .succeeds()?;
        has_commit
            .then_some(())
            .ok_or_else(|| Exit::Refused.because("--worktree needs a commit to start from"))
    }

    /// For one in which no loop could start.
    pub(super) fn remove(&self, origin: &Repo) {
        let _ = origin
            .git(["worktree", "remove", "--force"])
            .arg(&self.path)
            .run();
        let _ = origin.git(["branch", "-d", &self.branch]).run();
    }
}
