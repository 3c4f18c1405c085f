//! A folder of files named by the hash of their content, which only its owner can read.
//!
//! Nothing is synced to the disk. So a blob is checked before it is used, and saving the same
//! content again mends a damaged one.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::sys::files;

const BLOCK_BYTES: u64 = 4096;

/// A larger file is not read into memory.
const MAX_BUFFERED_BYTES: u64 = 1 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Hash(pub [u8; 32]);

impl Hash {
    pub fn of(content: &[u8]) -> Self {
        Self(blake3::hash(content).into())
    }

    pub fn of_file(path: &Path) -> io::Result<Self> {
        let (file, _) = files::open(path)?;
        let mut hasher = blake3::Hasher::new();
        hasher.update_reader(file)?;
        Ok(Self(hasher.finalize().into()))
    }
}

impl From<Hash> for String {
    fn from(hash: Hash) -> Self {
        blake3::Hash::from(hash.0).to_hex().as_str().to_owned()
    }
}

impl TryFrom<String> for Hash {
    type Error = blake3::HexError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Ok(Self(blake3::Hash::from_hex(text)?.into()))
    }
}

/// About how much of the disk a file of this length takes.
pub fn disk_size(length: u64) -> u64 {
    length.next_multiple_of(BLOCK_BYTES)
}

pub struct Blobs {
    folder: PathBuf,
    written: AtomicU64,
}

impl Blobs {
    pub fn at(folder: PathBuf) -> Self {
        Self {
            folder,
            written: AtomicU64::new(0),
        }
    }

    pub fn path(&self, hash: Hash) -> PathBuf {
        self.folder.join(String::from(hash))
    }

    /// The disk space that was used since the last call.
    pub fn take_written(&self) -> u64 {
        self.written.swap(0, Ordering::Relaxed)
    }

    pub fn save_bytes(&self, content: &[u8]) -> io::Result<Hash> {
        let hash = Hash::of(content);
        let path = self.path(hash);
        if !fs::read(&path).is_ok_and(|saved| saved == content) {
            create_private(&path)?.write_all(content)?;
            let length = content.len() as u64;
            self.written.fetch_add(disk_size(length), Ordering::Relaxed);
        }
        Ok(hash)
    }

    /// Gives the hash and the length of what was saved. `length` is what the file is thought to have.
    pub fn save_file(&self, path: &Path, length: u64) -> io::Result<(Hash, u64)> {
        if length <= MAX_BUFFERED_BYTES {
            let content = fs::read(path)?;
            return Ok((self.save_bytes(&content)?, content.len() as u64));
        }
        let expected = Hash::of_file(path)?;
        if self.length(expected) == length && self.verify(expected).is_ok() {
            return Ok((expected, length));
        }
        // The file may change meanwhile, so the copy is named for what it turns out to hold.
        let path_hash = String::from(Hash::of(path.as_os_str().as_encoded_bytes()));
        let copy = tempfile::TempPath::try_from_path(self.folder.join(path_hash + ".tmp"))?;
        let length = io::copy(&mut File::open(path)?, &mut create_private(&copy)?)?;
        let hash = Hash::of_file(&copy)?;
        copy.persist(self.path(hash))?;
        self.written.fetch_add(disk_size(length), Ordering::Relaxed);
        Ok((hash, length))
    }

    pub fn read(&self, hash: Hash) -> Result<Vec<u8>> {
        let content = fs::read(self.path(hash)).context("its saved content is gone")?;
        ensure!(Hash::of(&content) == hash, "its saved content is damaged");
        Ok(content)
    }

    pub fn verify(&self, hash: Hash) -> Result<()> {
        let found = Hash::of_file(&self.path(hash)).context("its saved content is gone")?;
        ensure!(found == hash, "its saved content is damaged");
        Ok(())
    }

    pub fn length(&self, hash: Hash) -> u64 {
        match self.path(hash).metadata() {
            Ok(metadata) => metadata.len(),
            Err(_) => 0,
        }
    }

    /// Deletes every other file. Call it under the store's lock.
    pub fn retain(&self, used: &HashSet<Hash>) {
        for path in files::entries(&self.folder) {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if !Hash::try_from(name.into_owned()).is_ok_and(|hash| used.contains(&hash)) {
                let _ = fs::remove_file(path);
            }
        }
    }
}

fn create_private(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    files::open_private(path, options.write(true).create(true).truncate(true))
}
