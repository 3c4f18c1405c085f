//! How other processes find a worktree's daemon: by files in the git folder, where `git clean` does not reach.

use std::fs::{self, File, TryLockError};
use std::path::PathBuf;

use anyhow::Result;

use crate::git::Repo;
use crate::sys::lock::Lock;

/// The daemon watches the link's folder. A file of this name asks it, if it is idle, to look at everything again.
pub const WAKE: &str = "wake";

/// A file of this name comes back to the daemon as an event, behind those of every earlier change.
pub const ECHO: &str = "echo";

pub struct Link {
    pub folder: PathBuf,
}

impl Link {
    pub fn of(repo: &Repo) -> Self {
        Self {
            folder: repo.state_dir().join("livefeed"),
        }
    }

    /// Makes this process the worktree's daemon, unless there is one.
    pub fn claim(&self) -> Result<Option<Lock>> {
        if self.is_claimed() {
            Ok(None)
        } else {
            Lock::guarding(&self.lock_file()).map(Some)
        }
    }

    /// The lock is tried as a shared one, so that two readers do not take each other for a daemon.
    pub fn is_claimed(&self) -> bool {
        File::open(self.lock_file())
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    pub fn signal(&self, name: &str) {
        let file = self.folder.join(name);
        let _ = fs::remove_file(&file);
        let _ = File::create_new(&file);
    }

    fn lock_file(&self) -> PathBuf {
        self.folder.join("daemon.lock")
    }
}
