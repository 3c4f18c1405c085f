//! Reads the journal from its end: back through what it holds, and on through what is added, with no gap between.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;

use super::journal::{self, Entry};
use crate::sys::files;
use crate::sys::tail::Backwards;

/// A place between two lines of the journal, which stays valid when the live file is set aside.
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
        let mut live = live.map(Backwards::all);
        // What follows the last line break is still being written, or was saved without one.
        let unfinished = live.as_mut().and_then(Backwards::next).unwrap_or_default();
        let last = Entry::parse(&unfinished);
        let left_for_later = if last.is_some() {
            0
        } else {
            unfinished.len() as u64
        };
        let offset = live.as_ref().map_or(0, |live| live.size - left_for_later);
        let older = segments
            .clone()
            .into_iter()
            .rev()
            .filter_map(|segment| files::open(&segment).ok());
        let lines = live.into_iter().chain(older.map(Backwards::all)).flatten();
        (
            Self { segments, offset },
            last.into_iter()
                .chain(lines.filter_map(|line| Entry::parse(&line))),
        )
    }

    /// Moves to the end, and gives the entries on the way, oldest first.
    pub fn advance(&mut self) -> Vec<Entry> {
        let (live, segments) = live_and_segments();
        let mut entries = Vec::new();
        for segment in &segments {
            if Some(segment) > self.segments.last() {
                entries.extend(
                    files::open(segment)
                        .into_iter()
                        .flat_map(|file| self.read_on(file)),
                );
                self.offset = 0;
            }
        }
        self.segments = segments;
        match live {
            Some(live) => entries.extend(self.read_on(live)),
            None => self.offset = 0,
        }
        entries
    }

    fn read_on(&mut self, (mut file, size): (File, u64)) -> Vec<Entry> {
        if size < self.offset {
            self.offset = 0;
        }
        let mut bytes = Vec::new();
        let _ = file
            .seek(SeekFrom::Start(self.offset))
            .and_then(|_| file.read_to_end(&mut bytes));
        bytes.truncate(memchr::memrchr(b'\n', &bytes).map_or(0, |end| end + 1));
        self.offset += bytes.len() as u64;
        bytes
            .split(|&byte| byte == b'\n')
            .filter_map(Entry::parse)
            .collect()
    }
}

/// The live file with its size, and the files that were set aside before it.
fn live_and_segments() -> (Option<(File, u64)>, Vec<PathBuf>) {
    loop {
        let (segments, live) = (journal::segments(), files::open(&journal::live_file()).ok());
        if journal::segments() == segments {
            return (live, segments);
        }
    }
}
