//! Searches a file's lines from its end, in flat memory and at a cost that does not depend on its size.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use memchr::{memmem, memrchr};

use super::files;

const CHUNK: u64 = 32 << 10;

/// How far back the search goes.
const REACH: u64 = 128 << 20;

/// The first thing that `look` makes of a line, trying the newest first.
///
/// Only a line that holds one of the `needles` is read whole, so a huge one that does not costs no memory.
pub fn find_last<T>(path: &Path, needles: &[&str], mut look: impl FnMut(&[u8]) -> Option<T>) -> Option<T> {
    let (mut file, size) = files::open(path).ok()?;
    let overlap = needles.iter().map(|needle| needle.len() as u64).max().unwrap_or(0);
    let (mut end, mut line_end, mut wanted) = (size, size, false);
    let (mut chunk, mut line) = (Vec::new(), Vec::new());
    while end > 0 && size - end < REACH {
        let start = end.saturating_sub(CHUNK);
        read(&mut file, start..line_end.min(end + overlap), &mut chunk)?;
        let mut rest = chunk.as_slice();
        loop {
            let newline = memrchr(b'\n', rest);
            let from = newline.map_or(0, |at| at + 1);
            wanted = wanted || needles.iter().any(|needle| memmem::find(&rest[from..], needle.as_bytes()).is_some());
            if (newline.is_some() || start == 0) && std::mem::take(&mut wanted) {
                read(&mut file, start + from as u64..line_end, &mut line)?;
                if let Some(found) = look(&line) {
                    return Some(found);
                }
            }
            let Some(at) = newline else { break };
            (rest, line_end) = (&rest[..at], start + at as u64);
        }
        end = start;
    }
    None
}

fn read(file: &mut File, range: Range<u64>, into: &mut Vec<u8>) -> Option<()> {
    into.resize((range.end - range.start) as usize, 0);
    file.seek(SeekFrom::Start(range.start)).and_then(|_| file.read_exact(into)).ok()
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
                let lengths = [0, 3, CHUNK as usize - random.usize(..12), 2 * CHUNK as usize];
                let needle = if random.bool() { "needle" } else { "need" };
                ["x".repeat(lengths[random.usize(..4)]), "y".repeat(lengths[random.usize(..4)])].join(needle)
            };
            let text = [line(), line(), line(), line()].join("\n") + if random.bool() { "\n" } else { "" };
            std::fs::write(&file, &text).unwrap();
            let mut seen = Vec::new();
            find_last(file.path(), &["needle"], |line| -> Option<()> {
                seen.push(String::from_utf8(line.to_vec()).unwrap());
                None
            });
            assert!(seen == text.lines().rev().filter(|line| line.contains("needle")).collect::<Vec<_>>());
        }
    }
}
