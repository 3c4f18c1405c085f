//! A run's progress: plain lines, and on a terminal a spinner for the worker in hand.

use std::fmt;
use std::io::IsTerminal;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use crate::domain::loops::{Happening, Loop, Record};
use crate::domain::text::{one_line, printable};
use crate::sys::{output, signals};

#[derive(Clone)]
pub struct Display {
    /// Standard output is kept for the summary.
    json: bool,
    bars: MultiProgress,
}

pub struct Spinner {
    bar: ProgressBar,
}

impl Display {
    pub fn new(json: bool) -> Self {
        Self { json, bars: MultiProgress::new() }
    }

    pub fn is_live(&self) -> bool {
        std::io::stderr().is_terminal()
    }

    pub fn line(&self, text: impl fmt::Display) {
        self.print(one_line(&text.to_string()));
    }

    pub fn text(&self, text: &str) {
        self.print(printable(text));
    }

    pub fn record(&self, record: &Record) {
        let style = match record.happening {
            Happening::Started | Happening::Resumed | Happening::Opened { .. } | Happening::Ended { .. } => return,
            Happening::Verified { .. } => output::GOOD,
            Happening::Failed { .. } | Happening::Parked { .. } | Happening::RolledBack { .. } => output::WARNING,
            _ => anstyle::Style::new(),
        };
        self.print(format_args!("  {}", output::styled(style, one_line(&record.happening.to_string()))));
    }

    /// Announces a worker. The spinner draws nothing off a terminal, and goes away when dropped.
    pub fn shift(&self, state: &Loop, agent: &str, role: &str, subject: Option<&str>) -> Spinner {
        let (used, limits) = (state.iterations_used(), state.terms.limits);
        let failures = state.current.as_ref().map_or(0, |iteration| iteration.failures);
        let retry = if failures > 0 { format!(", retry {failures} of {}", limits.retries) } else { String::new() };
        let subject = subject.map(|subject| format!(" on {subject}")).unwrap_or_default();
        let heading = format!("Iteration {used} of {}{retry}: {agent} {role}{subject}", limits.iterations);
        self.print(output::styled(output::STRONG, one_line(&heading)));
        let style = ProgressStyle::with_template("  {spinner} {elapsed}, {human_pos} tokens in this run");
        let bar = ProgressBar::new_spinner().with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
        let bar = self.bars.add(bar.with_finish(ProgressFinish::AndClear));
        bar.enable_steady_tick(Duration::from_millis(100));
        Spinner { bar }
    }

    /// Answers the first Ctrl-C at once, since the step in hand may take minutes.
    pub fn announce_signals(&self) {
        let display = self.clone();
        std::thread::spawn(move || {
            while signals::count() == 0 {
                std::thread::sleep(Duration::from_millis(100));
            }
            display.line("Stopping after the step in hand. A second Ctrl-C ends it now.");
        });
    }

    fn print(&self, text: impl fmt::Display) {
        self.bars.suspend(|| if self.json { output::note(text) } else { output::line(text) });
    }
}

impl Spinner {
    pub fn show(&self, tokens: u64) {
        if tokens != self.bar.position() {
            self.bar.set_position(tokens);
        }
    }
}
