//! The difference between two trees, as a commit would record it.

use std::path::{Path, PathBuf};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Change {
    pub files: Vec<FileChange>,
}

/// Its paths are from the repository's top.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct FileChange {
    pub path: PathBuf,
    pub renamed_from: Option<PathBuf>,
    pub old: Version,
    pub new: Version,
    /// Each new line with its number. A binary file has none.
    pub added: Vec<(u32, String)>,
    pub removed: Vec<String>,
}

/// A mode and an object id as git prints them. Both are all zeros where there is no file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Version {
    pub mode: String,
    pub id: String,
}

impl Change {
    pub fn paths(&self) -> Vec<PathBuf> {
        self.files
            .iter()
            .flat_map(FileChange::paths)
            .map(Path::to_owned)
            .collect()
    }
}

impl FileChange {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.renamed_from
            .as_deref()
            .into_iter()
            .chain([self.path.as_path()])
    }

    pub fn lines(&self) -> u64 {
        (self.added.len() + self.removed.len()) as u64
    }
}

impl Version {
    pub fn existing_id(&self) -> Option<&str> {
        (self.mode != "000000").then_some(&self.id)
    }

    pub fn is_submodule(&self) -> bool {
        self.mode == "160000"
    }
}
