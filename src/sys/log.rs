//! A job's output on disk. However much is printed, the file keeps its start and its end and stays under a limit.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::files;

const MAX_SIZE: u64 = 32 << 20;
const KEPT_START: u64 = 8 << 20;
const KEPT_END: u64 = 2 << 20;

#[derive(Debug)]
pub struct Log {
    file: File,
    size: u64,
}

impl Log {
    pub fn create(path: &Path) -> io::Result<Self> {
        let file = files::open_private(
            path,
            OpenOptions::new()
                .read(true)
                .write(true)
                .create(true)
                .truncate(true),
        )?;
        Ok(Self { file, size: 0 })
    }

    pub fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.size > MAX_SIZE {
            self.drop_the_middle()?;
        }
        self.size += bytes.len() as u64;
        self.file.write_all(bytes)
    }

    fn drop_the_middle(&mut self) -> io::Result<()> {
        let mut end = b"\n[gate left out some output here]\n".to_vec();
        self.file.seek(SeekFrom::Start(self.size - KEPT_END))?;
        self.file.read_to_end(&mut end)?;
        self.file.set_len(KEPT_START)?;
        self.file.seek(SeekFrom::End(0))?;
        self.size = KEPT_START + end.len() as u64;
        self.file.write_all(&end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_keeps_its_first_and_last_words() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("flood.log");
        let mut log = Log::create(&path).unwrap();
        for part in [&b"first"[..], &vec![b'x'; MAX_SIZE as usize], b"last"] {
            log.append(part).unwrap();
        }
        let kept = std::fs::read(path).unwrap();
        assert!(
            kept.starts_with(b"firstx")
                && kept.ends_with(b"xlast")
                && (kept.len() as u64) < MAX_SIZE / 2
        );
    }
}
