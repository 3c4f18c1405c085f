//! What a request costs, by the user's `[prices]` and the table that `.ci/prices` makes.
//!
//! The table is searched as text, so a hook parses only the rows of the models that it meets.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use memchr::memmem;

use crate::config::prices::Prices;
use crate::domain::time::Time;
use crate::domain::usage::{Request, fingerprint};

const TABLE: &str = include_str!("prices.tsv");

/// Dollars per million tokens of input, output, cache reads, cache writes and 1-hour cache writes.
type Rates = [Option<f64>; 5];

const INPUT: usize = 0;
const CACHE_READ: usize = 2;
const CACHE_WRITE: usize = 3;
const CACHE_WRITE_1H: usize = 4;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Cost {
    /// `None` if no rate applied.
    pub dollars: Option<f64>,
    pub unpriced_tokens: u64,
}

/// Prices requests, and remembers each model's rates.
pub struct PriceList<'a> {
    user: &'a Prices,
    models: BTreeMap<String, ModelPrices>,
    highest: BTreeMap<String, Rates>,
}

struct ModelPrices {
    user: Rates,
    /// Oldest first.
    built_in: Vec<Row>,
}

/// One model's prices from one day on.
struct Row {
    names: &'static str,
    maker: &'static str,
    from: Time,
    usual: Rates,
    /// The size of prompt above which other rates apply, and those rates.
    long_context: Option<(u64, Rates)>,
}

/// The day on which the built-in prices were taken.
pub fn date() -> &'static str {
    &TABLE[2..12]
}

/// Changes whenever a request could cost something else.
pub fn version(user: &Prices) -> u64 {
    let heading = TABLE.lines().next().unwrap_or_default();
    let own = serde_json::to_vec(user).unwrap_or_default();
    fingerprint([heading.as_bytes(), &own])
}

impl<'a> PriceList<'a> {
    pub fn new(user: &'a Prices) -> Self {
        Self {
            user,
            models: BTreeMap::new(),
            highest: BTreeMap::new(),
        }
    }

    /// Tokens that have no rate are left out, and counted.
    pub fn cost(&mut self, request: &Request) -> Cost {
        cost_at(self.rates(request), request)
    }

    /// For a cap, which must never be too lenient: tokens with no rate cost the most that their maker asks.
    pub fn strict_dollars(&mut self, request: &Request) -> f64 {
        let rates = self.rates(request);
        let mut cost = cost_at(rates, request);
        if cost.unpriced_tokens > 0 {
            let highest = self.highest.entry(request.model.clone());
            let highest = highest.or_insert_with(|| highest_rates(&request.model));
            cost = cost_at(or_else(rates, *highest), request);
        }
        cost.dollars.unwrap_or(0.0)
    }

    fn rates(&mut self, request: &Request) -> Rates {
        if let Some(prices) = self.models.get(&request.model) {
            return prices.rates(request);
        }
        let prices = ModelPrices::find(&request.model, self.user);
        let rates = prices.rates(request);
        self.models.insert(request.model.clone(), prices);
        rates
    }
}

impl ModelPrices {
    fn find(model: &str, prices: &Prices) -> Self {
        let own = prices.rates(model).unwrap_or_default();
        let user = [
            own.input,
            own.output,
            own.cache_read,
            own.cache_write,
            own.cache_write_1h.or(own.cache_write),
        ];
        Self {
            user: user.map(|rate| Some(rate?.0)),
            built_in: rows_named(&normalized(model)),
        }
    }

    fn rates(&self, request: &Request) -> Rates {
        let current = self.built_in.iter().rfind(|row| row.from <= request.time);
        let Some(row) = current else {
            return self.user;
        };
        let listed = match row.long_context {
            Some((start, rates)) if request.context_tokens > start => rates,
            _ => row.usual,
        };
        or_else(self.user, completed(listed))
    }
}

