//! Which part of the journal to look at.

use serde::Serialize;

use crate::domain::time::Time;
use crate::store::journal::Entry;

/// Hooks race to append and clocks get set back, so one entry from before the start does not end a search. This many do.
const OLDER_IN_A_ROW: usize = 1000;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Selection {
    pub since: Option<Time>,
    pub session: Option<String>,
}

impl Selection {
    pub fn is_everything(&self) -> bool {
        self.since.is_none() && self.session.is_none()
    }

    pub fn includes(&self, entry: &Entry) -> bool {
        Some(entry.time) >= self.since && (self.session.is_none() || self.session == entry.session)
    }

    /// The selected ones of `entries`, which come newest first. It does not read on far past the start.
    pub fn among_newest(
        &self,
        entries: impl Iterator<Item = Entry>,
    ) -> impl Iterator<Item = Entry> {
        let mut older = 0;
        let recent = entries.take_while(move |entry| {
            older = if Some(entry.time) < self.since {
                older + 1
            } else {
                0
            };
            older < OLDER_IN_A_ROW
        });
        recent.filter(|entry| self.includes(entry))
    }
}
