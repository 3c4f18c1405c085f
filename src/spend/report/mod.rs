//! What agents used and what gate stopped, from the hosts' own records and from the journal.
//!
//! A [`Report`] is the JSON as it is printed. `summary` and `tables` put it into words, which `terminal` and `page` lay out.

mod chart;
mod decisions;
mod history;
pub mod page;
mod records;
pub mod selection;
mod spending;
mod summary;
mod tables;
pub mod terminal;
mod timeline;
pub mod words;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use self::decisions::Decisions;
use self::history::{History, Source};
use self::selection::Selection;
use self::spending::Spending;
use self::timeline::{LocalClock, Timeline};
use super::prices::{self, PriceList};
use crate::config::prices::Prices;
use crate::domain::time::Time;
use crate::domain::usage::UNKNOWN;
use crate::store::journal::{self, Entry, Kind};

const VERSION: u32 = 1;

#[derive(Default, Serialize)]
pub struct Report {
    version: u32,
    #[serde(flatten)]
    selection: Selection,
    project: Option<String>,
    entries: u64,
    /// In the whole journal, since there is no telling which selection they belong to.
    unreadable_lines: u64,
    /// Lines and whole files of the hosts' records.
    unreadable_records: u64,
    first: Option<Time>,
    last: Option<Time>,
    prices_date: &'static str,
    #[serde(flatten)]
    spending: Spending,
    #[serde(flatten)]
    decisions: Decisions,
    #[serde(skip)]
    costs: Timeline,
    #[serde(skip)]
    launches: Timeline,
    #[serde(skip)]
    clock: LocalClock,
}

impl Report {
    /// `folder` selects the project that holds it, or the projects inside it.
    pub fn new(selection: Selection, folder: Option<PathBuf>, prices: &Prices) -> Self {
        let mut history = History::read(selection.since.unwrap_or_default());
        let mut report = Self {
            version: VERSION,
            selection,
            project: folder.as_deref().map(history::project_of),
            unreadable_records: history.unreadable,
            prices_date: prices::date(),
            ..Self::default()
        };
        for entry in journal::entries() {
            let Some(entry) = entry else {
                report.unreadable_lines += 1;
                continue;
            };
            if entry.kind == Kind::Agent {
                history.add_finished_agent(&entry);
            }
            if report.selection.includes(&entry) && report.includes_project(&entry.project) {
                report.add_entry(&entry);
            }
        }
        let mut prices = PriceList::new(prices);
        for source in &history.sources {
            let session = source.conversation.session.as_deref();
            if report.selection.includes_session(session)
                && report.includes_project(&source.project)
            {
                report.add_source(source, &mut prices);
            }
        }
        report
    }

    fn includes_project(&self, project: &Option<String>) -> bool {
        match (&self.project, project) {
            (None, _) => true,
            (Some(wanted), Some(project)) => Path::new(project).starts_with(wanted),
            (Some(_), None) => false,
        }
    }

    fn add_entry(&mut self, entry: &Entry) {
        self.entries += 1;
        self.cover(entry.time);
        if entry.kind == Kind::Agent {
            return;
        }
        self.decisions.add(entry);
        let moment = self.clock.seconds(entry.time);
        if decisions::is_refusal(entry) {
            self.launches.mark(decisions::rule_of(entry), moment);
        } else if entry.kind == Kind::Launch {
            let model = entry.model.as_deref().unwrap_or(UNKNOWN);
            self.launches.add(model, moment, 1.0);
        }
    }

    /// Adds a conversation up by day and model first, so that each request touches one sum and not every group.
    fn add_source(&mut self, source: &Source, prices: &mut PriceList<'_>) {
        let mut parts = BTreeMap::<_, spending::Part>::new();
        for request in &source.requests {
            if !self.selection.includes_time(request.time) {
                continue;
            }
            self.cover(request.time);
            let cost = prices.cost(request);
            let moment = self.clock.seconds(request.time);
            if let Some(dollars) = cost.dollars {
                self.costs.add(&request.model, moment, dollars);
            }
            let part = parts.entry((timeline::date_of(moment), &request.model));
            let part = part.or_default();
            part.usage += request.usage;
            part.cost += cost;
        }
        for ((date, model), part) in parts {
            self.spending.add(source, &date.to_string(), model, part);
        }
    }

    fn cover(&mut self, time: Time) {
        if self.first.is_none_or(|first| time < first) {
            self.first = Some(time);
        }
        self.last = self.last.max(Some(time));
    }
}
