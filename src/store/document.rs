//! A JSON file of gate's own: it carries a version, is replaced atomically, and is never overwritten by an older gate.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::domain::limits::MAX_PAYLOAD;
use crate::sys::files;
use crate::sys::lock::Lock;

/// A struct that is stored with a `version` field beside its own.
pub trait Document: Serialize + DeserializeOwned {
    const VERSION: u32;
}

/// What every version of a stored JSON value has.
#[derive(Deserialize)]
pub struct Header {
    pub version: u32,
}

#[derive(Debug)]
pub enum Unusable {
    /// Truncated, empty or unreadable, for this reason.
    Damaged(PathBuf, String),
    Newer(PathBuf),
}

/// `None` if there is no such file.
pub fn load<T: Document>(path: &Path) -> Result<Option<T>, Unusable> {
    let Some(text) = read(path, T::VERSION)? else {
        return Ok(None);
    };
    match serde_json::from_str(&text) {
        Ok(document) => Ok(Some(document)),
        Err(error) => Err(Unusable::damaged(path, &error)),
    }
}

/// For reading what can be done without: an unusable file counts as an empty one.
pub fn load_or_default<T: Document + Default>(path: &Path) -> T {
    load(path).ok().flatten().unwrap_or_default()
}

/// For reading what is about to be replaced: a damaged file counts as none, and only a newer one is an error.
pub fn load_to_replace<T: Document>(path: &Path) -> Result<Option<T>, Unusable> {
    ignore_damage(load(path))
}

pub fn save<T: Document>(path: &Path, document: &T) -> Result<()> {
    ignore_damage(read(path, T::VERSION))?;
    files::write_state(path, &encode(document)?)
}

/// Changes, under its lock, a document that can be done without: a damaged one starts afresh.
pub fn update<T: Document + Default, R>(
    path: &Path,
    change: impl FnOnce(&mut T) -> R,
) -> Result<R> {
    let _lock = Lock::guarding(path)?;
    let mut document = load_to_replace(path)?.unwrap_or_default();
    let before = encode(&document)?;
    let result = change(&mut document);
    let after = encode(&document)?;
    if after != before {
        files::write_state(path, &after)?;
    }
    Ok(result)
}

/// The file's text, if its version is no later than `known`.
fn read(path: &Path, known: u32) -> Result<Option<String>, Unusable> {
    let text = match files::read_text(path, MAX_PAYLOAD) {
        Ok(Some(text)) => text,
        Ok(None) => return Ok(None),
        Err(error) => return Err(Unusable::damaged(path, &error.root_cause())),
    };
    match serde_json::from_str::<Header>(&text) {
        Err(error) => Err(Unusable::damaged(path, &error)),
        Ok(header) if header.version > known => Err(Unusable::Newer(path.to_owned())),
        Ok(_) => Ok(Some(text)),
    }
}

fn ignore_damage<T>(found: Result<Option<T>, Unusable>) -> Result<Option<T>, Unusable> {
    match found {
        Err(Unusable::Damaged(..)) => Ok(None),
        other => other,
    }
}

fn encode<T: Document>(body: &T) -> serde_json::Result<Vec<u8>> {
    #[derive(Serialize)]
    struct Versioned<'a, T> {
        version: u32,
        #[serde(flatten)]
        body: &'a T,
    }

    serde_json::to_vec(&Versioned {
        version: T::VERSION,
        body,
    })
}

impl Unusable {
    fn damaged(path: &Path, cause: &dyn fmt::Display) -> Self {
        Self::Damaged(path.to_owned(), cause.to_string())
    }
}

impl fmt::Display for Unusable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Damaged(path, cause) => write!(f, "{} is damaged: {cause}", path.display()),
            Self::Newer(path) => write!(
                f,
                "{} was written by a newer gate; upgrade this one",
                path.display()
            ),
        }
    }
}

impl std::error::Error for Unusable {}
