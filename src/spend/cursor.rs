//! What the meter remembers about one file of records: whose it is, and how far it has been counted.
//!
//! A cursor is written in place and with no lock, because a rename would cost a hook more than all its other work.
//! A checksum shows a damaged one, and the file is then read again from its start, which changes no total.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::tally::Length;
use crate::domain::time::Time;
use crate::domain::usage::fingerprint;
use crate::hosts::usage::{Conversation, Position};
use crate::store::housekeeping;
use crate::sys::files;

/// The end of a cursor's name, so that another format's is left alone.
const EXTENSION: &str = "v1";

#[derive(Default, Serialize, Deserialize)]
pub struct Cursor {
    pub file: PathBuf,
    pub host: String,
    /// What the hook that named the file said of it, or else what the file says.
    pub owner: Conversation,
    /// The version of the prices at which it was counted.
    pub prices: u64,
    /// The file's size and time when it was last read.
    pub seen: Option<(u64, Time)>,
    pub position: Position,
    /// The time of its newest request.
    pub newest: Time,
    /// The lengths of the session's tally and of the day's when it last added to them.
    pub in_session: Length,
    pub in_day: Length,
    pub unpriced_models: Vec<String>,
}

impl Cursor {
    pub fn load(file: &Path) -> Option<Self> {
        read(&path_for(file))
    }

    pub fn exists(file: &Path) -> bool {
        path_for(file).exists()
    }

    pub fn all() -> Vec<Self> {
        let mut cursors = Vec::new();
        for path in files::entries(&housekeeping::cursors_folder()) {
            if path.extension() == Some(EXTENSION.as_ref()) {
                cursors.extend(read(&path));
            }
        }
        cursors
    }

    /// Back at the start of its file.
    pub fn rewound(self) -> Self {
        Self {
            file: self.file,
            host: self.host,
            owner: self.owner,
            prices: self.prices,
            ..Self::default()
        }
    }

    pub fn save(&self) -> Result<()> {
        let json = serde_json::to_string(self)?;
        let line = format!("{} {json}\n", checksum(json.as_bytes()));
        let path = path_for(&self.file);
        files::open_private(&path, OpenOptions::new().write(true).create(true))
            .and_then(|mut file| file.write_all(line.as_bytes()))
            .with_context(|| format!("cannot write {}", path.display()))
    }
}

fn path_for(file: &Path) -> PathBuf {
    let name = fingerprint([file.as_os_str().as_encoded_bytes()]);
    housekeeping::cursors_folder().join(format!("{name:016x}.{EXTENSION}"))
}

/// Only the first line counts: the end of a longer cursor may follow it.
fn read(path: &Path) -> Option<Cursor> {
    let bytes = fs::read(path).ok()?;
    let line = &bytes[..memchr::memchr(b'\n', &bytes)?];
    let (sum, json) = str::from_utf8(line).ok()?.split_once(' ')?;
    if sum != checksum(json.as_bytes()) {
        return None;
    }
    serde_json::from_str(json).ok()
}

fn checksum(json: &[u8]) -> String {
    format!("{:016x}", fingerprint([json]))
}
