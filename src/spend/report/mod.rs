//! What agents used and what gate stopped, worked out from the journal in one pass.
//!
//! A [`Report`] is the JSON as it is printed. `tables` puts it into words, which `terminal` and `page` lay out.

mod decisions;
pub mod page;
pub mod selection;
mod spending;
mod tables;
pub mod terminal;
mod timeline;
pub mod words;

use serde::Serialize;

use self::decisions::Decisions;
use self::selection::Selection;
use self::spending::Spending;
use self::timeline::Timeline;
use crate::config::prices::Prices;
use crate::domain::time::Time;
use crate::store::journal::{self, Entry, Kind};

const VERSION: u32 = 1;

/// Stands for a model, a project or a rule that an entry does not name.
const UNKNOWN: &str = "unknown";

#[derive(Default, Serialize)]
pub struct Report {
    version: u32,
    #[serde(flatten)]
    selection: Selection,
    entries: u64,
    /// In the whole journal, since there is no telling which selection they belong to.
    unreadable_lines: u64,
    first: Option<Time>,
    last: Option<Time>,
    #[serde(flatten)]
    spending: Spending,
    #[serde(flatten)]
    decisions: Decisions,
    #[serde(skip)]
    timeline: Timeline,
}

impl Report {
    pub fn of_journal(selection: Selection, prices: &Prices) -> Self {
        let mut report = Self {
            version: VERSION,
            selection,
            ..Self::default()
        };
        for entry in journal::entries() {
            match entry {
                Some(entry) if report.selection.includes(&entry) => report.add(&entry, prices),
                Some(_) => {}
                None => report.unreadable_lines += 1,
            }
        }
        report
    }

    fn add(&mut self, entry: &Entry, prices: &Prices) {
        self.entries += 1;
        self.first = Some(self.first.map_or(entry.time, |first| first.min(entry.time)));
        self.last = self.last.max(Some(entry.time));
        if entry.kind == Kind::Agent {
            self.spending.add(entry, prices);
        } else {
            self.decisions.add(entry);
            self.timeline.add(entry);
        }
    }
}