impl Row {
    fn parse(line: &'static str) -> Option<Self> {
        let cells: Vec<&'static str> = line.split('\t').collect();
        let [names, maker, day, numbers @ ..] = cells.as_slice() else {
            return None;
        };
        let rates_at = |first: usize| std::array::from_fn(|n| numbers.get(first + n)?.parse().ok());
        let from = match *day {
            "-" => Time::default(),
            day => humantime::parse_rfc3339(&format!("{day}T00:00:00Z"))
                .ok()?
                .into(),
        };
        let long_context = match numbers.get(5) {
            Some(start) => Some((start.parse().ok()?, rates_at(6))),
            None => None,
        };
        Some(Self {
            names,
            maker,
            from,
            usual: rates_at(0),
            long_context,
        })
    }
}

fn rows_named(name: &str) -> Vec<Row> {
    let mut rows = Vec::new();
    if name.is_empty() {
        return rows;
    }
    for at in memmem::find_iter(TABLE.as_bytes(), name) {
        let before = &TABLE[..at];
        let after = &TABLE[at + name.len()..];
        if before.ends_with(['\n', ' ']) && after.starts_with(['\t', ' ']) {
            let start = before.rfind('\n').map_or(0, |newline| newline + 1);
            rows.extend(TABLE[start..].lines().next().and_then(Row::parse));
        }
    }
    rows
}

/// A model's name without what resellers, dates and context sizes add to it.
fn normalized(model: &str) -> String {
    let lower = model.to_lowercase();
    let mut name = lower.rsplit('/').next().unwrap_or_default();
    name = name.rsplit("anthropic.").next().unwrap_or_default();
    name = name.split(['@', '[', ':']).next().unwrap_or_default();
    let is_fast = name.ends_with("-fast");
    for suffix in ["-fast", "-v1", "-v2", "-latest"] {
        name = name.strip_suffix(suffix).unwrap_or(name);
    }
    if let Some((undated, date)) = name.split_once("-20")
        && matches!(date.len(), 6 | 8)
        && date
            .bytes()
            .all(|byte| byte.is_ascii_digit() || byte == b'-')
    {
        name = undated;
    }
    let speed = if is_fast { "-fast" } else { "" };
    name.replace('.', "-") + speed
}

/// The highest of each rate among the models of this one's maker, or of every maker if its name tells none.
fn highest_rates(model: &str) -> Rates {
    let mut rows: Vec<Row> = TABLE.lines().filter_map(Row::parse).collect();
    if let Some(maker) = maker_of(&normalized(model), &rows) {
        rows.retain(|row| row.maker == maker);
    }
    let mut highest = Rates::default();
    for row in rows {
        let dearest = match row.long_context {
            Some((_, rates)) => rates,
            None => row.usual,
        };
        for (most, rate) in highest.iter_mut().zip(dearest) {
            if rate > *most {
                *most = rate;
            }
        }
    }
    completed(highest)
}

/// A name's first word, such as `gpt` or `opus`, tells its maker.
fn maker_of(name: &str, rows: &[Row]) -> Option<&'static str> {
    let first = name.split('-').next()?;
    let has_word = |row: &&Row| row.names.split([' ', '-']).any(|word| word == first);
    Some(rows.iter().find(has_word)?.maker)
}

/// A maker that lists no rate for its cache bills those tokens as input.
fn completed(mut rates: Rates) -> Rates {
    rates[CACHE_READ] = rates[CACHE_READ].or(rates[INPUT]);
    rates[CACHE_WRITE] = rates[CACHE_WRITE].or(rates[INPUT]);
    rates[CACHE_WRITE_1H] = rates[CACHE_WRITE_1H].or(rates[CACHE_WRITE]);
    rates
}

fn or_else(rates: Rates, fallback: Rates) -> Rates {
    std::array::from_fn(|kind| rates[kind].or(fallback[kind]))
}

