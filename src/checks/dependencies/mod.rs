//! Finds a project's installed dependencies, which a new worktree or a copy of a tree lacks.

mod copy;
mod outside;

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;

pub use self::copy::{Folders, copy, is_env_file, redirected_variables, replace_path};
use crate::domain::role;
use crate::git::status::{self, Query, Untracked};
use crate::git::{Git, Repo};

/// The usual names of a virtual environment, for code that cannot afford to ask git.
pub const VIRTUAL_ENV_NAMES: [&str; 3] = [".venv", "venv", "env"];

pub fn find(repo: &Repo) -> Result<Folders> {
    let mut folders = outside::find(repo)?;
    for path in inside(repo)? {
        folders.insert(path.clone(), repo.root.join(path));
    }
    Ok(folders)
}

/// The dependency folders in the project, from the repository's top.
fn inside(repo: &Repo) -> Result<BTreeSet<PathBuf>> {
    let query = Query {
        ignored: true,
        untracked: Untracked::Folders,
        ..Query::default()
    };
    let mut found = BTreeSet::new();
    for entry in status::entries(Git::at(&repo.root), &query)? {
        let is_installed = entry.is_untracked() && role::is_never_work(&entry.path);
        if !entry.is_ignored() && !is_installed {
            continue;
        }
        if role::is_dependency(&entry.path) {
            found.insert(entry.path);
            continue;
        }
        // A virtual environment has any name. If it ignores itself, git lists what is inside it.
        for folder in entry.path.ancestors().take(2) {
            let is_top = folder.as_os_str().is_empty();
            if !is_top && repo.root.join(folder).join("pyvenv.cfg").is_file() {
                found.insert(folder.to_owned());
            }
        }
    }
    // What is inside another folder is copied with it.
    let all = found.clone();
    found.retain(|path| !path.ancestors().skip(1).any(|parent| all.contains(parent)));
    Ok(found)
}
