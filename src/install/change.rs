//! One planned change to a file in a host's folder, and making it.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::sys::{clock, files, program};

#[derive(Debug)]
pub enum Change {
    /// A host's settings, with gate's hooks added or taken out.
    Hooks {
        path: PathBuf,
        text: String,
        /// Where the backup goes, if not beside the file.
        backup_folder: Option<PathBuf>,
    },
    /// A bundled file. `edited` says that what it replaces is not as gate left it.
    Install {
        path: PathBuf,
        text: String,
        edited: bool,
    },
    /// A file that gate made, and each folder below `top` that it leaves empty.
    Remove { path: PathBuf, top: PathBuf },
    /// Something in gate's way that is the user's own, and so stays.
    Keep { path: PathBuf },
}

impl Change {
    /// Returns the backup, if something of the user's was replaced.
    pub fn apply(&self) -> Result<Option<PathBuf>> {
        let mut backup = None;
        match self {
            Self::Hooks {
                path,
                text,
                backup_folder,
            } => {
                if path.exists() {
                    backup = Some(back_up(path, backup_folder.as_deref())?);
                }
                files::write_user_file(path, text.as_bytes())?;
            }
            Self::Install { path, text, edited } => {
                if *edited {
                    backup = Some(back_up(path, None)?);
                }
                files::write_user_file(path, text.as_bytes())?;
                if is_script(text) {
                    program::make_runnable(path)?;
                }
            }
            Self::Remove { path, top } => remove(path, top)?,
            Self::Keep { .. } => {}
        }
        Ok(backup)
    }
}

pub fn is_script(text: &str) -> bool {
    text.starts_with("#!")
}

fn remove(path: &Path, top: &Path) -> Result<()> {
    fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))?;
    for folder in path.ancestors().skip(1) {
        if folder == top {
            break;
        }
        let Ok(()) = fs::remove_dir(folder) else {
            break;
        };
    }
    Ok(())
}

/// Copies to `<file>.bak-<unix seconds>`, with a count after it if that name is taken. Only its owner can read the copy.
fn back_up(path: &Path, folder: Option<&Path>) -> Result<PathBuf> {
    let base = match folder {
        Some(folder) => folder.join(path.file_name().unwrap_or_default()),
        None => path.to_owned(),
    };
    let stamp = format!("bak-{}", clock::now().seconds() as u64);
    let mut backup = base.with_added_extension(&stamp);
    let mut count = 1;
    while backup.symlink_metadata().is_ok() {
        count += 1;
        backup = base.with_added_extension(format!("{stamp}-{count}"));
    }
    copy_privately(path, &backup).with_context(|| format!("cannot back up {}", path.display()))?;
    Ok(backup)
}

fn copy_privately(from: &Path, to: &Path) -> std::io::Result<()> {
    let content = fs::read(from)?;
    let mut copy = files::open_private(to, OpenOptions::new().write(true).create_new(true))?;
    copy.write_all(&content)?;
    copy.sync_all()
}
