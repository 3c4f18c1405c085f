//! Sorts the files that git ignores into the person's environment and an agent's work.
//!
//! What was there before the loop began and has not changed, such as generated code or test data,
//! goes into a copy of the tree. What has been written since does not, unless a package manager
//! installed it.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;

use crate::checks::dependencies::{self, is_env_file};
use crate::checks::file_times;
use crate::domain::role::{self, is_listed};
use crate::git::status::{self, Query};
use crate::git::{Git, Repo};
use crate::sys::files;

/// What a package manager writes at the end of an install.
const INSTALL_RECORDS: &str = ".package-lock.json .modules.yaml .yarn-integrity .yarn-state.yml \
    install-state.gz record pkg-info pyvenv.cfg modules.txt installed.json *.gemspec .hex \
    .cargo-checksum.json manifest.lock";

/// Paths are from the repository's top.
#[derive(Debug, Default)]
pub struct Ignored {
    pub dependencies: dependencies::Folders,
    /// Cargo's `target` folders.
    pub build_caches: Vec<PathBuf>,
    /// Other repositories inside this one.
    pub repositories: Vec<PathBuf>,
    pub unchanged: Vec<PathBuf>,
    /// With the files of dependencies that were edited after their install.
    pub changed: Vec<PathBuf>,
}

/// Whether an ignored file has been written since this time, so that a check may depend on it.
pub fn may_hide_work(repo: &Repo, since: SystemTime) -> Result<bool> {
    Ok(!Ignored::read(repo, since)?.changed.is_empty())
}

impl Ignored {
    pub fn read(repo: &Repo, since: SystemTime) -> Result<Self> {
        let mut ignored = Self {
            dependencies: dependencies::find(repo)?,
            ..Self::default()
        };
        for (place, source) in ignored.dependencies.clone() {
            ignored.find_edits(&source, &place, since);
        }
        let query = Query {
            ignored: true,
            ..Query::default()
        };
        for entry in status::entries(Git::at(&repo.root), &query)? {
            if entry.is_ignored() || (entry.is_untracked() && is_env_file(&entry.path)) {
                ignored.sort(&repo.root, entry.path, since);
            }
        }
        Ok(ignored)
    }

    fn sort(&mut self, root: &Path, path: PathBuf, since: SystemTime) {
        let full = root.join(&path);
        let Ok(metadata) = full.symlink_metadata() else {
            return;
        };
        let is_dependency = path
            .ancestors()
            .any(|it| self.dependencies.contains_key(it));
        if is_dependency || role::is_in_cache(&path) || path.starts_with(".gate") {
            return;
        }
        if !metadata.is_dir() {
            if is_env_file(&path) || file_times::written_at(&metadata) < Some(since) {
                self.unchanged.push(path);
            } else {
                self.changed.push(path);
            }
        } else if full.join(".rustc_info.json").exists() {
            self.build_caches.push(path);
        } else if full.join(".git").exists() {
            self.repositories.push(path);
        } else if !full.join("CACHEDIR.TAG").exists() {
            for child in files::entries(&full) {
                self.sort(
                    root,
                    path.join(child.file_name().unwrap_or_default()),
                    since,
                );
            }
        }
    }

    /// It goes by the time of the content, because installers share files by hard links.
    fn find_edits(&mut self, source: &Path, place: &Path, since: SystemTime) {
        let mut found = Vec::new();
        walk(source, Path::new(""), &mut found);
        let mut installed = since;
        let mut code = Vec::new();
        for (path, metadata) in found {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let modified = metadata.modified().unwrap_or(since);
            if is_listed(INSTALL_RECORDS, &name) {
                installed = installed.max(modified);
            } else if role::is_code(&name) || is_listed("*.pth *.json", &name) {
                code.push((path, modified));
            }
        }
        for (path, modified) in code {
            if modified > installed {
                self.changed.push(place.join(path));
            }
        }
    }
}

/// Tools keep their caches and what they generate in the hidden folders of dependencies.
fn walk(root: &Path, folder: &Path, found: &mut Vec<(PathBuf, Metadata)>) {
    let Ok(entries) = fs::read_dir(root.join(folder)) else {
        return;
    };
    for entry in entries.flatten() {
        let name = entry.file_name();
        let Ok(metadata) = entry.metadata() else {
            continue;
        };
        if !metadata.is_dir() {
            found.push((folder.join(name), metadata));
        } else if name == ".pnpm" || !is_listed(".* __pycache__ bin", &name.to_string_lossy()) {
            walk(root, &folder.join(name), found);
        }
    }
}
