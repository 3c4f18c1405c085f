//! `gate preflight` and `gate check`: running checks, their receipts and their errors.

mod errors;
mod receipts;
mod running;

use serde_json::Value;

use crate::sandbox::Sandbox;

fn with_config(config: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.project_config(config);
    sandbox
}

/// `name status` for each check of a `--json` result.
fn statuses(result: &Value) -> Vec<String> {
    let line = |check: &Value| {
        format!(
            "{} {}",
            check["name"].as_str().unwrap(),
            check["status"].as_str().unwrap()
        )
    };
    result["checks"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}
