//! Shows checks on standard error as they go: a spinner on a terminal, and then a line for each.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::report::{CheckResult, Status};
use crate::config::checks::Check;
use crate::domain::text::clipped;
use crate::sys::output;

/// It goes away when dropped, and draws nothing off a terminal.
pub fn spinner(check: &Check) -> ProgressBar {
    let spinner = ProgressBar::new_spinner();
    if let Ok(style) = ProgressStyle::with_template("{spinner} {wide_msg} {elapsed}") {
        spinner.set_style(style);
    }
    spinner.set_message(clipped(&format!("{}: {}", check.name, check.run), 200));
    spinner.enable_steady_tick(Duration::from_millis(100));
    spinner.with_finish(ProgressFinish::AndClear)
}

/// Names a command that the person has not seen yet, also off a terminal.
pub fn announce(check: &Check) {
    let text = format!("trying {}: {}", check.name, check.run);
    output::note(output::styled(output::FAINT, clipped(&text, 200)));
}

pub fn show(result: &CheckResult) {
    let (style, mark) = match result.status {
        Status::Passed | Status::Cached => (output::GOOD, "✓"),
        Status::Skipped | Status::Cancelled => (output::FAINT, "-"),
        _ if result.blocking => (output::BAD, "✗"),
        _ => (output::WARNING, "!"),
    };
    output::note(format!("{} {result}", output::styled(style, mark)));
}
