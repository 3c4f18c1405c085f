//! A folder entry exactly as it is on disk, with no symbolic link followed.

use std::fs::Metadata;
use std::path::Path;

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
