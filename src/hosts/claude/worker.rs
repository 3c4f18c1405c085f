//! Claude Code as a worker of `gate run`.

use crate::domain::time::Time;
use crate::hosts::json::Object;
use crate::hosts::worker::{
    ANTHROPIC_KEYS, Additions, Ending, OneRun, Report, Worker, error_message, token_counts,
};

pub const WORKER: Worker = Worker {
    command: &[
        "claude",
        "-p",
        "--output-format",
        "stream-json",
        "--verbose",
    ],
    worker_args: &["--permission-mode", "acceptEdits"],
    verifier_args: &[
        "--permission-mode",
        "dontAsk",
        "--tools",
        "Read,Grep,Glob",
        "--model",
        "sonnet",
    ],
    allow_commands: Some(allowed_tools),
    one_run: Some(OneRun::by(|folder| {
        Additions::flag("--settings", &folder.join("settings.json"))
    })),
    read_event,
    ..Worker::PLAIN
};

const MODEL_USAGE_KEYS: [&str; 4] = [
    "inputTokens",
    "outputTokens",
    "cacheReadInputTokens",
    "cacheCreationInputTokens",
];

const GATE_COMMANDS: [&str; 4] = ["gate loop", "gate scan", "gate check", "gate preflight"];

fn allowed_tools(commands: &[&str]) -> Additions {
    let mut args = vec!["--allowedTools".to_owned()];
    for command in GATE_COMMANDS.iter().chain(commands) {
        args.push(format!("Bash({command})"));
        args.push(format!("Bash({command} *)"));
    }
    Additions {
        args,
        env: Vec::new(),
    }
}

fn read_event(event: &Object<'_>, report: &mut Report) -> bool {
    match event.text("type").as_deref() {
        Some("assistant") => read_message(&event.object("message"), report),
        Some("rate_limit_event") => read_rate_limit(&event.object("rate_limit_info"), report),
        // A result with a `status` or an `exitCode` is another client's.
        Some("result") if event.raw("status").or(event.raw("exitCode")).is_none() => {
            read_result(event, report);
        }
        _ => return false,
    }
    true
}

/// The result has the totals, but a worker that is killed prints none. Each part of a message repeats its usage.
fn read_message(message: &Object<'_>, report: &mut Report) {
    let id = message.text("id");
    if id == report.last_message_id {
        return;
    }
    report.last_message_id = id;
    let usage = token_counts(&message.object("usage"), ANTHROPIC_KEYS);
    report.add_usage(message.name("model").as_deref(), usage);
}

/// There may be several, each with the totals so far.
fn read_result(result: &Object<'_>, report: &mut Report) {
    read_totals(result, report);
    if let Some(cost) = result.get::<f64>("total_cost_usd")
        && cost >= 0.0
    {
        report.cost = Some(cost);
    }
    if let Some(session) = result.name("session_id") {
        report.session = Some(session);
    }
    let subagents: u64 = result.object("subagent_stats").get("spawned").unwrap_or(0);
    report.includes_subagents = subagents > 0;
    if let Some(message) = result.text("result") {
        report.set_message(&message);
    }
    for denial in result.objects("permission_denials") {
        if let Some(command) = denial.object("tool_input").name("command") {
            report.add_refused_command(&command);
        }
    }
    read_ending(result, report);
}

fn read_totals(result: &Object<'_>, report: &mut Report) {
    let by_model = result.object("modelUsage");
    if by_model.fields().next().is_none() {
        report.set_usage(token_counts(&result.object("usage"), ANTHROPIC_KEYS));
        return;
    }
    report.usage.clear();
    for (model, counts) in by_model.fields() {
        if let Some(counts) = Object::parse(counts.get()) {
            report.add_usage(Some(model), token_counts(&counts, MODEL_USAGE_KEYS));
        }
    }
}

fn read_ending(result: &Object<'_>, report: &mut Report) {
    let subtype = result.text("subtype").unwrap_or_default();
    let reason = result.text("terminal_reason").unwrap_or_default();
    let cut_short = match (subtype.as_str(), reason.as_str()) {
        ("error_max_turns", _) => Some("it reached its limit of turns"),
        ("error_max_budget_usd", _) => Some("it spent its own budget"),
        (_, "hook_stopped") => Some("a hook stopped it"),
        _ => None,
    };
    if let Some(why) = cut_short {
        report.ending = Some(Ending::CutShort(why.into()));
        return;
    }
    // The subtype is `success` even after an API error.
    if !result.flag("is_error") && reason != "api_error" {
        report.ending = Some(Ending::Finished);
        return;
    }
    let message = match result.name("result").or(error_message(result)) {
        Some(message) => message,
        None if reason.is_empty() => subtype,
        None => reason,
    };
    report.fail(message, result.get("api_error_status"));
}

/// A subscription's usage window. Most of these events only say that there is room left in it.
fn read_rate_limit(info: &Object<'_>, report: &mut Report) {
    let is_rejected = info.text("status").as_deref() == Some("rejected");
    report.limit_resets_at = None;
    if is_rejected && !info.flag("isUsingOverage") {
        report.limit_resets_at = info.get("resetsAt").map(Time::from_seconds);
    }
}
