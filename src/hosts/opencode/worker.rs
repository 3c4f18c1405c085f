//! OpenCode as a worker of `gate run`.

use std::path::Path;

use serde_json::{Value, json};

use super::usage;
use crate::hosts::json::{self, Object};
use crate::hosts::worker::{Additions, OneRun, Report, Worker};
use crate::sys::env;

/// OpenCode allows every tool unless it is told otherwise. Of its patterns, the last one that matches wins.
pub const WORKER: Worker = Worker {
    command: &["opencode", "run", "--format", "json"],
    verifier_args: &["--agent", "plan"],
    allow_commands: Some(permissions),
    verifier_env: &[(
        "OPENCODE_PERMISSION",
        r#"{"edit":"deny","bash":"deny","webfetch":"deny","external_directory":"deny"}"#,
    )],
    one_run: Some(OneRun::by(add_plugin)),
    read_event,
    ..Worker::PLAIN
};

fn permissions(commands: &[&str]) -> Additions {
    let mut shell = json!({"*": "deny", "gate *": "allow"});
    for command in commands {
        shell[*command] = "allow".into();
        shell[format!("{command} *")] = "allow".into();
    }
    let rules = json!({"bash": shell, "webfetch": "deny", "external_directory": "deny"});
    Additions {
        args: Vec::new(),
        env: vec![("OPENCODE_PERMISSION", rules.to_string())],
    }
}

/// The user may have settings of their own in the variable.
fn add_plugin(folder: &Path) -> Additions {
    const VARIABLE: &str = "OPENCODE_CONFIG_CONTENT";
    let mut settings = match json::parse_with_comments(&env::text(VARIABLE).unwrap_or_default()) {
        Some(own @ Value::Object(_)) => own,
        _ => json!({}),
    };
    let mut plugins = settings["plugin"].as_array().cloned().unwrap_or_default();
    plugins.push(folder.join("plugins/gate.js").to_string_lossy().into());
    settings["plugin"] = plugins.into();
    Additions {
        args: Vec::new(),
        env: vec![(VARIABLE, settings.to_string())],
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
    report.session = step.name("sessionID");
    report.add_usage(None, usage::tokens(&step.object("tokens")));
    if let Some(cost) = step.get::<f64>("cost")
        && cost >= 0.0
    {
        *report.cost.get_or_insert(0.0) += cost;
    }
}
