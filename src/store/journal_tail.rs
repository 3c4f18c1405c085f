//! Reads the journal from its end: back through what it holds, and on through what is added, with no gap between.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;

use super::journal::{self, Entry};
use crate::sys::files;
use crate::sys::tail::Backwards;

/// A place between two lines of the journal, which stays valid when the live file is rotated.
pub struct Tail {
    /// The files that lie wholly before it.
    segments: Vec<PathBuf>,
    /// How far it is into the file after those.
    offset: u64,
}

impl Tail {
    /// The journal's end, and the entries before it, newest first. They are read only as far as they are taken.
    pub fn open() -> (Self, impl Iterator<Item = Entry>) {
        let (live, segments) = live_and_segments();
        let mut readers = Vec::new();
        let mut offset = 0;
        let mut last = None;
        if let Some(live) = live {
            let mut lines = Backwards::all(live);
            offset = lines.size;
            // What follows the last line break is still being written, or was saved without one.
            let unfinished = lines.next().unwrap_or_default();
            last = Entry::parse(&unfinished);
            if last.is_none() {
                offset -= unfinished.len() as u64;
            }
            readers.push(lines);
        }
        let older = segments.clone().into_iter().rev();
        let older = older.filter_map(|segment| files::open(&segment).ok().map(Backwards::all));
        let lines = readers.into_iter().chain(older).flatten();
        let entries = last
            .into_iter()
            .chain(lines.filter_map(|line| Entry::parse(&line)));
        (Self { segments, offset }, entries)
    }

    /// Moves to the end, and gives the entries on the way, oldest first.
    pub fn advance(&mut self) -> Vec<Entry> {
        let (live, segments) = live_and_segments();
        let mut entries = Vec::new();
        for segment in &segments {
            if Some(segment) > self.segments.last() {
                if let Ok(file) = files::open(segment) {
                    entries.extend(self.read_new_entries(file));
                }
                self.offset = 0;
            }
        }
        self.segments = segments;
        match live {
            Some(live) => entries.extend(self.read_new_entries(live)),
            None => self.offset = 0,
        }
        entries
    }

    fn read_new_entries(&mut self, (mut file, size): (File, u64)) -> Vec<Entry> {
        if size < self.offset {
            self.offset = 0;
        }
        let mut bytes = Vec::new();
        if let Ok(_position) = file.seek(SeekFrom::Start(self.offset)) {
            let _ = file.read_to_end(&mut bytes);
        }
        let Some(last_newline) = memchr::memrchr(b'\n', &bytes) else {
            return Vec::new();
        };
        bytes.truncate(last_newline + 1);
        self.offset += bytes.len() as u64;
        bytes
            .split(|&byte| byte == b'\n')
            .filter_map(Entry::parse)
            .collect()
    }
}

/// The live file with its size, and the files that were rotated before it.
fn live_and_segments() -> (Option<(File, u64)>, Vec<PathBuf>) {
    loop {
        let segments = journal::segments();
        let live = files::open(&journal::live_file()).ok();
        // A rotation between the two would lose or repeat a file.
        if journal::segments() == segments {
            return (live, segments);
        }
    }
}
