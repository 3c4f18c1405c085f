//! A run's progress: plain lines, and on a terminal a spinner for the worker in hand.
//!
//! The spinner is one short line. One that is padded to the window's width would wrap when the terminal echoes `^C`.

use std::fmt;
use std::io::{IsTerminal, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::domain::text::{counted, one_line, printable};
use crate::domain::time::Span;
use crate::loops::state::{LogEvent, Loop, Record};
use crate::sys::{env, output, signals};

const FRAMES: [char; 4] = ['|', '/', '-', '\\'];
const TICK: Duration = Duration::from_millis(120);

#[derive(Clone)]
pub struct Display {
    /// Standard output is kept for the summary.
    json: bool,
    /// Whoever prints holds its lock.
    spinning: Arc<Mutex<Option<Spinning>>>,
}

struct Spinning {
    since: Instant,
    tokens: u64,
}

/// It goes away when dropped.
pub struct Spinner(Display);

impl Display {
    pub fn new(json: bool) -> Self {
        Self {
            json,
            spinning: Arc::default(),
        }
    }

    pub fn is_live(&self) -> bool {
        std::io::stderr().is_terminal() && env::raw("TERM").is_none_or(|name| name != "dumb")
    }

    pub fn line(&self, text: impl fmt::Display) {
        self.print(one_line(&text.to_string()));
    }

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
        self.print(format_args!(
            "  {}",
            output::styled(style, one_line(&record.event.to_string()))
        ));
    }

    /// Announces a worker.
    pub fn shift(&self, state: &Loop, agent: &str, role: &str, subject: Option<&str>) -> Spinner {
        let (used, limits) = (state.iterations_used(), state.terms.limits);
        let failures = state
            .current
            .as_ref()
            .map_or(0, |iteration| iteration.failures);
        let retry = if failures > 0 {
            format!(", retry {failures} of {}", limits.retries)
        } else {
            String::new()
        };
        let subject = subject
            .map(|subject| format!(" on {subject}"))
            .unwrap_or_default();
        let heading = format!(
            "Iteration {used} of {}{retry}: {agent} {role}{subject}",
            limits.iterations
        );
        self.print(output::styled(output::STRONG, one_line(&heading)));
        *self.spinning() = self.is_live().then(|| Spinning {
            since: Instant::now(),
            tokens: 0,
        });
        Spinner(self.clone())
    }

    /// Turns the spinner from now on, and answers the first Ctrl-C at once, since the step in hand may take minutes.
    pub fn animate(&self) {
        let display = self.clone();
        std::thread::spawn(move || {
            let mut is_answered = false;
            for frame in FRAMES.iter().cycle() {
                std::thread::sleep(TICK);
                if signals::count() > 0 && !std::mem::replace(&mut is_answered, true) {
                    display.line("Stopping after the step in hand. A second Ctrl-C ends it now.");
                }
                if let Some(Spinning { since, tokens }) = &*display.spinning() {
                    let elapsed = Span(Duration::from_secs(since.elapsed().as_secs()));
                    redraw(&format!(
                        "  {frame} {elapsed}, {} in this run",
                        counted(*tokens, "token")
                    ));
                }
            }
        });
    }

    fn print(&self, text: impl fmt::Display) {
        let spinning = self.spinning();
        if spinning.is_some() {
            redraw("");
        }
        if self.json {
            output::note(text)
        } else {
            output::line(text)
        }
    }

    fn spinning(&self) -> MutexGuard<'_, Option<Spinning>> {
        self.spinning.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Spinner {
    pub fn show(&self, tokens: u64) {
        if let Some(spinning) = &mut *self.0.spinning() {
            spinning.tokens = tokens;
        }
    }
}

impl Drop for Spinner {
    fn drop(&mut self) {
        if self.0.spinning().take().is_some() {
            redraw("");
        }
    }
}

fn redraw(line: &str) {
    let _ = std::io::stderr().write_all(format!("\r\x1b[K{line}").as_bytes());
}
