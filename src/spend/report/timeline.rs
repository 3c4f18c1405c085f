//! Amounts by model and refusals by rule, added up in equal steps of local time.

use std::collections::BTreeMap;

use time::{Date, UtcDateTime};

use crate::domain::time::Time;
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

/// Turns times into moments: seconds on the local clock. It asks the system once for each quarter of an hour in a row.
#[derive(Default)]
pub struct LocalClock {
    quarter: Option<i64>,
    offset: i64,
}

#[derive(Default)]
pub struct Timeline {
    /// For each model, its moments and their amounts.
    amounts: BTreeMap<String, Vec<(i64, f64)>>,
    /// For each rule, the moments of its refusals.
    marks: BTreeMap<String, Vec<i64>>,
}

pub struct Chart<'a> {
    pub step: String,
    /// The largest first.
    pub models: Vec<&'a str>,
    pub columns: Vec<Column<'a>>,
}

pub struct Column<'a> {
    pub start: String,
    pub label: Option<String>,
    /// One for each of the chart's models.
    pub amounts: Vec<f64>,
    pub refusals: BTreeMap<&'a str, u64>,
}

struct Step {
    seconds: i64,
    name: String,
    /// How many steps lie between two labels that fall on round times.
    round: i64,
}

impl LocalClock {
    pub fn seconds(&mut self, time: Time) -> i64 {
        let utc = time.seconds() as i64;
        let quarter = Some(utc / (15 * MINUTE));
        if quarter != self.quarter {
            self.quarter = quarter;
            self.offset = clock::local(time).offset().whole_seconds().into();
        }
        utc + self.offset
    }
}

pub fn date_of(moment: i64) -> Date {
    on_calendar(moment).date()
}

fn on_calendar(moment: i64) -> UtcDateTime {
    UtcDateTime::from_unix_timestamp(moment).unwrap_or(UtcDateTime::MAX)
}

impl Chart<'_> {
    /// The place among `models` of the series that has this model.
    pub fn rank_of(&self, model: &str) -> Option<usize> {
        let has_it =
            |series: &&str| *series == model || model.split('-').any(|word| word == *series);
        self.models.iter().position(has_it)
    }
}

impl Timeline {
    pub fn add(&mut self, model: &str, moment: i64, amount: f64) {
        let Some(series) = self.amounts.get_mut(model) else {
            self.amounts
                .insert(model.to_owned(), vec![(moment, amount)]);
            return;
        };
        match series.last_mut() {
            Some((last, sum)) if *last / MINUTE == moment / MINUTE => *sum += amount,
            _ => series.push((moment, amount)),
        }
    }

    pub fn mark(&mut self, rule: &str, moment: i64) {
        self.marks.entry(rule.to_owned()).or_default().push(moment);
    }

    /// `None` if nothing happened.
    pub fn chart(&self) -> Option<Chart<'_>> {
        let mut moments = Vec::new();
        moments.extend(self.amounts.values().flatten().map(|(moment, _)| *moment));
        moments.extend(self.marks.values().flatten());
        let first = *moments.iter().min()?;
        let last = *moments.iter().max()?;
        let step = Step::for_span(last - first);
        let needed = last / step.seconds - first / step.seconds + 1;
        let count = needed.max(FEWEST_COLUMNS);
        let origin = first / step.seconds - (count - needed) / 2;
        let steps_per_label = step.round * ((count - 1) / (step.round * MOST_LABELS) + 1);

