//! A run's progress: plain lines, and on a terminal a spinner for the current worker.
//!
//! The spinner is one short line. One that is padded to the window's width would wrap when the
//! terminal echoes `^C`.

use std::fmt;
use std::io::{IsTerminal, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::domain::text::{counted, one_line, printable};
use crate::domain::time::Span;
use crate::hosts::worker::Role;
use crate::loops::state::{LogEvent, Loop, Record};
use crate::sys::{env, output, signals};

const FRAMES: [char; 4] = ['|', '/', '-', '\\'];
const TICK: Duration = Duration::from_millis(120);

#[derive(Clone)]
pub struct Display {
    /// Standard output is kept for the summary.
    json: bool,
    /// Whoever prints holds this lock.
    spinner: Arc<Mutex<Option<SpinnerState>>>,
}

struct SpinnerState {
    since: Instant,
    tokens: u64,
}

/// It is erased when dropped.
pub struct Spinner(Display);

impl Display {
    pub fn new(json: bool) -> Self {
        Self {
            json,
            spinner: Arc::default(),
        }
    }

    pub fn is_terminal(&self) -> bool {
        std::io::stderr().is_terminal() && env::text("TERM").as_deref() != Some("dumb")
    }

    pub fn line(&self, text: impl fmt::Display) {
        self.print(one_line(&text.to_string()));
    }

    /// A line that is indented under the last heading.
    pub fn detail(&self, text: impl fmt::Display) {
        self.line(format_args!("  {text}"));
    }

    /// Text of several lines.
    pub fn text(&self, text: &str) {
        self.print(printable(text));
    }

    pub fn record(&self, record: &Record) {
        let style = match record.event {
            LogEvent::Started
            | LogEvent::Resumed
            | LogEvent::Opened { .. }
            | LogEvent::Ended { .. } => return,
            LogEvent::Verified { .. } => output::GOOD,
            LogEvent::Failed { .. } | LogEvent::Parked { .. } | LogEvent::RolledBack { .. } => {
                output::WARNING
            }
            _ => anstyle::Style::new(),
        };
        let text = record.event.to_string();
        self.print(format_args!("  {}", output::styled(style, one_line(&text))));
    }

    /// Announces a worker.
    pub fn heading(&self, state: &Loop, agent: &str, role: Role, subject: Option<&str>) {
        let limits = state.terms.limits;
        let mut heading = format!(
            "Iteration {} of {}",
            state.iterations_used(),
            limits.iterations
        );
        if let Some(iteration) = &state.current
            && iteration.failures > 0
        {
            heading += &format!(", retry {} of {}", iteration.failures, limits.retries);
        }
        heading += &format!(": {agent} {}", role.name());
        if let Some(subject) = subject {
            heading += &format!(" on {subject}");
        }
        self.print(output::styled(output::STRONG, one_line(&heading)));
    }

    pub fn spinner(&self, tokens: u64) -> Spinner {
        if self.is_terminal() {
            *self.lock() = Some(SpinnerState {
                since: Instant::now(),
                tokens,
            });
        }
        Spinner(self.clone())
    }

    /// Starts a thread that turns the spinner. It also acknowledges the first Ctrl-C at once, since
    /// the current step may take minutes.
    pub fn animate(&self) {
        let display = self.clone();
        std::thread::spawn(move || {
            let mut is_acknowledged = false;
            for frame in FRAMES.iter().cycle() {
                std::thread::sleep(TICK);
                if signals::count() > 0 && !is_acknowledged {
                    is_acknowledged = true;
                    display.line("Stopping after the current step. A second Ctrl-C ends it now.");
                }
                if let Some(spinner) = &*display.lock() {
                    let elapsed = Span(Duration::from_secs(spinner.since.elapsed().as_secs()));
                    let tokens = counted(spinner.tokens, "token");
                    redraw(&format!("  {frame} {elapsed}, {tokens} in this run"));
                }
            }
        });
    }

    fn print(&self, text: impl fmt::Display) {
        let spinner = self.lock();
        if spinner.is_some() {
            redraw("");
        }
        if self.json {
            output::note(text);
        } else {
            output::line(text);
        }
    }

    fn lock(&self) -> MutexGuard<'_, Option<SpinnerState>> {
        self.spinner.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Spinner {
    pub fn set_tokens(&self, tokens: u64) {
        if let Some(spinner) = &mut *self.0.lock() {
            spinner.tokens = tokens;
        }
    }
}

impl Drop for Spinner {
    fn drop(&mut self) {
        let mut spinner = self.0.lock();
        if spinner.is_some() {
            *spinner = None;
            redraw("");
        }
    }
}

fn redraw(line: &str) {
    let _ = std::io::stderr().write_all(format!("\r\x1b[K{line}").as_bytes());
}
