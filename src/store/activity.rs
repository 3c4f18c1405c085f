//! What is going on across the machine, for the terminal's tint and for `doctor`.

use std::path::PathBuf;

use super::mark::{Mark, file_name};
use crate::domain::time::Time;
use crate::sys::{files, places};

/// Something that lasts. Each running one has a mark of its own, so that one's end does not hide the others.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Busy {
    HeavyAgent,
    Workflow,
    Loop,
}

impl Busy {
    /// `owner` is a session's id, or for a loop its repository. Set the mark at the start and clear it at the end.
    pub fn mark(self, owner: &str, id: &str) -> Mark {
        let name = format!("{}-{}", file_name(owner), file_name(id));
        Mark(self.folder().join(name))
    }

    pub fn end_all(self, owner: &str) {
        let prefix = file_name(owner);
        for mark in self.marks() {
            let name = mark.file_name().unwrap_or_default().to_string_lossy();
            if name.starts_with(&prefix) {
                Mark(mark).clear();
            }
        }
    }

    /// When the newest of those still running began.
    pub fn newest(self) -> Option<Time> {
        self.marks().filter_map(|mark| files::modified(&mark)).max()
    }

    fn marks(self) -> impl Iterator<Item = PathBuf> {
        files::entries(&self.folder())
    }

    pub(super) fn folder(self) -> PathBuf {
        folder().join(match self {
            Self::HeavyAgent => "heavy",
            Self::Workflow => "workflows",
            Self::Loop => "loops",
        })
    }
}

/// Stands for a host's launch module where the other callers of `gate hook` go by their host's name.
pub const MODULE: &str = "module";

/// Set each time that `source` runs `gate hook`.
pub fn fired(source: &str) -> Mark {
    Mark(folder().join(source))
}

pub fn last_fired(source: &str) -> Option<Time> {
    fired(source).time()
}

pub fn denial() -> Mark {
    Mark(folder().join("denial"))
}

fn folder() -> PathBuf {
    places::state_dir().join("activity")
}
