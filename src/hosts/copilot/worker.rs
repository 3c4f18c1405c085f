//! GitHub Copilot CLI as a worker of `gate run`.

use super::usage;
use crate::hosts::json::Object;
use crate::hosts::usage::Position;
use crate::hosts::worker::{Additions, Ending, OneRun, Report, Worker};

pub const WORKER: Worker = Worker {
    command: &[
        "copilot",
        "-p",
        "{prompt}",
        "--output-format",
        "json",
        "--no-ask-user",
    ],
    worker_args: &["--allow-tool", "write", "--allow-tool", "shell(gate:*)"],
    verifier_args: &["--deny-tool", "write", "--deny-tool", "shell"],
    allow_commands: Some(permissions),
    one_run: Some(OneRun {
        files: &[(
            "plugin.json",
            r#"{"name":"gate","hooks":"hooks/gate.json"}"#,
        )],
        load: |folder| Additions::flag("--plugin-dir", folder),
    }),
    read_event,
    after_exit: read_saved_usage,
    ..Worker::PLAIN
};

fn permissions(commands: &[&str]) -> Additions {
    let mut additions = Additions::default();
    for command in commands {
        additions.args.push("--allow-tool".to_owned());
        additions.args.push(format!("shell({command}:*)"));
    }
    additions
}

fn read_event(event: &Object<'_>, report: &mut Report) -> bool {
    let data = event.object("data");
    match event.text("type").as_deref() {
        Some("assistant.message") => {
            if event.raw("agentId").is_none()
                && let Some(text) = data.name("content")
            {
                report.set_message(&text);
            }
        }
        Some("session.error") => {
            report.fail(
                data.text("message").unwrap_or_default(),
                data.get("statusCode"),
            );
        }
        Some("result") if event.raw("exitCode").is_some() => {
            report.session = event.name("sessionId");
            if event.get("exitCode") == Some(0) {
                report.ending = Some(Ending::Finished);
            }
        }
        _ => return false,
    }
    true
}

/// It prints no tokens.
fn read_saved_usage(report: &mut Report) {
    if report.usage.is_empty()
        && let Some(session) = &report.session
        && let file = usage::transcript(session)
        && let Ok(reading) = usage::USAGE.read(&file, Position::default())
    {
        for request in reading.requests {
            report.includes_subagents |= request.agent.is_some();
            report.add_usage(Some(&request.model), request.usage);
        }
    }
}
