//! Exclusive locks between processes. The system frees one when its holder dies, and nobody waits for ever.

use std::fs::{File, OpenOptions};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use fs4::{FileExt, TryLockError};

use super::files;

/// How long to wait while the guarded file does not change.
const IDLE_TIMEOUT: Duration = Duration::from_millis(1500);

/// How long to wait in all, however busy the holders are.
const TOTAL_TIMEOUT: Duration = Duration::from_secs(20);

const MIN_PAUSE: Duration = Duration::from_micros(200);
const MAX_PAUSE: Duration = Duration::from_millis(100);

/// Held until dropped.
#[derive(Debug)]
pub struct Lock {
    _file: File,
}

impl Lock {
    /// Waits for the lock that guards `file`: a sidecar ending in `.lock`, because the file itself gets renamed over.
    pub fn guarding(file: &Path) -> Result<Self> {
        Self::wait(&file.with_extension("lock"), file, IDLE_TIMEOUT)
    }

    /// Waits for the lock file at `path`, whose holders change `file` at least every `idle_timeout`.
    ///
    /// A queue that moves is waited for, so that counts stay exact on a busy machine. A stuck holder is not.
    pub fn wait(path: &Path, file: &Path, idle_timeout: Duration) -> Result<Self> {
        let start = Instant::now();
        let mut last_progress = start;
        let mut last_modified = None;
        loop {
            if let Some(lock) = Self::try_at(path)? {
                return Ok(lock);
            }
            let modified = files::modified(file);
            if modified != last_modified {
                last_modified = modified;
                last_progress = Instant::now();
            }
            if last_progress.elapsed() > idle_timeout || start.elapsed() > TOTAL_TIMEOUT {
                bail!(
                    "another process holds {} and does not let go",
                    path.display()
                );
            }
            // A long queue must not take the processor from the holder.
            std::thread::sleep((start.elapsed() / 4).clamp(MIN_PAUSE, MAX_PAUSE));
        }
    }

    /// Takes the lock file at exactly this path, or gives `None` at once if another process has it.
    pub fn try_at(path: &Path) -> Result<Option<Self>> {
        let context = || format!("cannot lock {}", path.display());
        let file = files::open_private(path, OpenOptions::new().write(true).create(true))
            .with_context(context)?;
        match FileExt::try_lock(&file) {
            Ok(()) => Ok(Some(Self { _file: file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error).with_context(context),
        }
    }
}
