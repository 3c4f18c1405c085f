//! What a checkpoint had to leave out, for the person to hear of.

use std::fmt;
use std::path::PathBuf;

use crate::domain::text::clipped;

pub enum Gap {
    TooLarge(PathBuf),
    /// The oldest open call was given up on, to keep to this many.
    TooManyCalls(usize),
    /// A list of changed files whose earlier content was not saved.
    Overwritten(String),
    /// The record of the open calls, or of the files as they were before one, could not be read.
    Damaged,
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLarge(folder) => write!(
                f,
                "{} is too large for checkpoints, so `gate undo` covers only the files that a \
                 call names there.",
                clipped(&folder.to_string_lossy(), 200)
            ),
            Self::TooManyCalls(limit) => write!(
                f,
                "more than {limit} calls have not reported their end, so `gate undo` may miss the \
                 oldest. `gate doctor` checks the hooks."
            ),
            Self::Damaged => f.write_str(
                "this project's checkpoints were damaged, so `gate undo` may miss the calls that \
                 were running. Later calls are covered.",
            ),
            Self::Overwritten(files) => write!(
                f,
                "a call changed {files} that could not be saved, so `gate undo` cannot take that \
                 back."
            ),
        }
    }
}