fn cost_at(rates: Rates, request: &Request) -> Cost {
    let usage = request.usage;
    let for_an_hour = request.hour_cache_tokens.min(usage.cache_write_tokens);
    let counts = [
        usage.input_tokens,
        usage.output_tokens,
        usage.cache_read_tokens,
        usage.cache_write_tokens - for_an_hour,
        for_an_hour,
    ];
    let mut cost = Cost::default();
    for (rate, tokens) in rates.into_iter().zip(counts) {
        match rate {
            Some(rate) => *cost.dollars.get_or_insert(0.0) += rate * tokens as f64 / 1e6,
            None => cost.unpriced_tokens = cost.unpriced_tokens.saturating_add(tokens),
        }
    }
    cost
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        if let Some(dollars) = other.dollars {
            *self.dollars.get_or_insert(0.0) += dollars;
        }
        self.unpriced_tokens = self.unpriced_tokens.saturating_add(other.unpriced_tokens);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::usage::Usage;

    /// A million tokens of input, on a day.
    fn request(model: &str, day: &str) -> Request {
        let time = humantime::parse_rfc3339(&format!("{day}T12:00:00Z")).unwrap();
        Request {
            model: model.to_owned(),
            time: time.into(),
            usage: Usage {
                input_tokens: 1_000_000,
                ..Usage::default()
            },
            ..Request::default()
        }
    }

    fn dollars(prices: &str, request: &Request) -> Option<f64> {
        let prices: Prices = toml::from_str(prices).unwrap();
        PriceList::new(&prices).cost(request).dollars
    }

    #[test]
    fn every_row_is_whole_and_found_by_each_of_its_names() {
        assert!(humantime::parse_rfc3339(&format!("{}T00:00:00Z", date())).is_ok());
        for line in TABLE.lines().filter(|line| !line.starts_with('#')) {
            let row = Row::parse(line).expect(line);
            assert!(completed(row.usual).iter().all(Option::is_some), "{line}");
            for name in row.names.split(' ') {
                let found = rows_named(name);
                assert_eq!(found[0].from, Time::default(), "{name}");
                assert!(found.iter().all(|other| other.names == row.names), "{name}");
            }
        }
    }

    #[test]
    fn a_model_is_known_by_its_dated_and_resold_names_but_not_by_a_prefix() {
        for (model, price) in [
            ("claude-opus-4-5", Some(5.0)),
            ("Claude-Opus-4.5", Some(5.0)),
            ("claude-opus-4-5-20251101[1m]", Some(5.0)),
            ("claude-opus-4-5@20251101", Some(5.0)),
            ("us.anthropic.claude-opus-4-5-20251101-v1:0", Some(5.0)),
            ("claude-opus-4-20250514", Some(15.0)),
            ("claude-opus-4-6-fast", Some(30.0)),
            ("openai/gpt-5.4-2026-03-05", Some(2.5)),
            ("gpt-5.4-mini", Some(0.75)),
            ("claude-opus-4-99", None),
            ("anthropic", None),
            ("", None),
        ] {
            assert_eq!(dollars("", &request(model, "2026-06-01")), price, "{model}");
        }
    }

    #[test]
    fn a_long_context_costs_what_it_did_on_its_day() {
        for (day, context_tokens, price) in [
            ("2026-03-12", 200_000, 5.0),
            ("2026-03-12", 200_001, 10.0),
            ("2026-03-13", 200_001, 5.0),
        ] {
            let request = Request {
                context_tokens,
                ..request("claude-opus-4-6", day)
            };
            assert_eq!(dollars("", &request), Some(price), "{day}");
        }
    }

    #[test]
    fn the_users_longest_key_wins_for_the_rates_that_it_has() {
        let mut request = request("claude-opus-4-7", "2026-06-01");
        request.usage.cache_write_tokens = 3_000_000;
        request.hour_cache_tokens = 1_000_000;
        for (prices, price) in [
            ("", 5.0 + 12.5 + 10.0),
            ("Opus = { input = 2 }\nopus-4 = { input = 1 }", 23.5),
            ("opus = { cache_write = 1 }", 8.0),
            ("opus = { cache_write = 1, cache_write_1h = 2 }", 9.0),
        ] {
            assert_eq!(dollars(prices, &request), Some(price), "{prices}");
        }
    }

    #[test]
    fn for_a_cap_an_unknown_model_costs_the_most_that_its_maker_asks() {
        let none = Prices::default();
        let strict = |model| PriceList::new(&none).strict_dollars(&request(model, "2026-06-01"));
        assert_eq!(strict("claude-next-9"), strict("claude-opus-4-6-fast"));
        assert_eq!(strict("opus"), strict("claude-next-9"));
        assert_eq!(strict("gpt-99"), strict("o1-pro"));
        assert_eq!(strict("nobody-knows"), strict("o1-pro"));
        assert!(strict("gemini-99") < strict("claude-next-9"));
    }
}
