//! The log of changes: one JSON entry to a line, oldest first.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::entry::{Entry, VERSION};
use super::project::Store;
use crate::store::document::{Header, Unusable};
use crate::sys::files;

fn file(store: &Store) -> PathBuf {
    store.folder.join("log.jsonl")
}

pub fn length(store: &Store) -> u64 {
    match file(store).metadata() {
        Ok(metadata) => metadata.len(),
        Err(_) => 0,
    }
}

/// Each line starts with its line break, so that one cut short by a full disk spoils no other.
fn encode(entries: &[Entry]) -> Result<Vec<u8>> {
    let mut lines = Vec::new();
    for entry in entries {
        lines.push(b'\n');
        serde_json::to_writer(&mut lines, entry)?;
    }
    Ok(lines)
}

pub fn append(store: &Store, entries: &[Entry]) -> Result<()> {
    if entries.is_empty() {
        return Ok(());
    }
    let path = file(store);
    let lines = encode(entries)?;
    files::open_private(&path, File::options().append(true).create(true))
        .and_then(|mut log| log.write_all(&lines))
        .with_context(|| format!("cannot write {}", path.display()))
}

pub fn replace(store: &Store, entries: &[Entry]) -> Result<()> {
    files::write_state(&file(store), &encode(entries)?)
}

/// The lines after the first `offset` bytes. A damaged line is passed over.
pub fn read_from(store: &Store, offset: u64) -> Result<Vec<Entry>> {
    let path = file(store);
    let mut log = match File::open(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        log => log.with_context(|| format!("cannot read {}", path.display()))?,
    };
    log.seek(SeekFrom::Start(offset))?;
    let mut entries = Vec::new();
    for line in BufReader::new(log).split(b'\n') {
        let line = line?;
        let version = match serde_json::from_slice::<Entry>(&line) {
            Ok(entry) => {
                let version = entry.version;
                entries.push(entry);
                version
            }
            Err(_) => serde_json::from_slice::<Header>(&line).map_or(0, |it| it.version),
        };
        if version > VERSION {
            return Err(Unusable::Newer(path).into());
        }
    }
    Ok(entries)
}
