//! Runs an installed hook line as its host would, on a call that gate always refuses. It leaves no trace.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use crate::domain::text::clipped;
use crate::hosts::Host;
use crate::sys::files;
use crate::sys::process::{Ended, Job};

const TIME_LIMIT: Duration = Duration::from_secs(20);

/// `plugin` is the plugin's folder, if the line is the plugin's.
pub fn refuses(host: Host, line: &str, plugin: Option<&Path>) -> Result<()> {
    let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
    let dir = scratch.path();
    let (config, grants, output, errors) = ["config.toml", "grants.json", "out", "err"]
        .map(|name| dir.join(name))
        .into();
    files::write_state(&config, b"notify = false")?;

    let mut command = Command::new("sh");
    command
        .current_dir(dir)
        .env("TMPDIR", dir)
        .env("GATE_NO_BUILD", "1");
    command
        .env("GATE_CONFIG", &config)
        .env("GATE_GRANTS", &grants)
        .env("GATE_STATE", dir.join("state"));
    command
        .env_remove("CLAUDE_ENV_FILE")
        .env_remove("DROID_PLUGIN_ROOT")
        .env_remove("PLUGIN_ROOT");
    if let Some(folder) = plugin {
        let own = match host {
            Host::Claude => "CLAUDE_PLUGIN_ROOT",
            Host::Droid => "DROID_PLUGIN_ROOT",
            Host::Codex => "PLUGIN_ROOT",
        };
        command.env("CLAUDE_PLUGIN_ROOT", folder).env(own, folder);
    }
    command.args(["-c", line]);

    let input = edit_of(&grants, host, dir).to_string().into_bytes();
    let job = Job {
        input,
        error_log: Some(errors.clone()),
        timeout: Some(TIME_LIMIT),
        ..Job::new(command, output.clone())
    };
    let ended = job.run()?;
    let read = |file: &Path| files::read_small(file).unwrap_or_default();
    let answer: Value = serde_json::from_str(&read(&output)).unwrap_or_default();
    match (ended, answer["systemMessage"].as_str()) {
        (Ended::Exited(0), _) if answer["hookSpecificOutput"]["permissionDecision"] == "deny" => {
            Ok(())
        }
        (Ended::Exited(0), Some(message)) => bail!("the hook says: {}", clipped(message, 300)),
        (Ended::Exited(0), None) => bail!("the hook let an edit of gate's grants through"),
        (Ended::Exited(code), _) => bail!(
            "the hook ended with code {code}: {}",
            clipped(read(&errors).trim(), 300)
        ),
        (Ended::TimedOut | Ended::Cancelled, _) => {
            bail!("the hook gave no answer in {} s", TIME_LIMIT.as_secs())
        }
        (Ended::NotFound, _) => bail!("there is no `sh` on PATH to run the hook with"),
    }
}

fn edit_of(file: &Path, host: Host, cwd: &Path) -> Value {
    let (file, cwd) = (file.to_string_lossy(), cwd.to_string_lossy());
    let patch = format!("*** Begin Patch\n*** Add File: {file}\n+[]\n*** End Patch\n");
    let (tool, input) = match host {
        Host::Claude => ("Write", json!({"file_path": file, "content": "[]"})),
        Host::Droid => ("Create", json!({"file_path": file, "content": "[]"})),
        Host::Codex => ("apply_patch", json!({"command": patch})),
    };
    json!({"hook_event_name": "PreToolUse", "session_id": "doctor", "cwd": cwd, "tool_name": tool, "tool_input": input})
}
