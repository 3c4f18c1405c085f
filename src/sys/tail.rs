//! Reads a file's lines from its end, in flat memory and at a cost that does not depend on its size.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use memchr::{memmem, memrchr};

use super::files;

const CHUNK: u64 = 32 << 10;

/// How far back it goes.
const REACH: u64 = 128 << 20;

/// The first thing that `look` makes of a line that holds one of the `needles`, trying the newest first.
pub fn find_last<T>(
    path: &Path,
    needles: &[&str],
    mut look: impl FnMut(&[u8]) -> Option<T>,
) -> Option<T> {
    Backwards::holding(files::open(path).ok()?, needles).find_map(|line| look(&line))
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
        let overlap = self
            .needles
            .iter()
            .map(|needle| needle.len() as u64)
            .max()
            .unwrap_or(0);
        let mut wanted = false;
        loop {
            let newline = memrchr(b'\n', &self.chunk);
            let from = newline.map_or(0, |at| at + 1);
            let holds =
                |needle: &&str| memmem::find(&self.chunk[from..], needle.as_bytes()).is_some();
            wanted = wanted || self.needles.iter().any(holds);
            if newline.is_some() || self.start == 0 {
                return Some((from, wanted));
            }
            let end = Some(self.start).filter(|start| self.size - start < REACH)?;
            self.start = end.saturating_sub(CHUNK);
            read(
                &mut self.file,
                self.start..line_end.min(end + overlap),
                &mut self.chunk,
            )?;
        }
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
    file.seek(SeekFrom::Start(range.start))
        .and_then(|_| file.read_exact(into))
        .ok()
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
