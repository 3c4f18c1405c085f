//! The repository's files by role, for an agent that is about to choose targets.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::domain::role::Role;
use crate::git::Repo;
use crate::sys::{env, paths};

#[derive(Debug, Clone, Serialize)]
pub struct Scan {
    pub total: usize,
    /// Paths from the repository's top, in order.
    pub files: BTreeMap<Role, Vec<String>>,
}

/// What git tracks or would add, at or below the paths in `under`, or everywhere if there are none.
///
/// Instruction files are listed wherever they are, since those above a folder apply to it too.
pub fn scan(under: &[PathBuf]) -> Result<Scan> {
    let (repo, cwd) = (Repo::here()?, env::cwd()?);
    let under: Vec<PathBuf> = under
        .iter()
        .map(|path| paths::real(&cwd.join(path)))
        .collect();
    for path in &under {
        ensure!(
            path.exists() && path.starts_with(&repo.root),
            "{} is not in this repository",
            path.display()
        );
    }
    let mut listed = repo
        .git([
            "ls-files",
            "-z",
            "--cached",
            "--others",
            "--exclude-standard",
        ])
        .paths()?;
    listed.sort();
    listed.dedup();
    let mut files = BTreeMap::<Role, Vec<String>>::new();
    for path in listed {
        let (name, full) = (path.to_string_lossy().into_owned(), repo.root.join(&path));
        let role = Role::of(&name);
        let is_wanted = under.is_empty()
            || role == Role::Instructions
            || under.iter().any(|top| full.starts_with(top));
        if is_wanted && full.symlink_metadata().is_ok() {
            files.entry(role).or_default().push(name);
        }
    }
    Ok(Scan {
        total: files.values().map(Vec::len).sum(),
        files,
    })
}
