//! Reads a worker's output line by line into a [`Report`].

use super::report::{Ending, Report, error_message};
use super::table::Worker;
use crate::hosts::json::Object;

pub struct Stream {
    /// The clients whose events it may hold. The first one that knows an event reads it.
    clients: Vec<&'static Worker>,
    report: Report,
}

impl Stream {
    pub(super) fn new(clients: Vec<&'static Worker>) -> Self {
        Self {
            clients,
            report: Report::default(),
        }
    }

    /// What the output has said so far.
    pub fn report(&self) -> &Report {
        &self.report
    }

    pub fn read_line(&mut self, line: &str) {
        if line.starts_with('{')
            && let Some(event) = Object::parse(line)
            && self.read_event(&event)
        {
            return;
        }
        self.report.append_message(line);
        self.report.append_message("\n");
    }

    /// Call it once the worker has exited.
    pub fn finish(mut self) -> Report {
        if let Some(reason) = self.recoverable_error() {
            self.report.ending = Some(Ending::CutShort(reason.to_owned()));
        }
        for client in &self.clients {
            (client.after_exit)(&mut self.report);
        }
        self.report
    }

    /// Returns false for JSON that is no event.
    fn read_event(&mut self, event: &Object<'_>) -> bool {
        for client in &self.clients {
            if (client.read_event)(event, &mut self.report) {
                return true;
            }
        }
        let Some(kind) = event.text("type") else {
            return false;
        };
        read_common_event(&kind, event, &mut self.report);
        true
    }

    fn recoverable_error(&self) -> Option<&'static str> {
        let Some(Ending::Error(message)) = &self.report.ending else {
            return None;
        };
        for client in &self.clients {
            for error in client.recoverable_errors {
                if message.contains(error.text) {
                    return Some(error.reason);
                }
            }
        }
        None
    }
}

/// The events that several clients print in the same shape.
fn read_common_event(kind: &str, event: &Object<'_>, report: &mut Report) {
    match kind {
        "system" | "init" => {
            if let Some(model) = event.name("model") {
                report.model = model;
            }
            if let Some(session) = event.name("session_id") {
                report.session = Some(session);
            }
        }
        // A client that recovers from the error reports another ending afterwards.
        "error" if event.text("severity").as_deref() != Some("warning") => {
            let message = error_message(event).unwrap_or_default();
            report.ending = Some(Ending::Error(message));
        }
        _ => {}
    }
}
