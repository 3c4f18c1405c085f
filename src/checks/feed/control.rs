//! How other processes reach a worktree's daemon: by files in the git folder, which `git clean` leaves alone.

use std::fs::{self, File, TryLockError};
use std::path::PathBuf;

use anyhow::Result;

use crate::git::Repo;
use crate::sys::lock::Lock;

/// The daemon watches the control folder. A file of this name asks it, if it is idle, to scan everything again.
pub const WAKE: &str = "wake";

/// A file of this name comes back to the daemon as an event, behind those of every earlier change.
pub const ECHO: &str = "echo";

pub struct Control {
    pub folder: PathBuf,
}

impl Control {
    pub fn of(repo: &Repo) -> Self {
        Self {
            folder: repo.state_dir().join("livefeed"),
        }
    }

    /// Makes this process the worktree's daemon, unless there is one.
    pub fn try_lock(&self) -> Result<Option<Lock>> {
        if self.is_daemon_running() {
            return Ok(None);
        }
        Ok(Some(Lock::guarding(&self.lock_file())?))
    }

    /// The lock is tried as a shared one, so that two readers do not take each other for a daemon.
    pub fn is_daemon_running(&self) -> bool {
        let Ok(file) = File::open(self.lock_file()) else {
            return false;
        };
        matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock))
    }

    pub fn send(&self, name: &str) {
        let file = self.folder.join(name);
        let _ = fs::remove_file(&file);
        let _ = File::create_new(&file);
    }

    fn lock_file(&self) -> PathBuf {
        self.folder.join("daemon.lock")
    }
}
