//! Shows checks on standard error as they go: a spinner on a terminal, and then a line for each.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::{Check, Outcome, Status};
use crate::domain::text::clipped;
use crate::sys::output;

/// It goes away when dropped, and draws nothing off a terminal.
pub fn spinner(check: &Check) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {wide_msg} {elapsed}");
    let spinner = ProgressBar::new_spinner()
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
    spinner.set_message(clipped(&format!("{}: {}", check.name, check.run), 200));
    spinner.enable_steady_tick(Duration::from_millis(100));
    spinner.with_finish(ProgressFinish::AndClear)
}

pub fn show(outcome: &Outcome) {
    let (style, mark) = match outcome.status {
        Status::Passed | Status::Cached => (output::GOOD, "✓"),
        Status::Skipped | Status::Cancelled => (output::FAINT, "-"),
        _ if outcome.blocking => (output::BAD, "✗"),
        _ => (output::WARNING, "!"),
    };
    output::note(format!("{} {outcome}", output::styled(style, mark)));
}
