//! What snapshots and checkpoints share: saving a file by its content, and putting it back.

mod blobs;
mod path;
mod version;
pub mod write;

use std::path::Path;
use std::time::Duration;

pub use self::blobs::{Blobs, Hash, disk_size};
pub use self::path::{FullPath, RelativePath, is_inside_worktree};
pub use self::version::{Content, Kind, Version, changed_at};
use crate::config::Config;

const MAX_FILE_BYTES: u64 = 64 << 20;

/// Longer than another hook may spend on a first checkpoint.
pub const LOCK_TIMEOUT: Duration = Duration::from_secs(15);

/// The shares of `[undo] keep`.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    keep: u64,
}

impl Limits {
    pub fn of(config: &Config) -> Self {
        Self {
            keep: config.undo_keep_bytes(),
        }
    }

    pub fn load(folder: &Path) -> Self {
        Self::of(&Config::load(folder))
    }

    /// The largest file that a hook saves.
    pub fn file(self) -> u64 {
        MAX_FILE_BYTES.min(self.keep / 4)
    }

    /// For one copy of a working tree, or one snapshot.
    pub fn tree(self) -> u64 {
        self.keep / 2
    }

    /// For a repository's snapshots of one cause.
    pub fn snapshots(self) -> u64 {
        self.keep / 4
    }

    /// What pruning leaves of all projects' checkpoints.
    pub fn checkpoints(self) -> u64 {
        self.keep / 4 * 3
    }

    /// How much may be written before the next pruning.
    pub fn between_prunings(self) -> u64 {
        self.keep / 8
    }
}
