//! The built-in agents that are not hosts: gate can start them and read their output, but has no hooks in them.

use serde_json::json;

use super::report::{Ending, Report, error_message};
use super::table::{Permissions, RecoverableError, Worker};
use crate::domain::usage::Usage;
use crate::hosts::json::Object;

pub(super) const ALL: [(&str, &Worker); 4] = [
    ("gemini", &GEMINI),
    ("copilot", &COPILOT),
    ("opencode", &OPENCODE),
    ("agy", &ANTIGRAVITY),
];

const GEMINI: Worker = Worker {
    command: &["gemini", "--output-format", "stream-json"],
    worker_args: &["--approval-mode", "auto_edit"],
    verifier_args: &["--approval-mode", "default"],
    can_run_gate: false,
    read_event: read_gemini_event,
    recoverable_errors: &[RecoverableError {
        text: "session turns",
        reason: "it reached its limit of turns",
    }],
    ..Worker::PLAIN
};

const COPILOT: Worker = Worker {
    command: &["copilot", "-p", "{prompt}", "--silent", "--no-ask-user"],
    worker_args: &["--allow-tool", "write", "--allow-tool", "shell(gate:*)"],
    verifier_args: &["--deny-tool", "write", "--deny-tool", "shell"],
    allow_commands: Some(copilot_permissions),
    ..Worker::PLAIN
};

/// OpenCode allows every tool unless it is told otherwise. Of its patterns, the last one that matches wins.
const OPENCODE: Worker = Worker {
    command: &["opencode", "run", "--format", "json"],
    verifier_args: &["--agent", "plan"],
    allow_commands: Some(opencode_permissions),
    verifier_env: &[(
        "OPENCODE_PERMISSION",
        r#"{"edit":"deny","bash":"deny","webfetch":"deny","external_directory":"deny"}"#,
    )],
    read_event: read_opencode_event,
    ..Worker::PLAIN
};

/// Without `--print-timeout` it gives up after five minutes.
const ANTIGRAVITY: Worker = Worker {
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
    read_event: read_antigravity_event,
    ..Worker::PLAIN
};

fn copilot_permissions(commands: &[&str]) -> Permissions {
    let mut permissions = Permissions::default();
    for command in commands {
        permissions.args.push("--allow-tool".to_owned());
        permissions.args.push(format!("shell({command}:*)"));
    }
    permissions
}

fn opencode_permissions(commands: &[&str]) -> Permissions {
    let mut shell = json!({"*": "deny", "gate *": "allow"});
    for command in commands {
        shell[*command] = "allow".into();
        shell[format!("{command} *")] = "allow".into();
    }
    let rules = json!({"bash": shell, "webfetch": "deny", "external_directory": "deny"});
    Permissions {
        args: Vec::new(),
        env: vec![("OPENCODE_PERMISSION", rules.to_string())],
    }
}

fn read_gemini_event(event: &Object<'_>, report: &mut Report) -> bool {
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

fn read_opencode_event(event: &Object<'_>, report: &mut Report) -> bool {
    match event.text("type").as_deref() {
        Some("text") => {
            if let Some(text) = event.object("part").text("text") {
                report.set_message(&text);
            }
        }
        Some("step_finish") => read_opencode_step(&event.object("part"), report),
        _ => return false,
    }
    true
}

fn read_opencode_step(step: &Object<'_>, report: &mut Report) {
    let tokens = step.object("tokens");
    let cache = tokens.object("cache");
    let output: u64 = tokens.get("output").unwrap_or(0);
    let usage = Usage {
        input_tokens: tokens.get("input").unwrap_or(0),
        output_tokens: output.saturating_add(tokens.get("reasoning").unwrap_or(0)),
        cache_read_tokens: cache.get("read").unwrap_or(0),
        cache_write_tokens: cache.get("write").unwrap_or(0),
    };
    report.add_usage(None, usage);
    if let Some(cost) = step.get::<f64>("cost")
        && cost >= 0.0
    {
        *report.cost.get_or_insert(0.0) += cost;
    }
}

/// Its events have an `event` field in place of `type`.
fn read_antigravity_event(event: &Object<'_>, report: &mut Report) -> bool {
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

fn ending_by_status(result: &Object<'_>) -> Ending {
    let status = result.text("status").unwrap_or_default();
    if status.eq_ignore_ascii_case("error") {
        Ending::Error(error_message(result).unwrap_or_default())
    } else {
        Ending::Finished
    }
}

/// Google's clients report no cache writes.
fn google_usage(counts: &Object<'_>, cache_read_key: &str) -> Usage {
    Usage {
        input_tokens: counts.get("input_tokens").unwrap_or(0),
        output_tokens: counts.get("output_tokens").unwrap_or(0),
        cache_read_tokens: counts.get(cache_read_key).unwrap_or(0),
        cache_write_tokens: 0,
    }
}
