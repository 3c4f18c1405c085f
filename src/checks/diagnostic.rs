//! One error of a failed check.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::domain::text::clipped;

/// How many errors are shown for a check, and for a whole run.
pub const MAX_ERRORS: usize = 8;

/// Each of its texts is one line, and safe to print.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostic {
    /// The check's name.
    pub source: String,
    /// From the repository's top, if it is inside.
    pub file: Option<String>,
    pub line: Option<u32>,
    pub col: Option<u32>,
    pub code: Option<String>,
    pub message: String,
}

impl Diagnostic {
    /// One that is about no file.
    pub fn plain(source: &str, message: &str) -> Self {
        Self {
            source: clipped(source, 100),
            file: None,
            line: None,
            col: None,
            code: None,
            message: clipped(&message.trim().replace('\t', " "), 300),
        }
    }
}

/// `file:line:col: code message`, without the parts that it lacks.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            f.write_str(file)?;
            if let Some(line) = self.line {
                write!(f, ":{line}")?;
            }
            if let Some(col) = self.col {
                write!(f, ":{col}")?;
            }
            f.write_str(": ")?;
        }
        if let Some(code) = &self.code {
            write!(f, "{code} ")?;
        }
        f.write_str(&self.message)
    }
}
