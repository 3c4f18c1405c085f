//! OpenCode as a worker of `gate run`.

use serde_json::json;

use crate::domain::usage::Usage;
use crate::hosts::json::Object;
use crate::hosts::worker::{Permissions, Report, Worker};

/// OpenCode allows every tool unless it is told otherwise. Of its patterns, the last one that matches wins.
pub const WORKER: Worker = Worker {
    command: &["opencode", "run", "--format", "json"],
    verifier_args: &["--agent", "plan"],
    allow_commands: Some(permissions),
    verifier_env: &[(
        "OPENCODE_PERMISSION",
        r#"{"edit":"deny","bash":"deny","webfetch":"deny","external_directory":"deny"}"#,
    )],
    read_event,
    ..Worker::PLAIN
};

fn permissions(commands: &[&str]) -> Permissions {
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

fn read_event(event: &Object<'_>, report: &mut Report) -> bool {
    match event.text("type").as_deref() {
        Some("text") => {
            if let Some(text) = event.object("part").text("text") {
                report.set_message(&text);
            }
        }
        Some("step_finish") => read_step(&event.object("part"), report),
        _ => return false,
    }
    true
}

fn read_step(step: &Object<'_>, report: &mut Report) {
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
