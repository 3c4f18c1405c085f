//! Where a path really leads, also when its end does not exist yet.

#[cfg(not(windows))]
use std::fs::canonicalize;
use std::path::{Component, Path, PathBuf};

// The standard library's gives `\\?\C:\`, which equals no path that a host sends.
#[cfg(windows)]
use dunce::canonicalize;

pub use crate::domain::path::lexical;

/// The system's own limit on links in one lookup.
const MAX_LINKS: u32 = 40;

/// Whether the usual file system takes one name in several spellings.
const IGNORES_CASE: bool = cfg!(any(windows, target_os = "macos"));

/// An absolute path with every symbolic link followed, a dangling one included.
pub fn real(path: &Path) -> PathBuf {
    real_from(Path::new(""), path)
}

/// As [`real`], without looking again at the part that `path` shares with `known`, a path that is real already.
pub fn real_from(known: &Path, path: &Path) -> PathBuf {
    let mut base = PathBuf::with_capacity(path.as_os_str().len());
    let mut rest = path.components();
    for part in known.components() {
        let mut after = rest.clone();
        if after.next() != Some(part) {
            break;
        }
        base.push(part);
        rest = after;
    }
    let mut links_left = MAX_LINKS;
    let real = walk(base, rest.as_path(), &mut links_left);
    if IGNORES_CASE {
        return as_on_disk(real);
    }
    real
}

/// The part of `path` that exists, as the disk spells it: in its own letter case, and with no short name like `PROGRA~1`.
fn as_on_disk(path: PathBuf) -> PathBuf {
    for existing in path.ancestors() {
        if let Ok(mut spelled) = canonicalize(existing)
            && let Ok(rest) = path.strip_prefix(existing)
        {
            spelled.extend(rest);
            return spelled;
        }
    }
    path
}

/// The folder entry that `path` names: as [`real`], but a link at the very end is not followed.
pub fn real_entry(path: &Path) -> PathBuf {
    if IGNORES_CASE && !path.is_symlink() {
        return real(path);
    }
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => real(parent).join(name),
        _ => real(path),
    }
}

fn walk(mut at: PathBuf, path: &Path, links_left: &mut u32) -> PathBuf {
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => {
                at.pop();
            }
            Component::Prefix(_) | Component::RootDir => at.push(part),
            Component::Normal(name) => {
                at.push(name);
                if *links_left > 0
                    && let Ok(target) = at.read_link()
                {
                    *links_left -= 1;
                    at.pop();
                    at = walk(at, &target, links_left);
                }
            }
        }
    }
    at
}

/// A path for JSON, which cannot hold one that is not UTF-8.
pub fn lossy(path: &Path) -> PathBuf {
    path.to_string_lossy().as_ref().into()
}

/// A path from bytes that git printed, which need not be UTF-8.
pub fn from_bytes(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    String::from_utf8_lossy(bytes).into_owned().into()
}

/// A path as git's index spells it, with forward slashes.
pub fn to_bytes(path: &Path) -> Vec<u8> {
    let mut bytes = path.as_os_str().as_encoded_bytes().to_vec();
    for byte in &mut bytes {
        if std::path::is_separator(char::from(*byte)) {
            *byte = b'/';
        }
    }
    bytes
}
