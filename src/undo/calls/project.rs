//! Which folder a call's checkpoints cover, and where they are kept.

use std::path::{Path, PathBuf};

use crate::git::Repo;
use crate::sys::{paths, places};
use crate::undo::store::{Blobs, Hash};

/// Holds every project's checkpoints.
pub fn stores_folder() -> PathBuf {
    places::state_dir().join("undo")
}

/// One project's checkpoints on disk.
pub struct Store {
    pub folder: PathBuf,
    pub blobs: Blobs,
}

impl Store {
    pub fn at(folder: PathBuf) -> Self {
        Self {
            blobs: Blobs::at(folder.join("blobs")),
            folder,
        }
    }

    pub fn lock_file(&self) -> PathBuf {
        self.folder.join("lock")
    }
}

pub struct Project {
    pub root: PathBuf,
    pub repo: Option<Repo>,
    pub store: Store,
}

impl Project {
    /// The worktree that holds `cwd`. With no git, the nearest folder that has checkpoints, or `cwd`.
    pub fn around(cwd: &Path) -> Self {
        let cwd = paths::real(cwd);
        if let Some(repo) = Repo::around(&cwd)
            && !holds_home(&repo.root)
        {
            return Self::new(repo.root.clone(), Some(repo));
        }
        let mut folders = cwd.ancestors().take_while(|folder| !is_too_broad(folder));
        let known = folders.find(|folder| store_folder(folder).join("tree").exists());
        Self::at(known.unwrap_or(&cwd))
    }

    pub fn at(root: &Path) -> Self {
        Self::new(root.to_owned(), Repo::at(root))
    }

    fn new(root: PathBuf, repo: Option<Repo>) -> Self {
        Self {
            store: Store::at(store_folder(&root)),
            root,
            repo,
        }
    }

    pub fn has_checkpoints(&self) -> bool {
        self.store.folder.exists()
    }
}

/// Whether this is the home, a temp folder or a folder above one, which is never scanned whole.
pub fn is_too_broad(folder: &Path) -> bool {
    let mut temp_dirs = places::temp_dirs().into_iter();
    holds_home(folder) || temp_dirs.any(|temp| paths::real(&temp).starts_with(folder))
}

fn holds_home(folder: &Path) -> bool {
    paths::real(&places::home()).starts_with(folder)
}

fn store_folder(root: &Path) -> PathBuf {
    let hash = String::from(Hash::of(root.as_os_str().as_encoded_bytes()));
    stores_folder().join(&hash[..16])
}
