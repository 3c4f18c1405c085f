//! Turns byte offsets into line numbers.

pub struct Lines {
    breaks: Vec<usize>,
}

impl Lines {
    pub fn of(source: &str) -> Self {
        let bytes = source.as_bytes();
        let ends_line = |&at: &usize| !bytes[at..].starts_with(b"\r\n");
        Self {
            breaks: memchr::memchr2_iter(b'\n', b'\r', bytes)
                .filter(ends_line)
                .collect(),
        }
    }

    /// The line, counted from 1, that holds `offset`.
    pub fn at(&self, offset: u32) -> u32 {
        self.breaks.partition_point(|&at| at < offset as usize) as u32 + 1
    }
}