        let series = self.series();
        let mut models: Vec<&str> = series.iter().map(|(model, _)| *model).collect();
        if models.len() > NAMED_MODELS + 1 {
            models.truncate(NAMED_MODELS);
            models.push("other models");
        }
        let mut columns = Vec::new();
        for number in origin..origin + count {
            columns.push(step.column(number, number % steps_per_label == 0, models.len()));
        }
        let place = |moment: i64| (moment / step.seconds - origin) as usize;
        for (rank, (_, points)) in series.into_iter().enumerate() {
            for (moment, amount) in points {
                columns[place(moment)].amounts[rank.min(NAMED_MODELS)] += amount;
            }
        }
        for (rule, moments) in &self.marks {
            for &moment in moments {
                *columns[place(moment)].refusals.entry(rule).or_default() += 1;
            }
        }
        Some(Chart {
            step: step.name,
            models,
            columns,
        })
    }

    /// The largest first. Where a model occurs both by an alias and in full, they are one series under the alias.
    fn series(&self) -> Vec<(&str, Vec<(i64, f64)>)> {
        let mut families = BTreeMap::<&str, Vec<(i64, f64)>>::new();
        for (model, points) in &self.amounts {
            let alias = model
                .split('-')
                .find(|word| self.amounts.contains_key(*word));
            families
                .entry(alias.unwrap_or(model))
                .or_default()
                .extend(points);
        }
        let sum = |points: &[(i64, f64)]| points.iter().map(|(_, amount)| amount).sum::<f64>();
        let mut series = Vec::from_iter(families);
        series.sort_by(|(_, a), (_, b)| sum(b).total_cmp(&sum(a)));
        series
    }
}

impl Step {
    fn for_span(span: i64) -> Self {
        for (seconds, name, round) in STEPS {
            if span / seconds < MOST_COLUMNS {
                return Self {
                    seconds,
                    name: name.to_owned(),
                    round,
                };
            }
        }
        let days = span / (DAY * MOST_COLUMNS) + 1;
        Self {
            seconds: days * DAY,
            name: format!("{days} days"),
            round: 1,
        }
    }

    /// The empty column of the step with this number, counted from 1970.
    fn column<'a>(&self, number: i64, is_labelled: bool, models: usize) -> Column<'a> {
        let moment = number * self.seconds;
        let start = on_calendar(moment);
        let day = format!("{:.3} {}", start.month().to_string(), start.day());
        let time = format!("{:02}:{:02}", start.hour(), start.minute());
        let mut column = Column {
            start: day.clone(),
            label: None,
            amounts: vec![0.0; models],
            refusals: BTreeMap::new(),
        };
        if self.seconds < DAY {
            column.start += &format!(", {time}");
        }
        if is_labelled {
            column.label = Some(if moment % DAY == 0 { day } else { time });
        }
        column
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_alias_and_its_full_name_are_one_series() {
        let mut timeline = Timeline::default();
        for model in ["claude-opus-5", "sonnet", "claude-sonnet-5"] {
            timeline.add(model, DAY, 1.0);
        }
        let chart = timeline.chart().unwrap();
        assert_eq!(chart.models, ["sonnet", "claude-opus-5"]);
        assert_eq!(chart.rank_of("claude-sonnet-4"), Some(0));
        assert_eq!(chart.rank_of("haiku"), None);
    }

    #[test]
    fn every_amount_and_refusal_lands_in_one_of_a_bounded_number_of_columns() {
        let mut random = fastrand::Rng::with_seed(8);
        for power in 0..38 {
            let span = 1 << power;
            let start = random.i64(0..2_000_000_000);
            let mut timeline = Timeline::default();
            for _ in 0..20 {
                let model = random.u8(..9).to_string();
                timeline.add(&model, start + random.i64(0..span), 2.0);
                timeline.mark("rule", start + random.i64(0..span));
            }
            let columns = timeline.chart().unwrap().columns;
            let amounts = columns.iter().flat_map(|column| &column.amounts);
            assert_eq!(amounts.sum::<f64>(), 40.0);
            let refusals = columns.iter().flat_map(|column| column.refusals.values());
            assert_eq!(refusals.sum::<u64>(), 20);
            let count = columns.len() as i64;
            assert!(
                (FEWEST_COLUMNS..=MOST_COLUMNS + 1).contains(&count),
                "{span}"
            );
            let labels = columns.iter().flat_map(|column| &column.label).count();
            assert!((2..=MOST_LABELS).contains(&(labels as i64)), "{span}");
        }
    }
}
