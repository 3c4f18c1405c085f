//! Reads the journal from its end: back through what it holds, and on through what is added, with no gap between.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;

use super::journal::{self, Entry};
use crate::sys::files;

const BLOCK: u64 = 64 << 10;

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
        let mut live = live.map(Backwards::from_end);
        // What follows the last line break is still being written, or was saved without one.
        let unfinished = live.as_mut().and_then(Backwards::next).unwrap_or_default();
        let last = Entry::parse(&unfinished);
        let left_for_later = if last.is_some() { 0 } else { unfinished.len() as u64 };
        let offset = live.as_ref().map_or(0, |live| live.size - left_for_later);
        let older = segments.clone().into_iter().rev().filter_map(|segment| files::open(&segment).ok());
        let lines = live.into_iter().chain(older.map(Backwards::from_end)).flatten();
        (Self { segments, offset }, last.into_iter().chain(lines.filter_map(|line| Entry::parse(&line))))
    }

    /// Moves to the end, and gives the entries on the way, oldest first.
    pub fn advance(&mut self) -> Vec<Entry> {
        let (live, segments) = live_and_segments();
        let mut entries = Vec::new();
        for segment in &segments {
            if Some(segment) > self.segments.last() {
                entries.extend(files::open(segment).into_iter().flat_map(|file| self.read_on(file)));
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
        let _ = file.seek(SeekFrom::Start(self.offset)).and_then(|_| file.read_to_end(&mut bytes));
        bytes.truncate(memchr::memrchr(b'\n', &bytes).map_or(0, |end| end + 1));
        self.offset += bytes.len() as u64;
        bytes.split(|&byte| byte == b'\n').filter_map(Entry::parse).collect()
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

/// The pieces between a file's line breaks, last first.
struct Backwards<R> {
    source: R,
    size: u64,
    unread: u64,
    /// What follows the unread bytes and has not been given yet. `None` after the first line.
    held: Option<Vec<u8>>,
}

impl<R> Backwards<R> {
    fn from_end((source, size): (R, u64)) -> Self {
        Self { source, size, unread: size, held: Some(Vec::new()) }
    }
}

impl<R: Read + Seek> Iterator for Backwards<R> {
    type Item = Vec<u8>;

    fn next(&mut self) -> Option<Vec<u8>> {
        loop {
            let held = self.held.as_mut()?;
            if let Some(at) = memchr::memrchr(b'\n', held) {
                let line = held[at + 1..].to_vec();
                held.truncate(at);
                return Some(line);
            }
            if self.unread == 0 {
                return self.held.take();
            }
            // Doubling keeps a file without line breaks from costing the square of its size.
            let mut block = vec![0; BLOCK.max(held.len() as u64).min(self.unread) as usize];
            self.unread -= block.len() as u64;
            self.source.seek(SeekFrom::Start(self.unread)).and_then(|_| self.source.read_exact(&mut block)).ok()?;
            block.append(held);
            *held = block;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reading_backwards_gives_the_same_lines_as_reading_forwards() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..40 {
            let line =
                |_| vec![random.alphabetic() as u8; [0, 1, 200, 30_000, BLOCK as usize, 200_000][random.usize(..6)]];
            let lines: Vec<Vec<u8>> = (0..6).map(line).collect();
            let text = lines.join(&b'\n');
            let backwards = Backwards::from_end((std::io::Cursor::new(&text), text.len() as u64));
            assert!(backwards.eq(lines.into_iter().rev()));
        }
    }
}
