//! Reading text as people save it, and writing so that a crash leaves the old file or the new one.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::paths;
use crate::domain::limits::MAX_TEXT;
use crate::domain::time::Time;

/// Opens a regular file. Anything else is refused, since a pipe or a device could block a hook for ever.
pub fn open(path: &Path) -> io::Result<(File, u64)> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    Ok((File::open(path)?, metadata.len()))
}

/// A file's text, or `None` if there is no such file. A byte-order mark is honoured and dropped.
pub fn read_text(path: &Path, limit: usize) -> Result<Option<String>> {
    match read_bytes(path, limit) {
        Ok(bytes) => Ok(Some(decode(&bytes).into_owned())),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
    }
}

fn read_bytes(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let (file, size) = open(path)?;
    if size > limit as u64 {
        let message = format!("it is larger than {} KiB", limit >> 10);
        return Err(io::Error::other(message));
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(limit as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The text of a small file that can be done without: `None` also if it cannot be read.
pub fn read_small(path: &Path) -> Option<String> {
    read_text(path, MAX_TEXT).ok().flatten()
}

pub fn decode(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Replaces one of gate's own files atomically. It is private to its owner, and not synced to the disk.
pub fn write_state(path: &Path, content: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let mut temporary = in_private_dir(path, || tempfile::NamedTempFile::new_in(parent(path)))?;
        temporary.write_all(content)?;
        persist(temporary, path)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Replaces one of the user's files atomically and durably, through a symbolic link and with its mode kept.
pub fn write_user_file(path: &Path, content: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let path = paths::real(&std::path::absolute(path)?);
        fs::create_dir_all(parent(&path))?;
        let create = |name: &Path| File::create_new(name);
        let mut temporary = tempfile::Builder::new().make_in(parent(&path), create)?;
        if let Ok(existing) = fs::metadata(&path) {
            temporary
                .as_file()
                .set_permissions(existing.permissions())?;
        }
        temporary.write_all(content)?;
        temporary.as_file().sync_all()?;
        persist(temporary, &path)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// On Windows, only the standard library's rename replaces a file that another process is reading.
fn persist(temporary: tempfile::NamedTempFile, path: &Path) -> io::Result<()> {
    let name = temporary.into_temp_path().keep()?;
    let renamed = fs::rename(&name, path);
    if renamed.is_err() {
        let _ = fs::remove_file(&name);
    }
    renamed
}

/// Opens one of gate's own files, private to its owner, making its folder if need be.
pub fn open_private(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(options, 0o600);
    in_private_dir(path, || options.open(path))
}

/// Tries first and makes the folder only on failure, which saves a hook a system call nearly every time.
fn in_private_dir<T>(path: &Path, create: impl Fn() -> io::Result<T>) -> io::Result<T> {
    match create() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let mut builder = fs::DirBuilder::new();
            #[cfg(unix)]
            std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
            builder.recursive(true).create(parent(path))?;
            create()
        }
        created => created,
    }
}

fn parent(path: &Path) -> &Path {
    match path.parent() {
        Some(parent) if !parent.as_os_str().is_empty() => parent,
        _ => Path::new("."),
    }
}

/// What a folder holds, in no order. One that cannot be read holds nothing.
pub fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}

pub fn modified(path: &Path) -> Option<Time> {
    let metadata = fs::metadata(path).ok()?;
    Some(metadata.modified().ok()?.into())
}
