//! Finds the project's Python environments that are kept outside it, as poetry's and pipenv's are by default.
//!
//! Those managers choose an environment by the project's path, so a new worktree would get an empty one. They prefer a
//! `.venv` in the package's folder, which is where the copy goes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::git::{Repo, index};
use crate::sys::{env, paths};

/// Each manager's lock file, program, and the arguments with which it prints its environment's path.
const MANAGERS: [(&str, &str, &[&str]); 2] = [
    ("poetry.lock", "poetry", &["env", "info", "--path"]),
    ("Pipfile.lock", "pipenv", &["--venv"]),
];

const MANIFESTS: [&str; 3] = ["pyproject.toml", "setup.py", "requirements.txt"];

/// Where each copy belongs, from the repository's top, and the environment to copy there.
pub fn find(repo: &Repo) -> Result<BTreeMap<PathBuf, PathBuf>> {
    let mut found = BTreeMap::new();
    for (lock_file, program, arguments) in MANAGERS {
        for file in index::tracked_matching(&repo.root, &[format!(":(glob)**/{lock_file}")])? {
            let folder = file.parent().unwrap_or(Path::new(""));
            if let Some(path) = ask(program, arguments, &repo.root.join(folder)) {
                found.insert(folder.join(".venv"), path);
            }
        }
    }
    if let Some(active) = env::path("VIRTUAL_ENV")
        && !found.values().any(|path| *path == active)
        && MANIFESTS.iter().any(|name| repo.root.join(name).exists())
    {
        found.insert(".venv".into(), active);
    }
    found.retain(|place, path| {
        let is_taken = repo.root.join(place).exists();
        !is_taken && !path.starts_with(&repo.root) && path.join("pyvenv.cfg").is_file()
    });
    Ok(found)
}

fn ask(program: &str, arguments: &[&str], folder: &Path) -> Option<PathBuf> {
    let output = Command::new(program)
        .args(arguments)
        .current_dir(folder)
        .output()
        .ok()?;
    if !output.status.success() {
        return None;
    }
    Some(paths::from_bytes(output.stdout.trim_ascii_end()))
}
