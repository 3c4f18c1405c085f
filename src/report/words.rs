//! Numbers and names as people read them.

use std::path::Path;

use serde::Serialize;

/// `950`, `12.3k`, `4.56M`: three significant digits.
pub fn compact(count: u64) -> String {
    let (mut value, mut units) = (count as f64, ["k", "M", "B", "T"].into_iter());
    let mut unit = "";
    while value >= 999.5
        && let Some(next) = units.next()
    {
        (value, unit) = (value / 1000.0, next);
    }
    let decimals = if unit.is_empty() { 0 } else { usize::from(value < 99.95) + usize::from(value < 9.995) };
    format!("{value:.decimals$}{unit}")
}

/// What a kind, an outcome or a host is called in the journal.
pub fn name_of(variant: impl Serialize) -> String {
    serde_json::to_value(variant).ok().and_then(|name| name.as_str().map(String::from)).unwrap_or_default()
}

/// The last part of a project's path.
pub fn folder_name(project: &str) -> &str {
    Path::new(project).file_name().and_then(|name| name.to_str()).unwrap_or(project)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_keeps_three_digits_and_never_rounds_up_to_four() {
        let cases = [(0, "0"), (999, "999"), (1000, "1.00k"), (9996, "10.0k"), (99_960, "100k"), (999_600, "1.00M")];
        for (count, text) in cases {
            assert_eq!(compact(count), text);
        }
    }
}
