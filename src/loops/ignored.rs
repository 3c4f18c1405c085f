//! What git ignored when a run began.
//!
//! It stays the user's, even if a worker edits `.gitignore` or forces it into the index. Otherwise
//! a `.env` would look like the worker's new file, to be committed or deleted.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::engine::Engine;
use super::live::{self, LiveRun};
use crate::git::{Repo, status};
use crate::sys::{files, paths};

/// Files and whole folders.
#[derive(Default)]
pub(super) struct Ignored(BTreeSet<PathBuf>);

impl Ignored {
    /// Empty unless a run is going on or has died. In a chat, an iteration has only the files that
    /// it names.
    pub fn by_run(repo: &Repo) -> Self {
        let mut ignored = Self::default();
        if LiveRun::recorded(repo).is_none() && !live::is_supervised(&repo.state_dir()) {
            return ignored;
        }
        let list = fs::read(list_file(repo)).unwrap_or_default();
        for name in list.split(|&byte| byte == 0) {
            if !name.is_empty() {
                ignored.0.insert(paths::from_bytes(name));
            }
        }
        ignored
    }

    pub fn has(&self, path: &Path) -> bool {
        path.ancestors().any(|path| self.0.contains(path))
    }

    fn save(&self, repo: &Repo) -> Result<()> {
        let mut list = Vec::new();
        for path in &self.0 {
            list.extend(path.as_os_str().as_encoded_bytes());
            list.push(0);
        }
        files::write_state(&list_file(repo), &list)
    }
}

impl Engine {
    /// A run that resumes a loop adds to what the last one recorded.
    pub fn note_ignored(&self, resumes: bool) -> Result<()> {
        let mut ignored = if resumes {
            Ignored::by_run(&self.repo)
        } else {
            Ignored::default()
        };
        ignored.0.extend(status::ignored(&self.repo.root)?);
        ignored.save(&self.repo)
    }
}

fn list_file(repo: &Repo) -> PathBuf {
    repo.state_dir().join("run.ignored")
}
