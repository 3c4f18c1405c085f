//! What git ignored when a run began. It stays the user's, even if a worker edits `.gitignore` or forces it into the
//! index: otherwise a `.env` would look like the worker's new file, to be committed or deleted.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Engine, LiveRun, live};
use crate::git::Repo;
use crate::sys::{files, paths};

/// Files and whole folders.
#[derive(Default)]
pub(super) struct Ignored(BTreeSet<PathBuf>);

impl Ignored {
    /// Empty unless a run is at work or has died. In a chat, an iteration has only the files that it names.
    pub fn by_run(repo: &Repo) -> Self {
        if LiveRun::recorded(repo).is_none() && !live::is_supervised(&repo.state_dir()) {
            return Self::default();
        }
        let list = std::fs::read(file(repo)).unwrap_or_default();
        Self(
            list.split(|&byte| byte == 0)
                .filter(|path| !path.is_empty())
                .map(paths::from_bytes)
                .collect(),
        )
    }

    pub fn has(&self, path: &Path) -> bool {
        path.ancestors().any(|path| self.0.contains(path))
    }
}

impl Engine {
    /// A run that resumes a loop adds to what the last one noted.
    pub fn note_ignored(&self, resumes: bool) -> Result<()> {
        let status = [
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "-unormal",
            "--ignored=matching",
        ];
        let listing = self
            .repo
            .git(status)
            .arg("--ignore-submodules=all")
            .bytes()?;
        let found = listing
            .split(|&byte| byte == 0)
            .filter_map(|record| record.strip_prefix(b"!! "));
        let mut ignored = if resumes {
            Ignored::by_run(&self.repo)
        } else {
            Ignored::default()
        };
        ignored.0.extend(found.map(paths::from_bytes));
        let list: Vec<&[u8]> = ignored
            .0
            .iter()
            .map(|path| path.as_os_str().as_encoded_bytes())
            .collect();
        files::write_state(&file(&self.repo), &list.join(&0))
    }
}

fn file(repo: &Repo) -> PathBuf {
    repo.state_dir().join("run.ignored")
}
