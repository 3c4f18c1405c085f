//! The repository's files by role, for an agent that is about to choose targets.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, bail};
use serde::Serialize;

use crate::domain::role::Role;
use crate::git::{Repo, index};
use crate::sys::{env, paths};

#[derive(Debug, Clone, Default, Serialize)]
pub struct Scan {
    pub total: usize,
    /// Paths from the repository's top, in order.
    pub files: BTreeMap<Role, Vec<String>>,
}

/// What git tracks or would add, at or below the paths in `under`, or everywhere if there are none.
///
/// Instruction files are listed wherever they are, since those above a folder apply to it too.
pub fn scan(under: &[PathBuf]) -> Result<Scan> {
    let repo = Repo::here()?;
    let cwd = env::cwd()?;
    let mut folders = Vec::new();
    for path in under {
        let real = paths::real(&cwd.join(path));
        if !real.exists() || !real.starts_with(&repo.root) {
            bail!("{} is not in this repository", real.display());
        }
        folders.push(real);
    }
    if folders.is_empty() {
        folders.push(repo.root.clone());
    }

    let mut scan = Scan::default();
    for path in index::unignored_files(&repo.root)? {
        let name = path.to_string_lossy().into_owned();
        let role = Role::of(&name);
        let full_path = repo.root.join(&path);
        let is_under = folders.iter().any(|folder| full_path.starts_with(folder));
        if (is_under || role == Role::Instructions) && full_path.symlink_metadata().is_ok() {
            scan.files.entry(role).or_default().push(name);
            scan.total += 1;
        }
    }
    Ok(scan)
}
