//! pi as a worker of `gate run`.

use crate::hosts::json::Object;
use crate::hosts::worker::{Additions, Ending, OneRun, Report, Worker, token_counts};

/// pi has no permissions: a tool that it has, it runs.
pub const WORKER: Worker = Worker {
    command: &["pi", "--mode", "json", "--print"],
    verifier_args: &["--tools", "read,grep,find,ls"],
    one_run: Some(OneRun::by(|folder| {
        Additions::flag("--extension", &folder.join("extensions/gate.js"))
    })),
    read_event,
    ..Worker::PLAIN
};

const USAGE_KEYS: [&str; 4] = ["input", "output", "cacheRead", "cacheWrite"];

fn read_event(event: &Object<'_>, report: &mut Report) -> bool {
    match event.text("type").as_deref() {
        Some("session") => report.session = event.name("id"),
        Some("turn_end") => read_reply(&event.object("message"), report),
        _ => return false,
    }
    true
}

/// It exits 0 after a model's error too, so only the last reply tells how it ended.
fn read_reply(reply: &Object<'_>, report: &mut Report) {
    let usage = token_counts(&reply.object("usage"), USAGE_KEYS);
    report.add_usage(reply.name("model").as_deref(), usage);
    for block in reply.objects("content") {
        if let Some(text) = block.name("text") {
            report.set_message(&text);
        }
    }
    if reply.text("stopReason").as_deref() != Some("error") {
        report.ending = Some(Ending::Finished);
        return;
    }
    // An error of the model's API starts with its HTTP status.
    let message = reply.text("errorMessage").unwrap_or_default();
    let first_word = message.split([' ', ':']).next().unwrap_or_default();
    let status = first_word.parse().ok();
    report.fail(message, status);
}
