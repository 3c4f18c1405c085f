//! Exclusive locks between processes. The system frees one when its holder dies, and nobody waits for ever.

use std::fs::{File, OpenOptions};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use fs4::{FileExt, TryLockError};

use super::files;

/// How long to wait while the guarded file does not change.
const PATIENCE: Duration = Duration::from_millis(1500);

/// How long to wait in all, however busy the holders are.
const DEADLINE: Duration = Duration::from_secs(20);

/// Held until dropped.
#[derive(Debug)]
pub struct Lock {
    _file: File,
}

impl Lock {
    /// Waits for the lock that guards `file`: a sidecar ending in `.lock`, because the file itself gets renamed over.
    ///
    /// A queue that moves is waited for, so that counts stay exact on a busy machine. A stuck holder is not.
    pub fn guarding(file: &Path) -> Result<Self> {
        let path = file.with_extension("lock");
        let (start, mut moved, mut version) = (Instant::now(), Instant::now(), None);
        let mut pause = Duration::from_micros(200);
        loop {
            if let Some(lock) = Self::try_at(&path)? {
                return Ok(lock);
            }
            let current = files::modified(file);
            if std::mem::replace(&mut version, current) != current {
                moved = Instant::now();
            }
            if moved.elapsed() > PATIENCE || start.elapsed() > DEADLINE {
                bail!(
                    "another process holds {} and does not let go",
                    path.display()
                );
            }
            std::thread::sleep(pause);
            pause = (pause * 2).min(Duration::from_millis(20));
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
