//! Numbers and names as people read them.

use std::path::Path;

use serde::Serialize;

use crate::config::prices::Cost;
use crate::domain::time::Time;
use crate::sys::clock;

/// `950`, `12.3k`, `4.56M`: three significant digits.
pub fn compact(count: u64) -> String {
    let (mut value, mut units) = (count as f64, ["k", "M", "B", "T"].into_iter());
    let mut unit = "";
    while value >= 999.5
        && let Some(next) = units.next()
    {
        (value, unit) = (value / 1000.0, next);
    }
    let decimals = if unit.is_empty() {
        0
    } else {
        usize::from(value < 99.95) + usize::from(value < 9.995)
    };
    format!("{value:.decimals$}{unit}")
}

/// `1,234,567`
pub fn grouped(count: u64) -> String {
    if count < 1000 {
        count.to_string()
    } else {
        format!("{},{:03}", grouped(count / 1000), count % 1000)
    }
}

fn dollars(amount: f64) -> String {
    match (amount * 100.0).round() as u64 {
        0 if amount > 0.0 => "<$0.01".to_owned(),
        cents => format!("${}.{:02}", grouped(cents / 100), cents % 100),
    }
}

/// A plus marks an amount that leaves out tokens without a price.
pub fn cost(cost: Cost) -> String {
    let more = if cost.unpriced_tokens > 0 { "+" } else { "" };
    cost.dollars
        .map_or("no price".to_owned(), |amount| dollars(amount) + more)
}

/// `2026-03-14 09:26`, in the user's time zone.
pub fn minute(time: Time) -> String {
    let local = clock::local(time);
    format!("{} {:02}:{:02}", local.date(), local.hour(), local.minute())
}

/// What a kind, an outcome or a host is called in the journal.
pub fn name_of(variant: impl Serialize) -> String {
    serde_json::to_value(variant)
        .ok()
        .and_then(|name| name.as_str().map(String::from))
        .unwrap_or_default()
}

/// The noun for so many calls of one of the journal's kinds.
pub fn calls(kind: &str, count: u64) -> String {
    let noun = if kind == "settings" {
        "settings change"
    } else {
        kind
    };
    match count {
        1 => noun.to_owned(),
        _ if noun == "launch" => "launches".to_owned(),
        _ => format!("{noun}s"),
    }
}

/// The last part of a project's path.
pub fn folder_name(project: &str) -> &str {
    Path::new(project)
        .file_name()
        .and_then(|name| name.to_str())
        .unwrap_or(project)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_keeps_three_digits_and_never_rounds_up_to_four() {
        let cases = [
            (0, "0"),
            (999, "999"),
            (1000, "1.00k"),
            (9996, "10.0k"),
            (99_960, "100k"),
            (999_600, "1.00M"),
        ];
        for (count, text) in cases {
            assert_eq!(compact(count), text);
        }
    }

    #[test]
    fn money_is_rounded_to_cents_but_never_to_nothing() {
        for (amount, text) in [
            (0.0, "$0.00"),
            (0.004, "<$0.01"),
            (0.999, "$1.00"),
            (1_002_003.456, "$1,002,003.46"),
        ] {
            assert_eq!(dollars(amount), text);
        }
    }
}
