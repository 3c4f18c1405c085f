//! Factory Droid as a worker of `gate run`.

use super::TABLE;
use super::usage::USAGE;
use crate::hosts::json::Object;
use crate::hosts::worker::{
    ANTHROPIC_KEYS, Additions, Ending, OneRun, RecoverableError, Report, Worker, token_counts,
};
use crate::sys::files;

pub const WORKER: Worker = Worker {
    command: &["droid", "exec", "--output-format", "stream-json"],
    // At `low` the first test run would end the worker, and `high` allows a push. Without `--auto` it only reads.
    worker_args: &["--auto", "medium"],
    one_run: Some(OneRun::by(|folder| {
        Additions::flag("--settings", &folder.join("settings.json"))
    })),
    read_event,
    // One command above its autonomy level ends its run.
    recoverable_errors: &[RecoverableError {
        text: "insufficient permission",
        reason: "it ran a command that its permissions do not allow",
    }],
    after_exit,
    ..Worker::PLAIN
};

fn read_event(event: &Object<'_>, report: &mut Report) -> bool {
    match event.text("type").as_deref() {
        Some("completion") => {
            report.add_usage(None, token_counts(&event.object("usage"), ANTHROPIC_KEYS));
            if let Some(text) = event.text("finalText") {
                report.set_message(&text);
            }
            report.ending = Some(Ending::Finished);
            true
        }
        Some("tool_call") => {
            report.last_command = event.object("parameters").name("command");
            true
        }
        Some("error") => read_error(event, report),
        _ => false,
    }
}

fn read_error(event: &Object<'_>, report: &mut Report) -> bool {
    let message = event.text("message").unwrap_or_default();
    // This one follows the error that names the cause, and must not replace it.
    if message == "Exec failed" && report.ending.is_some() {
        return true;
    }
    if event.text("source").as_deref() != Some("agent_loop") {
        return false;
    }
    // An error of the model's API starts with its HTTP status.
    let first_word = message.split(' ').next().unwrap_or_default();
    let status = first_word.parse().ok();
    report.fail(message, status);
    true
}

fn after_exit(report: &mut Report) {
    if let Some(Ending::CutShort(_)) = report.ending
        && let Some(command) = report.last_command.take()
    {
        report.add_refused_command(&command);
    }
    // It prints its usage only when it succeeds.
    if report.usage.is_empty()
        && let Some(session) = report.session.clone()
    {
        read_saved_usage(&session, report);
    }
}

fn read_saved_usage(session: &str, report: &mut Report) {
    for project in files::entries(&TABLE.user_folder().join("sessions")) {
        let transcript = project.join(format!("{session}.jsonl"));
        for usage in USAGE.by_model(&transcript, None).into_values() {
            report.set_usage(usage);
        }
    }
}
