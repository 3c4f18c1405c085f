//! Launches by model and refusals by rule, counted in equal steps of local time.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use time::UtcDateTime;

use super::{UNKNOWN, decisions};
use crate::store::journal::{Entry, Kind};
use crate::sys::clock;

const MINUTE: i64 = 60;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;

/// A step's length in seconds, its name, and how many steps lie between two labels that fall on round times.
const STEPS: [(i64, &str, i64); 10] = [
    (MINUTE, "minute", 5),
    (2 * MINUTE, "2 minutes", 5),
    (5 * MINUTE, "5 minutes", 6),
    (10 * MINUTE, "10 minutes", 6),
    (30 * MINUTE, "half hour", 4),
    (HOUR, "hour", 6),
    (3 * HOUR, "3 hours", 8),
    (6 * HOUR, "6 hours", 4),
    (12 * HOUR, "12 hours", 4),
    (DAY, "day", 7),
];

const FEWEST_COLUMNS: i64 = 24;
const MOST_COLUMNS: i64 = 96;
const MOST_LABELS: i64 = 8;

/// Models beyond these share one colour.
const NAMED_MODELS: usize = 5;

/// For each model and each rule, its moments, as seconds on the local clock.
#[derive(Default)]
pub struct Timeline {
    launches: BTreeMap<String, Vec<i64>>,
    refusals: BTreeMap<String, Vec<i64>>,
}

pub struct Chart<'a> {
    pub step: String,
    /// The most launched first.
    pub models: Vec<&'a str>,
    pub columns: Vec<Column<'a>>,
}

pub struct Column<'a> {
    pub start: String,
    pub label: Option<String>,
    /// One count for each of the chart's models.
    pub launches: Vec<u64>,
    pub refusals: BTreeMap<&'a str, u64>,
}

impl Chart<'_> {
    /// The place among `models` of the series that has this model.
    pub fn rank_of(&self, model: &str) -> Option<usize> {
        self.models
            .iter()
            .position(|series| *series == model || model.split('-').any(|word| word == *series))
    }
}

impl Timeline {
    pub fn add(&mut self, entry: &Entry) {
        let (series, name) = match entry.kind {
            _ if decisions::is_refusal(entry) => (&mut self.refusals, decisions::rule_of(entry)),
            Kind::Launch => (
                &mut self.launches,
                entry.model.as_deref().unwrap_or(UNKNOWN),
            ),
            _ => return,
        };
        let local = clock::local(entry.time);
        series
            .entry(name.to_owned())
            .or_default()
            .push(local.unix_timestamp() + i64::from(local.offset().whole_seconds()));
    }

    /// A launch names its model by an alias or in full. Where both occur, they are one series under the alias.
    fn by_family(&self) -> BTreeMap<&str, Vec<i64>> {
        let mut families = BTreeMap::<&str, Vec<i64>>::new();
        for (model, moments) in &self.launches {
            let alias = model
                .split('-')
                .find(|word| self.launches.contains_key(*word));
            families
                .entry(alias.unwrap_or(model))
                .or_default()
                .extend(moments);
        }
        families
    }

    /// `None` if nothing was launched or refused.
    pub fn chart(&self) -> Option<Chart<'_>> {
        let moments = || {
            self.launches
                .values()
                .chain(self.refusals.values())
                .flatten()
                .copied()
        };
        let (first, last) = (moments().min()?, moments().max()?);
        let (length, step, round) = step_for(last - first);
        let needed = last / length - first / length + 1;
        let count = needed.max(FEWEST_COLUMNS);
        let origin = first / length - (count - needed) / 2;
        let labelled = round * ((count - 1) / (round * MOST_LABELS) + 1);

        let mut launches = Vec::from_iter(self.by_family());
        launches.sort_by_key(|(_, moments)| Reverse(moments.len()));
        let mut models: Vec<&str> = launches
            .iter()
            .take(NAMED_MODELS)
            .map(|(model, _)| *model)
            .collect();
        models.extend((launches.len() > NAMED_MODELS).then_some("other models"));

