//! A folder entry exactly as it is on disk: its bytes and its mode, with no symbolic link followed.

use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::paths;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    /// With these permission bits.
    File(u32),
    /// Its content is its target.
    Link,
}

impl Form {
    /// `None` for a folder, a pipe or a device.
    pub fn of(metadata: &Metadata) -> Option<Self> {
        #[cfg(unix)]
        let mode = std::os::unix::fs::MetadataExt::mode(metadata) & 0o777;
        #[cfg(not(unix))]
        let mode = 0o644;
        if metadata.is_symlink() {
            Some(Self::Link)
        } else if metadata.is_file() {
            Some(Self::File(mode))
        } else {
            None
        }
    }

    pub fn is_executable(self) -> bool {
        matches!(self, Self::File(mode) if mode & 0o100 != 0)
    }
}

/// The file or link where `path` needs a folder, if there is one. Both are relative to `root`.
pub fn blocking_parent<'a>(root: &Path, path: &'a Path) -> Option<&'a Path> {
    let mut outermost = None;
    for parent in path.ancestors().skip(1) {
        if !parent.as_os_str().is_empty()
            && let Ok(metadata) = root.join(parent).symlink_metadata()
            && !metadata.is_dir()
        {
            outermost = Some(parent);
        }
    }
    outermost
}

/// What is at `path` below `root`. As for git, nothing is behind a link.
pub fn look(root: &Path, path: &Path) -> Option<Metadata> {
    let metadata = root.join(path).symlink_metadata().ok()?;
    if blocking_parent(root, path).is_some() {
        return None;
    }
    Some(metadata)
}

pub fn read(path: &Path, form: Form) -> io::Result<Vec<u8>> {
    match form {
        Form::File(_) => fs::read(path),
        Form::Link => Ok(path.read_link()?.into_os_string().into_encoded_bytes()),
    }
}

/// Puts a file or link at `path` atomically, replacing one that is there.
pub fn write(path: &Path, form: Form, content: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let temporary = tempfile::Builder::new().make_in(folder, |name| match form {
        Form::File(mode) => create(name, mode)?.write_all(content),
        Form::Link => link(&paths::from_bytes(content), name),
    })?;
    Ok(temporary.persist(path)?)
}

/// Removes a file or link, and the folders below `root` that this leaves empty.
pub fn remove(root: &Path, path: &Path) -> io::Result<()> {
    fs::remove_file(root.join(path))?;
    for parent in path.ancestors().skip(1) {
        if parent.as_os_str().is_empty() {
            break;
        }
        let Ok(()) = fs::remove_dir(root.join(parent)) else {
            break;
        };
    }
    Ok(())
}

#[cfg(unix)]
fn create(path: &Path, mode: u32) -> io::Result<fs::File> {
    use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
    let file = fs::File::options()
        .write(true)
        .create_new(true)
        .mode(0o600)
        .open(path)?;
    file.set_permissions(fs::Permissions::from_mode(mode & 0o777))?;
    Ok(file)
}

#[cfg(not(unix))]
fn create(path: &Path, _mode: u32) -> io::Result<fs::File> {
    fs::File::create_new(path)
}

fn link(target: &Path, path: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, path);
    #[cfg(windows)]
    std::os::windows::fs::symlink_file(target, path)
}
