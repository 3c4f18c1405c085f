//! The difference between two trees, as a commit would record it.

use std::path::{Path, PathBuf};

use super::text;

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
    /// In a merge or a rebase, where `removed` is against one side: the lines removed against each of the others.
    pub removed_from_others: Vec<Vec<String>>,
}

/// A mode and an object id as git prints them. Both are all zeros where there is no file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Version {
    pub mode: String,
    pub id: String,
}

impl Change {
    /// Every path that it touches. A rename gives both of its names.
    pub fn paths(&self) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        for file in &self.files {
            paths.extend(file.paths().map(Path::to_owned));
        }
        paths
    }

    /// Identifies this exact diff. It does not depend on the parent, so it still holds after other files are committed.
    pub fn digest(&self) -> String {
        let mut parts = Vec::new();
        for file in &self.files {
            for path in file.paths() {
                parts.push(path.as_os_str().as_encoded_bytes());
            }
            parts.push(file.old.id.as_bytes());
            parts.push(file.new.mode.as_bytes());
            parts.push(file.new.id.as_bytes());
        }
        text::digest(parts)
    }
}

impl FileChange {
    /// The old name if it was renamed, and then its name.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let old_name = self.renamed_from.as_deref();
        old_name.into_iter().chain([self.path.as_path()])
    }

    /// How many lines were added or removed.
    pub fn lines(&self) -> u64 {
        (self.added.len() + self.removed.len()) as u64
    }

    pub fn adds_line(&self, number: u32) -> bool {
        self.added
            .binary_search_by_key(&number, |(number, _)| *number)
            .is_ok()
    }
}

impl Version {
    pub fn new(mode: &str, id: &str) -> Self {
        Self {
            mode: mode.to_owned(),
            id: id.to_owned(),
        }
    }

    pub fn absent() -> Self {
        Self::new("000000", "")
    }

    /// `None` where there is no file.
    pub fn existing_id(&self) -> Option<&str> {
        if self.mode == "000000" {
            None
        } else {
            Some(&self.id)
        }
    }

    pub fn is_submodule(&self) -> bool {
        self.mode == "160000"
    }
}
