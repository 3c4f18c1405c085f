//! Numbers and names as people read them.

use std::path::Path;

use serde::Serialize;
use serde_json::Value;

use crate::domain::text::{self, dollars};
use crate::domain::time::Time;
use crate::spend::prices::Cost;
use crate::sys::clock;

/// `950`, `12.3k`, `4.56M`: three significant digits.
pub fn compact(count: u64) -> String {
    if count < 1000 {
        return count.to_string();
    }
    let mut value = count as f64;
    let mut unit = "";
    for larger in ["k", "M", "B", "T"] {
        if value >= 999.5 {
            value /= 1000.0;
            unit = larger;
        }
    }
    let decimals = match value {
        ..9.995 => 2,
        ..99.95 => 1,
        _ => 0,
    };
    format!("{value:.decimals$}{unit}")
}

/// A plus marks an amount that leaves out tokens without a price.
pub(super) fn cost(cost: Cost) -> String {
    match cost.dollars {
        None => "no price".to_owned(),
        Some(amount) if cost.unpriced_tokens > 0 => dollars(amount) + "+",
        Some(amount) => dollars(amount),
    }
}

/// `2026-03-14 09:26`, in the user's time zone.
pub fn minute(time: Time) -> String {
    let local = clock::local(time);
    format!("{} {:02}:{:02}", local.date(), local.hour(), local.minute())
}

/// What a kind, an outcome or a host is called in the journal.
pub fn name_of(variant: impl Serialize) -> String {
    match serde_json::to_value(variant) {
        Ok(Value::String(name)) => name,
        _ => String::new(),
    }
}

/// The noun for so many calls of one of the journal's kinds.
pub fn calls(kind: &str, count: u64) -> String {
    let noun = match kind {
        "settings" => "settings change",
        "spend" => "turn",
        other => other,
    };
    match count {
        1 => noun.to_owned(),
        _ if noun == "launch" => "launches".to_owned(),
        _ => format!("{noun}s"),
    }
}

/// The last part of a project's path.
pub fn folder_name(project: &str) -> &str {
    match Path::new(project).file_name() {
        Some(name) => name.to_str().unwrap_or(project),
        None => project,
    }
}

/// Recorded text as HTML shows it, cut short if it is long.
pub(super) fn escaped(recorded: &str) -> String {
    text::clipped(recorded, 160)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\'', "&#39;")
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
