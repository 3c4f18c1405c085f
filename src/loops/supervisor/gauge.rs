//! Measures one worker while it runs: by its host's own records where there are any, and else by its output.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::config::agents::Allowance;
use crate::config::prices::Prices;
use crate::domain::text::dollars;
use crate::domain::time::Time;
use crate::domain::usage::Request;
use crate::hosts::Host;
use crate::hosts::usage::Conversation;
use crate::hosts::worker::Report;
use crate::loops::Spent;
use crate::rules::budget::Cap;
use crate::rules::spend;
use crate::spend::meter::{Meter, Transcript};
use crate::spend::prices::{Cost, PriceList};
use crate::store::grants;
use crate::sys::clock;

const INTERVAL: Duration = Duration::from_millis(250);

pub struct Gauge<'a> {
    prices: &'a Prices,
    limits: Allowance,
    /// From `--model`, for usage that names none.
    model: Option<String>,
    started: Time,
    last_look: Instant,
    transcript: Option<(Host, PathBuf)>,
    /// The tokens at the time when the worker first said that it was done.
    tokens_at_ending: Option<u64>,
}

/// Which limit a run has reached, in words.
pub fn reached_limit(limits: &Allowance, spent: Spent) -> Option<String> {
    if Cap::AtMost(spent.tokens) >= limits.tokens {
        let limit = limits.tokens;
        return Some(format!(
            "its token limit of {limit} is reached, at {}",
            spent.tokens
        ));
    }
    let limit = limits.cost?.amount();
    if spent.cost? >= limit {
        return Some(format!("its cost limit of ${limit} is reached, at {spent}"));
    }
    None
}

/// Why no worker may start today. Its own hooks would stop it at once.
pub fn reached_daily_cap(cap: f64, prices: &Prices) -> Option<String> {
    let mut meter = Meter::new(prices);
    // What cannot be read leaves the total as the hooks made it.
    let _ = meter.sweep(true);
    let spent = meter.day_total().ok()?.strict_dollars();
    let grants = grants::load().unwrap_or_default();
    let cap = cap + spend::granted(&grants, "", clock::midnight(), clock::now());
    if spent < cap {
        return None;
    }
    Some(format!(
        "today's sessions have cost {}, and `daily_cost` is {}; `gate grant budget --cost 10` raises it",
        dollars(spent),
        dollars(cap)
    ))
}

impl<'a> Gauge<'a> {
    pub fn new(prices: &'a Prices, limits: Allowance, model: Option<String>) -> Self {
        Self {
            prices,
            limits,
            model,
            // A file's time can lag behind the clock.
            started: clock::now() - Duration::from_secs(2),
            last_look: Instant::now(),
            transcript: None,
            tokens_at_ending: None,
        }
    }

    /// Whether the worker must be ended now. `earlier` is what the run had spent before it.
    pub fn is_over(&mut self, report: &Report, mut earlier: Spent) -> bool {
        let has_limit = self.limits.cost.is_some() || self.limits.tokens != Cap::Unlimited;
        if !has_limit || self.last_look.elapsed() < INTERVAL {
            return false;
        }
        self.last_look = Instant::now();
        let spent = self.spent(report);
        // Ending a worker that is done and only has to exit would throw its work away and save nothing.
        if report.ending.is_some()
            && *self.tokens_at_ending.get_or_insert(spent.tokens) >= spent.tokens
        {
            return false;
        }
        earlier.add(spent);
        reached_limit(&self.limits, earlier).is_some()
    }

    /// A client's own figure for the cost stands, unless the records show more tokens than it covers.
    pub fn spent(&mut self, report: &Report) -> Spent {
        let tokens = report.tokens();
        match (self.recorded(report), report.cost) {
            (Some(recorded), reported) if recorded.tokens > tokens => Spent {
                cost: if reported > recorded.cost {
                    reported
                } else {
                    recorded.cost
                },
                ..recorded
            },
            (Some(recorded), None) if recorded.tokens == tokens && tokens > 0 => recorded,
            (_, reported) => Spent {
                tokens,
                cost: reported.or_else(|| self.price_of(report)),
            },
        }
    }

    fn recorded(&mut self, report: &Report) -> Option<Spent> {
        let session = report.session.as_deref()?;
        if self.transcript.is_none() {
            self.transcript = find_transcript(session, self.started);
        }
        let (host, path) = self.transcript.as_ref()?;
        let transcript = Transcript {
            host: *host,
            path,
            owner: Conversation::of_session(session),
        };
        let mut meter = Meter::new(self.prices);
        meter.read(&transcript).ok()?;
        let total = meter.session_total(session).ok()?;
        // The highest rate is right for a limit, and would mislead in a summary.
        let cost = match self.limits.cost {
            Some(_) => Some(total.strict_dollars()),
            None if total.nanodollars > 0 => Some(total.dollars()),
            None => None,
        };
        Some(Spent {
            tokens: total.tokens,
            cost,
        })
    }

    fn price_of(&self, report: &Report) -> Option<f64> {
        let mut prices = PriceList::new(self.prices);
        let mut cost = Cost::default();
        for (model, usage) in &report.usage {
            let mut request = Request {
                time: self.started,
                model: model.clone(),
                usage: *usage,
                ..Request::default()
            };
            if model.is_empty() {
                request.model = self.model.clone().unwrap_or_default();
            }
            if self.limits.cost.is_some() {
                *cost.dollars.get_or_insert(0.0) += prices.strict_dollars(&request);
            } else {
                cost += prices.cost(&request);
            }
        }
        cost.dollars
    }
}

fn find_transcript(session: &str, started: Time) -> Option<(Host, PathBuf)> {
    for &host in Host::ALL {
        if let Some(path) = host
            .usage
            .transcript(&host.records_folder(), session, started)
        {
            return Some((host, path));
        }
    }
    None
}
