//! Gives a new worktree, or a copy of a tree, its own copy of the project's installed dependencies.
//!
//! Nothing in the copy leads back to the original. Otherwise a worker's `pip install` would change
//! the person's environment, and an editable install would make the checks test the person's code.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::domain::role::is_listed;
use crate::sys::{child_env, links};

/// A larger file in a `bin` folder is a program, and no script.
const MAX_SCRIPT_BYTES: u64 = 1 << 20;

/// Each folder's place in a worktree, from its top, and the folder that is copied there.
pub type Folders = BTreeMap<PathBuf, PathBuf>;

/// A file system that can clone files shares their blocks until one side writes.
pub fn copy(folders: &Folders, origin: &Path, worktree: &Path) -> Result<()> {
    for (path, source) in folders {
        let destination = worktree.join(path);
        // Its package is not committed, or it is a dangling link.
        if !destination.parent().is_some_and(Path::is_dir) || !source.exists() {
            continue;
        }
        let context = || format!("cannot copy {}", source.display());
        // A link to a shared folder becomes a folder, so that the worker cannot write through it.
        let real_source = fs::canonicalize(source).with_context(context)?;
        let copier = Copier {
            moves: [(&real_source, &destination), (origin, worktree)],
        };
        copier
            .copy(&real_source, &destination)
            .with_context(context)?;
        // The project has no ignore rule for a folder that it never held.
        if !source.starts_with(origin) {
            fs::write(destination.join(".gitignore"), "*\n").with_context(context)?;
        }
    }
    Ok(())
}

/// Points an activated virtual environment, and the project's own folders in `PATH`, at the copy.
pub fn redirected_variables(
    copied: &Folders,
    origin: &Path,
    worktree: &Path,
) -> Vec<(&'static str, OsString)> {
    let mut variables = Vec::new();
    let mut moves = vec![(origin, worktree.to_owned())];
    for (path, source) in copied {
        moves.push((source, worktree.join(path)));
    }
    for name in ["PATH", "VIRTUAL_ENV", "PYTHONPATH", "NODE_PATH"] {
        let Some(value) = child_env::get(name) else {
            continue;
        };
        let mut folders: Vec<PathBuf> = std::env::split_paths(&value).collect();
        for folder in &mut folders {
            for (old, new) in &moves {
                if let Ok(inside) = folder.strip_prefix(old)
                    && new.join(inside).exists()
                {
                    *folder = new.join(inside).components().collect();
                    break;
                }
            }
        }
        if let Ok(value) = std::env::join_paths(folders) {
            variables.push((name, value));
        }
    }
    variables
}

struct Copier<'a> {
    /// Each folder, and the one that takes its place.
    moves: [(&'a Path, &'a Path); 2],
}

impl Copier<'_> {
    fn copy(&self, source: &Path, destination: &Path) -> io::Result<()> {
        let metadata = source.symlink_metadata()?;
        if metadata.is_dir() {
            return self.copy_folder(source, destination);
        }
        // git has checked it out.
        if destination.symlink_metadata().is_ok() {
            return Ok(());
        }
        if metadata.is_symlink() {
            let target = self.moved_path(fs::read_link(source)?);
            return links::create(&target, destination, source.is_dir());
        }
        if !metadata.is_file() {
            return Ok(());
        }
        if may_hold_own_path(source)
            && metadata.len() <= MAX_SCRIPT_BYTES
            && let Ok(text) = fs::read_to_string(source)
        {
            fs::write(destination, self.moved_text(&text))?;
            return fs::set_permissions(destination, metadata.permissions());
        }
        fs::copy(source, destination)?;
        Ok(())
    }

    fn copy_folder(&self, source: &Path, destination: &Path) -> io::Result<()> {
        fs::create_dir_all(destination)?;
        for entry in fs::read_dir(source)? {
            let name = entry?.file_name();

            // Compiled Python holds the original's paths, and is rebuilt when needed.
            if !is_env_file(name.as_ref()) && name != "__pycache__" {
                self.copy(&source.join(&name), &destination.join(&name))?;
            }
        }
        Ok(())
    }

    fn moved_path(&self, path: PathBuf) -> PathBuf {
        for (old, new) in self.moves {
            if let Ok(inside) = path.strip_prefix(old) {
                return new.join(inside);
            }
        }
        path
    }

    fn moved_text(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for (old, new) in self.moves {
            text = replace_path(&text, &old.to_string_lossy(), &new.to_string_lossy());
        }
        text
    }
}

/// Such a file holds local settings, and often secrets.
pub fn is_env_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    is_listed(".env .env.*", &name.to_string_lossy())
}

/// Launchers and activation scripts, and the records of Python's editable installs.
fn may_hold_own_path(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let folder = file.parent().unwrap_or(file);
    ["bin", ".bin", "Scripts"]
        .iter()
        .any(|scripts| folder.ends_with(scripts))
        || name.ends_with(".pth")
        || name.ends_with(".egg-link")
        || name.starts_with("__editable__")
        || name.starts_with("_editable_")
        || name == "direct_url.json"
        || name == "pyvenv.cfg"
}

/// Replaces `old` only as a whole path, or as the start of one: `/a/app` is not in `/a/app-2`.
pub fn replace_path(text: &str, old: &str, new: &str) -> String {
    let is_in_name = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    let mut replaced = String::new();
    let mut copied = 0;
    for (start, _) in text.match_indices(old) {
        let end = start + old.len();
        if !text[..start].ends_with(is_in_name) && !text[end..].starts_with(is_in_name) {
            replaced += &text[copied..start];
            replaced += new;
            copied = end;
        }
    }
    replaced + &text[copied..]
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_whole_paths_are_replaced() {
        for (text, expected) in [
            ("#!/a/app/.venv/bin/python", "#!/a/new/.venv/bin/python"),
            (
                "/a/app\n'/a/app' file:///a/app",
                "/a/new\n'/a/new' file:///a/new",
            ),
            (
                "/a/app-2/src /b/a/app /a/apple",
                "/a/app-2/src /b/a/app /a/apple",
            ),
        ] {
            assert_eq!(super::replace_path(text, "/a/app", "/a/new"), expected);
        }
    }
}
