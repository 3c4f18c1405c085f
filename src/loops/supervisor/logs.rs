//! The workers' output, kept in the worktree with a folder for each loop.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::git::Repo;
use crate::hosts::worker::Role;
use crate::sys::files;

const KEPT_LOOPS: usize = 10;

pub struct Logs {
    run_folder: PathBuf,
    folder: PathBuf,
}

impl Logs {
    pub fn new(repo: &Repo, loop_id: &str) -> Self {
        let run_folder = repo.root.join(".gate/run");
        let folder = run_folder.join("loops").join(loop_id);
        Self { run_folder, folder }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// A resumed run continues the numbering.
    pub fn next_file(&self, role: Role) -> Result<PathBuf> {
        self.hide_from_git()?;
        let mut last = 0;
        for file in files::entries(&self.folder) {
            last = last.max(number_of(&file).unwrap_or(0));
        }
        let name = format!("{:03}-{}.jsonl", last.saturating_add(1), role.name());
        Ok(self.folder.join(name))
    }

    /// Call it again after each worker, which may have run `git clean`.
    pub fn hide_from_git(&self) -> Result<()> {
        files::write_state(&self.run_folder.join(".gitignore"), b"*\n")
    }

    /// Deletes the logs of all but the newest loops.
    pub fn prune(&self) {
        let mut others = Vec::new();
        for folder in files::entries(&self.run_folder.join("loops")) {
            if folder != self.folder && is_named_for_a_loop(&folder) {
                others.push(folder);
            }
        }
        others.sort_by_cached_key(|folder| Reverse(files::modified(folder)));
        for old in others.iter().skip(KEPT_LOOPS - 1) {
            let _ = fs::remove_dir_all(old);
        }
    }
}

fn number_of(log: &Path) -> Option<u32> {
    let (number, _) = log.file_name()?.to_str()?.split_once('-')?;
    number.parse().ok()
}

fn is_named_for_a_loop(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().as_encoded_bytes();
    name.len() == 8 && name.iter().all(u8::is_ascii_hexdigit)
}
