//! The last known state of a project's files, which is also the scanner's stat cache.
//!
//! Every scan reads it whole, so it is stored in a plain binary form and not as JSON.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::entry::FileChange;
use super::log;
use super::project::Store;
use crate::domain::role;
use crate::sys::{files, paths};
use crate::undo::store::{Content, Hash, Kind, Version};

const HEADER: &[u8] = b"gate tree 1\n";

/// The stamp of a file that the next scan must read, or of a folder that it must list.
pub const NO_STAMP: u64 = 0;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Tree {
    /// Each scanned folder by its absolute path.
    pub folders: HashMap<PathBuf, Folder>,
    /// How much of the log it reflects.
    pub log_length: u64,
    pub index_stamp: u64,
    pub refs_stamp: u64,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Folder {
    /// While the folder keeps this stamp, no name has come or gone.
    pub stamp: u64,
    /// Sorted by name. A scan shares those of an unchanged folder with the tree before it.
    pub nodes: Arc<Vec<Node>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Node {
    pub name: OsString,
    pub stamp: u64,
    /// `None` for dependencies and build output, which are left out.
    pub version: Option<Version>,
}

pub fn position(nodes: &[Node], name: &OsStr) -> Result<usize, usize> {
    nodes.binary_search_by(|node| node.name.as_os_str().cmp(name))
}

impl Tree {
    pub fn file(store: &Store) -> PathBuf {
        store.folder.join("tree")
    }

    /// A damaged tree counts as none, and the next scan starts afresh.
    pub fn load(store: &Store) -> Self {
        let bytes = fs::read(Self::file(store)).unwrap_or_default();
        Self::decode(&bytes).unwrap_or_default()
    }

    pub fn save(&self, store: &Store) -> Result<()> {
        files::write_state(&Self::file(store), &self.encode())
    }

    pub fn get(&self, path: &Path) -> Option<Version> {
        let nodes = self.nodes_in(path.parent()?);
        nodes[position(nodes, path.file_name()?).ok()?].version
    }

    pub fn nodes_in(&self, folder: &Path) -> &[Node] {
        match self.folders.get(folder) {
            Some(folder) => &folder.nodes,
            None => &[],
        }
    }

    /// Each folder's `.gitignore`.
    pub fn ignore_files(&self) -> HashMap<PathBuf, Node> {
        let mut found = HashMap::new();
        for (path, folder) in &self.folders {
            if let Ok(at) = position(&folder.nodes, OsStr::new(".gitignore")) {
                found.insert(path.clone(), folder.nodes[at].clone());
            }
        }
        found
    }

    pub fn versions(&self) -> impl Iterator<Item = Version> {
        self.folders
            .values()
            .flat_map(|folder| folder.nodes.iter())
            .flat_map(|node| node.version)
    }

    /// Has the next scan read these files again. False if there are none.
    pub fn forget_stamps(&mut self, is_chosen: impl Fn(Version) -> bool) -> bool {
        let mut has_any = false;
        for folder in self.folders.values_mut() {
            for node in Arc::make_mut(&mut folder.nodes) {
                if node.version.is_some_and(&is_chosen) {
                    node.stamp = NO_STAMP;
                    has_any = true;
                }
            }
        }
        has_any
    }

    /// Applies what the log has gained since the last scan. Gives the changes that came before those
    /// entries and that nothing has recorded.
    pub fn catch_up(&mut self, store: &Store) -> Result<Vec<FileChange>> {
        let length = log::length(store);
        let mut missed = Vec::new();
        if length > self.log_length && !self.folders.is_empty() {
            for entry in log::read_from(store, self.log_length)? {
                for change in entry.files {
                    let known = self.get(&change.path.0);
                    self.set(&change.path.0, change.after);
                    if known.is_some() && known != change.before && known != change.after {
                        missed.push(FileChange::new(change.path.0, known, change.before));
                    }
                }
            }
        }
        self.log_length = length;
        Ok(missed)
    }

    fn set(&mut self, path: &Path, version: Option<Version>) {
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else {
            return;
        };
        let Some(folder) = self.folders.get_mut(parent) else {
            return;
        };
        folder.stamp = NO_STAMP;
        let nodes = Arc::make_mut(&mut folder.nodes);
        let node = Node {
            name: name.to_owned(),
            stamp: NO_STAMP,
            version,
        };
        match position(nodes, name) {
            Ok(at) if nodes[at].version.is_none() => {}
            Ok(at) if version.is_none() => drop(nodes.remove(at)),
            Ok(at) => nodes[at] = node,
            // Whether to leave it out is for a scan to decide.
            Err(_) if version.is_none() || role::looks_generated(Path::new(name)) => {}
            Err(at) => {
                nodes.insert(at, node);
                if version.is_some_and(|version| version.is_folder()) {
                    self.folders.insert(path.to_owned(), Folder::default());
                }
            }
        }
    }

    fn encode(&self) -> Vec<u8> {
        let mut out = HEADER.to_vec();
        let count = self.folders.len() as u64;
        for number in [self.log_length, self.index_stamp, self.refs_stamp, count] {
            out.extend(number.to_le_bytes());
        }
        for (path, Folder { stamp, nodes }) in &self.folders {
            put_name(&mut out, path.as_os_str());
            out.extend(stamp.to_le_bytes());
            out.extend((nodes.len() as u64).to_le_bytes());
            for node in nodes.iter() {
                put_name(&mut out, &node.name);
                out.extend(node.stamp.to_le_bytes());
                put_version(&mut out, node.version);
            }
        }
        out
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        let mut reader = Reader(bytes.strip_prefix(HEADER)?);
        let mut tree = Self {
            log_length: reader.number()?,
            index_stamp: reader.number()?,
            refs_stamp: reader.number()?,
            folders: HashMap::new(),
        };
        for _ in 0..reader.number()? {
            let path = reader.name()?;
            let stamp = reader.number()?;
            let count = reader.number()? as usize;
            let mut nodes = Vec::with_capacity(count.min(4096));
            for _ in 0..count {
                nodes.push(Node {
                    name: reader.name()?.into_os_string(),
                    stamp: reader.number()?,
                    version: reader.version()?,
                });
            }
            let nodes = Arc::new(nodes);
            tree.folders.insert(path, Folder { stamp, nodes });
        }
        Some(tree)
    }
}

fn put_name(out: &mut Vec<u8>, name: &OsStr) {
    out.extend(name.as_encoded_bytes());
    out.push(0);
}

fn put_version(out: &mut Vec<u8>, version: Option<Version>) {
    let Some(version) = version else {
        out.push(b'-');
        return;
    };
    out.push(match version.kind {
        Kind::File => b'f',
        Kind::Link => b'l',
        Kind::Folder => b'd',
    });
    out.extend(version.mode.to_le_bytes());
    out.extend(version.size.to_le_bytes());
    match version.content {
        Content::Saved(hash) => {
            out.push(b's');
            out.extend(hash.0);
        }
        Content::Unsaved(modified) => {
            out.push(b'u');
            out.extend(modified.to_le_bytes());
        }
        Content::None => out.push(b'-'),
    }
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (first, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*first)
    }

    fn number(&mut self) -> Option<u64> {
        Some(u64::from_le_bytes(self.take()?))
    }

    fn name(&mut self) -> Option<PathBuf> {
        let end = memchr::memchr(0, self.0)?;
        let name = paths::from_bytes(&self.0[..end]);
        self.0 = &self.0[end + 1..];
        Some(name)
    }

    fn version(&mut self) -> Option<Option<Version>> {
        let kind = match self.take()? {
            [b'-'] => return Some(None),
            [b'f'] => Kind::File,
            [b'l'] => Kind::Link,
            [b'd'] => Kind::Folder,
            _ => return None,
        };
        let mode = u32::from_le_bytes(self.take()?);
        let size = self.number()?;
        let content = match self.take()? {
            [b's'] => Content::Saved(Hash(self.take()?)),
            [b'u'] => Content::Unsaved(self.number()?),
            [b'-'] => Content::None,
            _ => return None,
        };
        Some(Some(Version {
            kind,
            mode,
            size,
            content,
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tree_reads_back_whole_or_not_at_all() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut tree = Tree::default();
        for folder in 0..5 {
            let mut nodes = Vec::new();
            for number in 0..random.usize(..8) {
                let contents = [
                    Content::Saved(Hash([random.u8(..); 32])),
                    Content::Unsaved(random.u64(..)),
                    Content::None,
                ];
                let version = Version {
                    kind: random
                        .choice([Kind::File, Kind::Link, Kind::Folder])
                        .unwrap(),
                    mode: random.u32(..0o777),
                    size: random.u64(..),
                    content: random.choice(contents).unwrap(),
                };
                nodes.push(Node {
                    name: format!("é {number}").into(),
                    stamp: random.u64(..),
                    version: random.choice([Some(version), None]).unwrap(),
                });
            }
            let listed = Folder {
                stamp: random.u64(..),
                nodes: Arc::new(nodes),
            };
            tree.folders.insert(format!("/p/{folder}").into(), listed);
        }
        let bytes = tree.encode();
        for length in 0..bytes.len() {
            assert_eq!(Tree::decode(&bytes[..length]), None);
        }
        assert_eq!(Tree::decode(&bytes), Some(tree));
    }
}
