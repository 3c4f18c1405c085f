//! Finds work that is too large for a checkpoint to save.

use std::path::{Path, PathBuf};

use super::measure::any_edited;
use super::removal::has_generated_marker;
use crate::domain::role;
use crate::git::{Repo, index};
use crate::sys::files;
use crate::undo::store::Limits;

/// How far into a folder the search goes.
const MAX_ENTRIES: usize = 50_000;

/// One such file at or below `path`, other than build output and what git has. `root` is the project's top.
pub fn too_large_to_save(root: &Path, path: &Path, limits: Limits) -> Option<PathBuf> {
    let mut waiting = vec![path.to_owned()];
    for _ in 0..MAX_ENTRIES {
        let path = waiting.pop()?;
        let Ok(metadata) = path.symlink_metadata() else {
            continue;
        };
        let is_large = metadata.is_file() && metadata.len() > limits.file();
        if (!is_large && !metadata.is_dir()) || is_generated(root, &path) {
            continue;
        }
        if metadata.is_dir() {
            waiting.extend(files::entries(&path));
        } else if !is_committed(&path) {
            return Some(path);
        }
    }
    None
}

fn is_generated(root: &Path, path: &Path) -> bool {
    // What lies above the project, such as `/tmp`, says nothing about the file.
    let mut own = path.ancestors().take_while(|part| !root.starts_with(part));
    own.any(|part| {
        let name = Path::new(part.file_name().unwrap_or_default());
        name == ".git" || role::looks_generated(name) || has_generated_marker(part)
    })
}

fn is_committed(file: &Path) -> bool {
    let Some(repo) = Repo::around(file) else {
        return false;
    };
    let is_tracked = index::tracked(&repo, &[file]).is_ok_and(|files| !files.is_empty());
    is_tracked && !any_edited(&repo, &[file.to_owned()]).unwrap_or(true)
}
