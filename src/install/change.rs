//! One planned change to a file in a host's folder, and making it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::sys::{clock, files, program};

#[derive(Debug)]
pub enum Change {
    /// A host's settings, with gate's hooks added or taken out.
    Hooks { path: PathBuf, text: String },
    /// A bundled file. `edited` says that what it replaces is not as gate left it.
    Install {
        path: PathBuf,
        text: String,
        edited: bool,
    },
    /// A bundled file, and each folder below `top` that it leaves empty.
    Remove { path: PathBuf, top: PathBuf },
    /// Something in gate's way that is the user's own, and so stays.
    Keep { path: PathBuf },
}

impl Change {
    /// Gives the backup, if something of the user's was replaced.
    pub fn apply(&self) -> Result<Option<PathBuf>> {
        match self {
            Self::Hooks { path, text } => replace(path, text, path.exists()),
            Self::Install { path, text, edited } => {
                let backup = replace(path, text, *edited)?;
                if is_script(text) {
                    program::make_runnable(path)?;
                }
                Ok(backup)
            }
            Self::Remove { path, top } => {
                fs::remove_file(path)
                    .with_context(|| format!("cannot remove {}", path.display()))?;
                let _ = path
                    .ancestors()
                    .skip(1)
                    .take_while(|folder| folder != top)
                    .try_for_each(fs::remove_dir);
                Ok(None)
            }
            Self::Keep { .. } => Ok(None),
        }
    }
}

pub fn is_script(text: &str) -> bool {
    text.starts_with("#!")
}

fn replace(path: &Path, text: &str, back_up_first: bool) -> Result<Option<PathBuf>> {
    let backup = back_up_first.then(|| back_up(path)).transpose()?;
    files::write_user_file(path, text.as_bytes())?;
    Ok(backup)
}

/// Copies to `<file>.bak-<unix seconds>`, with a count after it if that name is taken.
fn back_up(path: &Path) -> Result<PathBuf> {
    let stamp = format!("bak-{}", clock::now().seconds() as u64);
    let mut backup = path.with_added_extension(&stamp);
    for count in 2.. {
        if backup.symlink_metadata().is_err() {
            break;
        }
        backup = path.with_added_extension(format!("{stamp}-{count}"));
    }
    fs::copy(path, &backup).with_context(|| format!("cannot back up {}", path.display()))?;
    Ok(backup)
}
