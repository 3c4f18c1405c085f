//! Names files in messages.

use std::path::{Path, PathBuf};

use crate::domain::text::{clipped, counted};

/// How many names a message gives before it counts the rest.
const MAX_NAMES: usize = 5;

pub fn name(path: &Path) -> String {
    clipped(&path.to_string_lossy(), 120)
}

/// `2 files (a.rs, b.rs)`. A path below `root` is named from there.
pub fn file_list(root: &Path, paths: &[PathBuf]) -> String {
    let mut names = Vec::new();
    for path in paths {
        names.push(name(path.strip_prefix(root).unwrap_or(path)));
    }
    let count = counted(paths.len() as u64, "file");
    format!("{count} ({})", first_few(&names))
}

pub fn first_few(names: &[String]) -> String {
    if names.len() <= MAX_NAMES {
        return names.join(", ");
    }
    let (first, rest) = names.split_at(MAX_NAMES);
    format!("{} and {} more", first.join(", "), rest.len())
}
