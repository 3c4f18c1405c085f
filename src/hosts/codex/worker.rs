//! Codex as a worker of `gate run`.

use super::TABLE;
use super::usage::USAGE;
use crate::domain::time::Time;
use crate::domain::usage::Usage;
use crate::hosts::json::Object;
use crate::hosts::worker::{Ending, Report, Worker, error_message, token_counts};
use crate::sys::tail;

pub const WORKER: Worker = Worker {
    command: &["codex", "exec", "--json"],
    worker_args: &["--sandbox", "workspace-write"],
    verifier_args: &["--sandbox", "read-only"],
    // The sandbox keeps the git folder, and so the loop's state, read-only.
    can_run_gate: false,
    read_event,
    after_exit,
    ..Worker::PLAIN
};

fn read_event(event: &Object<'_>, report: &mut Report) -> bool {
    match event.text("type").as_deref() {
        Some("thread.started") => report.session = event.name("thread_id"),
        Some("item.completed") => {
            let item = event.object("item");
            if item.text("type").as_deref() == Some("agent_message")
                && let Some(text) = item.text("text")
            {
                report.set_message(&text);
            }
        }
        Some("turn.completed") => {
            report.add_usage(None, turn_usage(&event.object("usage")));
            report.ending = Some(Ending::Finished);
        }
        Some("turn.failed") => {
            let message = error_message(event).unwrap_or_default();
            report.ending = Some(Ending::Error(message));
        }
        _ => return false,
    }
    true
}

fn turn_usage(counts: &Object<'_>) -> Usage {
    let keys = [
        "input_tokens",
        "output_tokens",
        "cached_input_tokens",
        "cache_write_input_tokens",
    ];
    let mut usage = token_counts(counts, keys);
    // OpenAI's input includes what was read from the cache or written to it.
    let cached = usage
        .cache_read_tokens
        .saturating_add(usage.cache_write_tokens);
    usage.input_tokens = usage.input_tokens.saturating_sub(cached);
    usage
}

/// A turn that fails prints neither its usage nor its error's code. The transcript has both.
fn after_exit(report: &mut Report) {
    if report.ending == Some(Ending::Finished) {
        return;
    }
    let Some(session) = &report.session else {
        return;
    };
    let Some(transcript) = USAGE.transcript(&TABLE.user_folder(), session, Time::default()) else {
        return;
    };
    if report.usage.is_empty() {
        report.usage = USAGE.by_model(&transcript, None);
    }
    if let Some(Ending::Error(message)) = report.ending.clone() {
        report.limit_resets_at =
            tail::find_last(&transcript, &["\"rate_limits\""], limit_reset).flatten();
        let status = tail::find_last(&transcript, &["\"codex_error_info\""], error_status);
        report.fail(message, status);
    }
}

/// The HTTP status that a transcript line's error stands for.
fn error_status(line: &[u8]) -> Option<u16> {
    let error = Object::parse(str::from_utf8(line).ok()?)?
        .object("payload")
        .object("error");
    match error.text("codex_error_info").as_deref() {
        Some("usage_limit_exceeded" | "rate_limit_exceeded") => Some(429),
        Some("internal_server_error" | "server_overloaded") => Some(503),
        Some(_) => Some(400),
        None => {
            let info = error.object("codex_error_info");
            let (_, details) = info.fields().next()?;
            Object::parse(details.get())?.get("http_status_code")
        }
    }
}

/// For a line that reports the usage windows: when the last of the full ones resets, if any is full.
fn limit_reset(line: &[u8]) -> Option<Option<Time>> {
    let payload = Object::parse(str::from_utf8(line).ok()?)?.object("payload");
    payload.raw("rate_limits")?;
    let mut reset = None;
    for name in ["primary", "secondary"] {
        let window = payload.object("rate_limits").object(name);
        if window.get::<f64>("used_percent") >= Some(100.0) {
            reset = reset.max(window.get("resets_at").map(Time::from_seconds));
        }
    }
    Some(reset)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_transcript_gives_the_errors_status_and_the_reset() {
        for (info, status) in [
            (r#""usage_limit_exceeded""#, 429),
            (r#""internal_server_error""#, 503),
            (r#""unauthorized""#, 400),
            (
                r#"{"http_connection_failed":{"http_status_code":401}}"#,
                401,
            ),
            (
                r#"{"response_too_many_failed_attempts":{"http_status_code":429}}"#,
                429,
            ),
        ] {
            let line = format!(r#"{{"payload":{{"error":{{"codex_error_info":{info}}}}}}}"#);
            assert_eq!(error_status(line.as_bytes()), Some(status), "{info}");
        }
        let windows =
            br#"{"payload":{"rate_limits":{"primary":{"used_percent":100.0,"resets_at":50},
            "secondary":{"used_percent":31.0,"resets_at":900}}}}"#;
        assert_eq!(limit_reset(windows), Some(Some(Time::from_seconds(50.0))));
    }
}
