//! Gemini CLI as a worker of `gate run`.

use crate::hosts::json::Object;
use crate::hosts::worker::{
    Additions, RecoverableError, Report, Worker, ending_by_status, google_usage,
};

/// Without `--skip-trust` it refuses to start in a new worktree. The project's own hooks still need trust.
/// It takes extra settings only from a file that root owns, so gate's hooks have to be registered.
pub const WORKER: Worker = Worker {
    command: &["gemini", "--skip-trust", "--output-format", "stream-json"],
    worker_args: &["--approval-mode", "auto_edit"],
    verifier_args: &["--approval-mode", "default"],
    allow_commands: Some(allowed_tools),
    read_event,
    recoverable_errors: &[RecoverableError {
        text: "session turns",
        reason: "it reached its limit of turns",
    }],
    ..Worker::PLAIN
};

fn allowed_tools(commands: &[&str]) -> Additions {
    let mut additions = Additions::default();
    for command in ["gate"].iter().chain(commands) {
        let rule = format!("--allowed-tools=run_shell_command({command})");
        additions.args.push(rule);
    }
    additions
}

fn read_event(event: &Object<'_>, report: &mut Report) -> bool {
    match event.text("type").as_deref() {
        Some("message") if event.text("role").as_deref() == Some("assistant") => {
            report.append_message(&event.text("content").unwrap_or_default());
        }
        Some("result") if event.raw("status").is_some() => {
            let mut usage = google_usage(&event.object("stats"), "cached");
            // Its input includes what the cache held.
            usage.input_tokens = usage.input_tokens.saturating_sub(usage.cache_read_tokens);
            report.set_usage(usage);
            report.ending = Some(ending_by_status(event));
        }
        _ => return false,
    }
    true
}
