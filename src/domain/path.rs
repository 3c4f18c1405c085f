//! What a path's text says, without a look at the disk.

use std::path::{Component, Path, PathBuf};

/// The path with `.` and `..` worked out.
pub fn lexical(path: &Path) -> PathBuf {
    let mut plain = PathBuf::with_capacity(path.as_os_str().len());
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => {
                plain.pop();
            }
            _ => plain.push(part),
        }
    }
    plain
}
