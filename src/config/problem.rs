//! A mistake in a file that a user writes.

use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

use crate::domain::text::clipped;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Problem {
    pub file: PathBuf,
    pub line: Option<usize>,
    /// What is wrong and, for gate's two config files, what stays in force.
    pub message: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        write!(f, ": {}", clipped(&self.message, 600))
    }
}

impl std::error::Error for Problem {}

/// The number of the line that holds a byte, from 1.
pub fn line_at(text: &str, offset: usize) -> usize {
    let before = &text.as_bytes()[..offset.min(text.len())];
    memchr::memchr_iter(b'\n', before).count() + 1
}
