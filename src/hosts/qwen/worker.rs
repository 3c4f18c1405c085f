//! Qwen Code as a worker of `gate run`.

use std::path::Path;

use crate::hosts::json::Object;
use crate::hosts::worker::{
    Additions, Ending, OneRun, Report, Worker, error_message, google_usage,
};

pub const WORKER: Worker = Worker {
    command: &["qwen", "--output-format", "stream-json"],
    worker_args: &["--approval-mode", "auto-edit"],
    verifier_args: &["--approval-mode", "plan"],
    allow_commands: Some(allowed_tools),
    one_run: Some(OneRun::by(default_settings)),
    read_event,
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

fn default_settings(folder: &Path) -> Additions {
    Additions::variable(
        "QWEN_CODE_SYSTEM_DEFAULTS_PATH",
        &folder.join("settings.json"),
    )
}

fn read_event(event: &Object<'_>, report: &mut Report) -> bool {
    if event.text("type").as_deref() != Some("result") || event.raw("is_error").is_none() {
        return false;
    }
    let mut usage = google_usage(&event.object("usage"), "cache_read_input_tokens");
    // Its input includes what the cache held.
    usage.input_tokens = usage.input_tokens.saturating_sub(usage.cache_read_tokens);
    report.set_usage(usage);
    if let Some(message) = event.text("result") {
        report.set_message(&message);
    }
    for denial in event.objects("permission_denials") {
        if let Some(command) = denial.object("tool_input").name("command") {
            report.add_refused_command(&command);
        }
    }
    if event.flag("is_error") {
        report.fail(error_message(event).unwrap_or_default(), None);
    } else {
        report.ending = Some(Ending::Finished);
    }
    true
}
