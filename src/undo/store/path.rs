//! Paths as they are stored in JSON: as text, or as bytes where they are not UTF-8.

use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::domain::text::clipped;
use crate::sys::paths;

/// A path inside a worktree and outside its git folder. Nothing else can be read as one.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct RelativePath(pub PathBuf);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub struct FullPath(pub PathBuf);

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Stored {
    Text(String),
    Bytes(Vec<u8>),
}

impl From<FullPath> for Stored {
    fn from(FullPath(path): FullPath) -> Self {
        match path.into_os_string().into_string() {
            Ok(text) => Self::Text(text),
            Err(path) => Self::Bytes(path.into_encoded_bytes()),
        }
    }
}

impl From<Stored> for FullPath {
    fn from(stored: Stored) -> Self {
        match stored {
            Stored::Text(text) => Self(text.into()),
            Stored::Bytes(bytes) => Self(paths::from_bytes(&bytes)),
        }
    }
}

impl From<RelativePath> for Stored {
    fn from(RelativePath(path): RelativePath) -> Self {
        FullPath(path).into()
    }
}

impl TryFrom<Stored> for RelativePath {
    type Error = String;

    fn try_from(stored: Stored) -> Result<Self, String> {
        let FullPath(path) = stored.into();
        if !is_inside_worktree(&path) {
            let name = clipped(&path.to_string_lossy(), 120);
            return Err(format!("{name} is not in the worktree"));
        }
        Ok(Self(path))
    }
}

pub fn is_inside_worktree(path: &Path) -> bool {
    path.components().all(|part| match part {
        Component::Normal(name) => !name.eq_ignore_ascii_case(".git"),
        _ => false,
    })
}
