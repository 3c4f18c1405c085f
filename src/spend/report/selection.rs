//! Which part of the history to look at.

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
        self.includes_time(entry.time) && self.includes_session(entry.session.as_deref())
    }

    pub fn includes_time(&self, time: Time) -> bool {
        self.since.is_none_or(|since| time >= since)
    }

    pub fn includes_session(&self, session: Option<&str>) -> bool {
        self.session.is_none() || self.session.as_deref() == session
    }

    /// The selected ones of `entries`, which come newest first. It does not read on far past the start.
    pub fn among_newest(
        &self,
        mut entries: impl Iterator<Item = Entry>,
    ) -> impl Iterator<Item = Entry> {
        let mut older = 0;
        std::iter::from_fn(move || {
            for entry in entries.by_ref() {
                if !self.includes_time(entry.time) {
                    older += 1;
                    if older >= OLDER_IN_A_ROW {
                        break;
                    }
                    continue;
                }
                older = 0;
                if self.includes(&entry) {
                    return Some(entry);
                }
            }
            None
        })
    }
}
