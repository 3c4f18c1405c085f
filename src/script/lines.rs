//! Turns byte offsets into line numbers.

pub struct Lines {
    breaks: Vec<usize>,
}

impl Lines {
    pub fn of(source: &str) -> Self {
        Self { breaks: memchr::memchr_iter(b'\n', source.as_bytes()).collect() }
    }

    /// The line, counted from 1, that holds `offset`.
    pub fn at(&self, offset: u32) -> u32 {
        self.breaks.partition_point(|&at| at < offset as usize) as u32 + 1
    }
}
