//! What was at a path at one moment.

use std::fs::Metadata;
use std::io;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::blobs::{Blobs, Hash};
use crate::sys::entry;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    pub kind: Kind,
    /// The permission bits.
    pub mode: u32,
    pub size: u64,
    pub content: Content,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    File,
    /// Its content is its target.
    Link,
    Folder,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    Saved(Hash),
    /// Too large or unreadable. Its time of modification, in nanoseconds, tells it from another.
    Unsaved(u64),
    /// A folder has none.
    None,
}

impl Version {
    /// With no content saved yet. `None` for a pipe, a socket or a device.
    pub fn of(metadata: &Metadata) -> Option<Self> {
        #[cfg(unix)]
        let mode = std::os::unix::fs::MetadataExt::mode(metadata) & 0o777;
        #[cfg(not(unix))]
        let mode = 0o644;
        let unsaved = Content::Unsaved(modified_nanos(metadata));
        let (kind, mode, size, content) = if metadata.is_file() {
            (Kind::File, mode, metadata.len(), unsaved)
        } else if metadata.is_symlink() {
            (Kind::Link, 0, metadata.len(), unsaved)
        } else if metadata.is_dir() {
            (Kind::Folder, mode, 0, Content::None)
        } else {
            return None;
        };
        Some(Self {
            kind,
            mode,
            size,
            content,
        })
    }

    /// What is at `path` now, with no link followed and no content saved.
    pub fn at(path: &Path) -> Option<Self> {
        Self::of(&path.symlink_metadata().ok()?)
    }

    /// The file or link at `path` below `root`. There is none behind a link.
    pub fn of_file_in(root: &Path, path: &Path) -> Option<Self> {
        let metadata = entry::look(root, path)?;
        if metadata.is_dir() {
            return None;
        }
        Self::of(&metadata)
    }

    /// What is at `path` now. Its content is saved if it can be read and has at most `max_bytes`.
    pub fn capture(path: &Path, blobs: &Blobs, max_bytes: u64) -> Option<Self> {
        let found = Self::at(path)?;
        if found.size > max_bytes {
            return Some(found);
        }
        Some(found.save(path, blobs).unwrap_or(found))
    }

    pub fn save(self, path: &Path, blobs: &Blobs) -> io::Result<Self> {
        let (hash, size) = match self.kind {
            Kind::Folder => return Ok(self),
            Kind::File => blobs.save_file(path, self.size)?,
            Kind::Link => {
                let target = link_target(path)?;
                (blobs.save_bytes(&target)?, target.len() as u64)
            }
        };
        Ok(Self {
            size,
            content: Content::Saved(hash),
            ..self
        })
    }

    pub fn hash(&self) -> Option<Hash> {
        match self.content {
            Content::Saved(hash) => Some(hash),
            _ => None,
        }
    }

    pub fn is_folder(&self) -> bool {
        self.kind == Kind::Folder
    }

    pub fn is_unsaved(&self) -> bool {
        matches!(self.content, Content::Unsaved(_))
    }

    /// Whether `path` holds exactly this version. `None` stands for nothing being there.
    pub fn is_at(expected: Option<Self>, path: &Path) -> bool {
        let found = Self::at(path);
        let (Some(expected), Some(mut found)) = (expected, found) else {
            return expected == found;
        };
        if expected.hash().is_some() && expected.size == found.size {
            let hash = match found.kind {
                Kind::Link => link_target(path).map(|target| Hash::of(&target)),
                _ => Hash::of_file(path),
            };
            if let Ok(hash) = hash {
                found.content = Content::Saved(hash);
            }
        }
        expected == found
    }
}

fn link_target(path: &Path) -> io::Result<Vec<u8>> {
    Ok(path.read_link()?.into_os_string().into_encoded_bytes())
}

fn modified_nanos(metadata: &Metadata) -> u64 {
    let modified = metadata.modified().unwrap_or(UNIX_EPOCH);
    let since_epoch = modified.duration_since(UNIX_EPOCH).unwrap_or_default();
    since_epoch.as_nanos() as u64
}

/// When a file last changed in any way. Unlike its time of modification, no program can set it.
pub fn changed_at(metadata: &Metadata) -> SystemTime {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let seconds = metadata.ctime().max(0) as u64;
        UNIX_EPOCH + std::time::Duration::new(seconds, metadata.ctime_nsec() as u32)
    }
    #[cfg(not(unix))]
    metadata.modified().unwrap_or(UNIX_EPOCH)
}
