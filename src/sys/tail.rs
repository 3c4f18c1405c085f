//! Reads a file's lines from its end, in flat memory and at a cost that does not depend on its size.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use memchr::{memmem, memrchr};

use super::files;

const CHUNK: u64 = 32 << 10;

/// How far back it goes.
const MAX_DISTANCE: u64 = 128 << 20;

/// The first result of `parse` on a line that holds one of the `needles`, trying the last line first.
pub fn find_last<T>(
    path: &Path,
    needles: &[&str],
    mut parse: impl FnMut(&[u8]) -> Option<T>,
) -> Option<T> {
    Backwards::holding(files::open(path).ok()?, needles).find_map(|line| parse(&line))
}

/// The pieces between a file's line breaks, last first.
pub struct Backwards<'a> {
    file: File,
    pub size: u64,
    needles: &'a [&'a str],
    /// Bytes of the file from `start`, up to `line_end` at most.
    chunk: Vec<u8>,
    start: u64,
    /// `None` after the file's first line.
    line_end: Option<u64>,
}

impl<'a> Backwards<'a> {
    pub fn all(opened: (File, u64)) -> Self {
        Self::holding(opened, &[""])
    }

    /// Only a line that holds one of the `needles` is read whole, so a huge one that does not costs no memory.
    fn holding((file, size): (File, u64), needles: &'a [&'a str]) -> Self {
        Self {
            file,
            size,
            needles,
            chunk: Vec::new(),
            start: size,
            line_end: Some(size),
        }
    }

    /// Moves back to where the line begins. Gives that place in the chunk, and whether the line is wanted.
    fn find_beginning(&mut self, line_end: u64) -> Option<(usize, bool)> {
        // Chunks overlap, so that a needle across the edge of two is found.
        let lengths = self.needles.iter().map(|needle| needle.len() as u64);
        let overlap = lengths.max().unwrap_or(0);
        let mut wanted = false;
        loop {
            let newline = memrchr(b'\n', &self.chunk);
            let from = match newline {
                Some(at) => at + 1,
                None => 0,
            };
            if !wanted {
                wanted = self.has_needle(&self.chunk[from..]);
            }
            if newline.is_some() || self.start == 0 {
                return Some((from, wanted));
            }
            let end = self.start;
            if self.size - end >= MAX_DISTANCE {
                return None;
            }
            self.start = end.saturating_sub(CHUNK);
            let range = self.start..line_end.min(end + overlap);
            read(&mut self.file, range, &mut self.chunk)?;
        }
    }

    fn has_needle(&self, bytes: &[u8]) -> bool {
        let mut needles = self.needles.iter();
        needles.any(|needle| memmem::find(bytes, needle.as_bytes()).is_some())
    }
}

impl Iterator for Backwards<'_> {
    type Item = Vec<u8>;

    fn next(&mut self) -> Option<Vec<u8>> {
        loop {
            let line_end = self.line_end.take()?;
            let (from, wanted) = self.find_beginning(line_end)?;
            let beginning = self.start + from as u64;
            let mut line = if wanted {
                self.chunk[from..].to_vec()
            } else {
                Vec::new()
            };
            if wanted && beginning + (line.len() as u64) < line_end {
                read(&mut self.file, beginning..line_end, &mut line)?;
            }
            self.chunk.truncate(from.saturating_sub(1));
            self.line_end = beginning.checked_sub(1);
            if wanted {
                return Some(line);
            }
        }
    }
}

fn read(file: &mut File, range: Range<u64>, into: &mut Vec<u8>) -> Option<()> {
    into.resize((range.end - range.start) as usize, 0);
    file.seek(SeekFrom::Start(range.start)).ok()?;
    file.read_exact(into).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_sees_the_same_lines_as_reading_forwards() {
        let mut random = fastrand::Rng::with_seed(7);
        let file = tempfile::NamedTempFile::new().unwrap();
        for _ in 0..40 {
            let mut line = || {
                let lengths = [
                    0,
                    3,
                    CHUNK as usize - random.usize(..12),
                    2 * CHUNK as usize,
                ];
                let needle = if random.bool() { "needle" } else { "need" };
                [
                    "x".repeat(lengths[random.usize(..4)]),
                    "y".repeat(lengths[random.usize(..4)]),
                ]
                .join(needle)
            };
            let text =
                [line(), line(), line(), line()].join("\n") + if random.bool() { "\n" } else { "" };
            std::fs::write(&file, &text).unwrap();
            let mut seen = Vec::new();
            find_last(file.path(), &["needle"], |line| -> Option<()> {
                seen.push(String::from_utf8(line.to_vec()).unwrap());
                None
            });
            assert!(
                seen == text
                    .lines()
                    .rev()
                    .filter(|line| line.contains("needle"))
                    .collect::<Vec<_>>()
            );
            assert!(
                Backwards::all(files::open(file.path()).unwrap())
                    .eq(text.rsplit('\n').map(str::as_bytes))
            );
        }
    }
}
