//! Antigravity as a worker of `gate run`.

use crate::hosts::json::Object;
use crate::hosts::worker::{Report, Worker, ending_by_status, google_usage};

/// Without `--print-timeout` it gives up after five minutes.
pub const WORKER: Worker = Worker {
    command: &[
        "agy",
        "-p",
        "{prompt}",
        "--output-format",
        "stream-json",
        "--print-timeout",
        "24h",
    ],
    worker_args: &["--mode", "accept-edits"],
    verifier_args: &["--mode", "plan"],
    can_run_gate: false,
    read_event,
    ..Worker::PLAIN
};

/// Its events have an `event` field in place of `type`.
fn read_event(event: &Object<'_>, report: &mut Report) -> bool {
    if event.raw("type").is_some() {
        return false;
    }
    let Some(kind) = event.text("event") else {
        return false;
    };
    if kind == "result" {
        let result = event.object("result");
        report.set_usage(google_usage(&result.object("usage"), "cache_read_tokens"));
        if let Some(response) = result.text("response") {
            report.set_message(&response);
        }
        report.ending = Some(ending_by_status(&result));
    }
    true
}
