//! Makes paths on disk what they were. Each file is replaced atomically, and never through a link.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::blobs::Blobs;
use super::version::{Kind, Version};
use crate::sys::{entry, files, paths};

/// One name, so that a second try clears up after a first one that was killed.
pub const TEMPORARY_NAME: &str = ".gate-undo.tmp";

/// An absolute path, and what is to be there.
pub type Target = (PathBuf, Option<Version>);

/// Call it first, so that a damaged store stops the work before it starts.
pub fn verify(blobs: &Blobs, targets: &[Target]) -> Result<()> {
    for (path, version) in targets {
        if let Some(version) = version
            && let Some(hash) = version.hash()
        {
            blobs
                .verify(hash)
                .with_context(|| format!("cannot bring back {}", path.display()))?;
        }
    }
    Ok(())
}

/// `targets` is sorted. A folder that is to go stays if it still holds something.
pub fn apply(blobs: &Blobs, targets: &[Target]) -> Result<()> {
    // A folder may have been made read-only.
    for (path, version) in targets {
        if let Some(version) = version
            && version.is_folder()
            && is_real_folder(path)
            && blocking_parent(path).is_none()
        {
            set_mode(path, version.mode | 0o700)?;
        }
    }
    for (path, version) in targets.iter().rev() {
        if version.is_none() {
            remove(path).with_context(|| format!("cannot remove {}", path.display()))?;
        }
    }
    for (path, version) in targets {
        if let Some(version) = version {
            write(blobs, path, version)
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
    }
    for (path, version) in targets.iter().rev() {
        if let Some(version) = version
            && version.is_folder()
        {
            set_mode(path, version.mode)?;
        }
    }
    Ok(())
}

/// The file or link that stands where the absolute `path` needs a folder.
pub fn blocking_parent(path: &Path) -> Option<&Path> {
    entry::blocking_parent(Path::new(""), path)
}

/// The files and links below `folder`, other than a nested repository's `.git`.
pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    if !is_real_folder(folder) {
        return found;
    }
    for path in files::entries(folder) {
        if path.ends_with(".git") {
            continue;
        }
        if is_real_folder(&path) {
            found.extend(files_below(&path));
        } else {
            found.push(path);
        }
    }
    found
}

fn is_real_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_dir())
}

fn remove(path: &Path) -> io::Result<()> {
    if blocking_parent(path).is_some() {
        return Ok(());
    }
    if is_real_folder(path) {
        let _ = fs::remove_dir(path);
        return Ok(());
    }
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result,
    }
}

fn write(blobs: &Blobs, path: &Path, version: &Version) -> Result<()> {
    if blocking_parent(path).is_some() {
        bail!("a file is in its way");
    }
    if version.is_folder() {
        if !is_real_folder(path) {
            remove(path)?;
            fs::create_dir_all(path)?;
        }
        return Ok(());
    }
    let hash = version.hash().context("its content was not saved")?;
    let folder = path.parent().context("it is in no folder")?;
    fs::create_dir_all(folder)?;
    let temporary = tempfile::TempPath::try_from_path(folder.join(TEMPORARY_NAME))?;
    remove(&temporary)?;
    if version.kind == Kind::Link {
        symlink(&paths::from_bytes(&blobs.read(hash)?), &temporary)?;
    } else {
        let mut options = File::options();
        let mut file = files::open_private(&temporary, options.write(true).create_new(true))?;
        io::copy(&mut File::open(blobs.path(hash))?, &mut file)?;
        set_mode(&temporary, version.mode)?;
    }
    if is_real_folder(path) {
        remove_empty_folders(path)?;
    }
    Ok(temporary.persist(path)?)
}

fn remove_empty_folders(folder: &Path) -> io::Result<()> {
    for path in files::entries(folder) {
        if is_real_folder(&path) {
            remove_empty_folders(&path)?;
        }
    }
    fs::remove_dir(folder)
}

#[cfg(unix)]
fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    fs::set_permissions(path, fs::Permissions::from_mode(mode & 0o777))
}

#[cfg(not(unix))]
fn set_mode(_path: &Path, _mode: u32) -> io::Result<()> {
    Ok(())
}

fn symlink(target: &Path, path: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, path);
    #[cfg(windows)]
    std::os::windows::fs::symlink_file(target, path)
}