        let column = |number: i64| {
            let start =
                UtcDateTime::from_unix_timestamp(number * length).unwrap_or(UtcDateTime::MAX);
            let (day, hour) = (
                format!("{:.3} {}", start.month().to_string(), start.day()),
                start.hour(),
            );
            let time = format!("{hour:02}:{:02}", start.minute());
            let label = if (number * length) % DAY == 0 {
                &day
            } else {
                &time
            };
            Column {
                label: (number % labelled == 0).then(|| label.clone()),
                start: if length < DAY {
                    format!("{day}, {time}")
                } else {
                    day
                },
                launches: vec![0; models.len()],
                refusals: BTreeMap::new(),
            }
        };
        let mut columns: Vec<Column<'_>> = (origin..origin + count).map(column).collect();
        let place = |moment: &i64| (moment / length - origin) as usize;
        for (rank, (_, moments)) in launches.iter().enumerate() {
            moments
                .iter()
                .for_each(|moment| columns[place(moment)].launches[rank.min(NAMED_MODELS)] += 1);
        }
        for (rule, moments) in &self.refusals {
            moments
                .iter()
                .for_each(|moment| *columns[place(moment)].refusals.entry(rule).or_default() += 1);
        }
        Some(Chart {
            step,
            models,
            columns,
        })
    }
}

fn step_for(span: i64) -> (i64, String, i64) {
    let fitting = STEPS
        .into_iter()
        .find(|(length, ..)| span / length < MOST_COLUMNS);
    let days = span / (DAY * MOST_COLUMNS) + 1;
    fitting.map_or(
        (days * DAY, format!("{days} days"), 1),
        |(length, name, round)| (length, name.to_owned(), round),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::time::Time;
    use crate::store::journal::Outcome;

    #[test]
    fn an_alias_and_its_full_name_are_one_series() {
        let mut timeline = Timeline::default();
        for model in ["claude-opus-5", "sonnet", "claude-sonnet-5"] {
            timeline.add(&Entry {
                model: Some(model.into()),
                ..Entry::new(Kind::Launch, Outcome::Allowed, "a")
            });
        }
        let chart = timeline.chart().unwrap();
        assert_eq!(chart.models, ["sonnet", "claude-opus-5"]);
        assert_eq!(
            ["claude-sonnet-4", "haiku"].map(|model| chart.rank_of(model)),
            [Some(0), None]
        );
    }

    #[test]
    fn every_launch_and_refusal_lands_in_one_of_a_bounded_number_of_columns() {
        let mut random = fastrand::Rng::with_seed(8);
        for span in (0..38).map(|power| 1u64 << power) {
            let (mut timeline, start) = (Timeline::default(), random.u64(..2_000_000_000));
            for outcome in [Outcome::Allowed, Outcome::Downgraded, Outcome::Denied].repeat(20) {
                let time = Time::from_seconds((start + random.u64(..span)) as f64);
                let model = Some(random.u8(..9).to_string());
                timeline.add(&Entry {
                    time,
                    model,
                    ..Entry::new(Kind::Launch, outcome, "a")
                });
            }
            let columns = timeline.chart().unwrap().columns;
            assert_eq!(
                columns
                    .iter()
                    .flat_map(|column| &column.launches)
                    .sum::<u64>(),
                40
            );
            assert_eq!(
                columns
                    .iter()
                    .flat_map(|column| column.refusals.values())
                    .sum::<u64>(),
                20
            );
            assert!(
                (FEWEST_COLUMNS..=MOST_COLUMNS + 1).contains(&(columns.len() as i64)),
                "{span}"
            );
            assert!(
                (2..=MOST_LABELS)
                    .contains(&(columns.iter().flat_map(|column| &column.label).count() as i64))
            );
        }
    }
}
