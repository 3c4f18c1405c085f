//! Symbolic links.

use std::io;
use std::path::Path;

#[cfg(unix)]
pub fn create(target: &Path, link: &Path, _is_to_folder: bool) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(windows)]
pub fn create(target: &Path, link: &Path, is_to_folder: bool) -> io::Result<()> {
    if is_to_folder {
        std::os::windows::fs::symlink_dir(target, link)
    } else {
        std::os::windows::fs::symlink_file(target, link)
    }
}
