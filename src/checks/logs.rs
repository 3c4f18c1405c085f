//! The folder that holds the checks' whole output.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::git::Repo;
use crate::sys::files;

const KEPT_LOGS: usize = 40;
const MAX_NAME_CHARS: usize = 40;

pub struct Logs {
    dir: PathBuf,
}

impl Logs {
    pub fn of(repo: &Repo) -> Self {
        Self {
            dir: repo.state_dir().join("logs"),
        }
    }

    /// It outlasts the run, since a failure names its log.
    pub fn temporary() -> Result<Self> {
        let dir = tempfile::Builder::new()
            .prefix("gate-logs-")
            .tempdir()
            .context("cannot make a folder for the checks' logs")?;
        Ok(Self { dir: dir.keep() })
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn file(&self, check_name: &str, digest: &str) -> PathBuf {
        let name: String = check_name.chars().take(MAX_NAME_CHARS).collect();
        let name = name.replace(|c: char| !c.is_alphanumeric(), "-");
        self.dir.join(format!("{name}-{}.log", &digest[..8]))
    }

    /// Deletes the oldest logs, but keeps at least `needed`.
    pub fn prune(&self, needed: usize) {
        let mut logs: Vec<PathBuf> = files::entries(&self.dir).collect();
        logs.sort_by_cached_key(|log| Reverse(files::modified(log)));
        for old in logs.iter().skip(KEPT_LOGS.max(needed)) {
            let _ = fs::remove_file(old);
        }
    }
}
