//! Runs an installed hook line as its host would, on a call that gate always refuses. It leaves no trace.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde_json::Value;

use crate::domain::text::clipped;
use crate::hosts::Host;
use crate::sys::process::{Ended, Job};
use crate::sys::{files, process, program};

const TIMEOUT: Duration = Duration::from_secs(20);
const MAX_QUOTE: usize = 300;

/// `plugin` is the plugin's folder, if the line is the plugin's.
pub fn expect_denial(host: Host, line: &str, plugin: Option<&Path>) -> Result<()> {
    let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
    let dir = scratch.path();
    let config = dir.join("config.toml");
    let grants = dir.join("grants.json");
    let output = dir.join("out");
    let errors = dir.join("err");
    files::write_state(&config, b"notify = false")?;

    let mut command = process::shell(line);
    if plugin.is_some() {
        command = program::sh();
        command.args(["-c", line]);
    }
    command
        .current_dir(dir)
        .env("TMPDIR", dir)
        .env("GATE_NO_BUILD", "1")
        .env("GATE_CONFIG", &config)
        .env("GATE_GRANTS", &grants)
        .env("GATE_STATE", dir.join("state"));
    set_plugin_root(&mut command, host, plugin);

    let probe = &host.install.probe;
    let payload = (probe.edit)(&grants.to_string_lossy(), &dir.to_string_lossy());
    let job = Job {
        input: payload.to_string().into_bytes(),
        error_log: Some(errors.clone()),
        timeout: Some(TIMEOUT),
        ..Job::new(command, output.clone())
    };
    match job.run()? {
        Ended::Exited(0) => {}
        Ended::Exited(code) => {
            let said = files::read_small(&errors).unwrap_or_default();
            let said = clipped(said.trim(), MAX_QUOTE);
            bail!("the hook ended with code {code}: {said}");
        }
        Ended::TimedOut | Ended::Cancelled => {
            bail!("the hook gave no answer in {} s", TIMEOUT.as_secs());
        }
        Ended::NotFound => bail!("there is no `sh` on PATH to run the hook with"),
    }

    let reply = files::read_small(&output).unwrap_or_default();
    let reply: Value = serde_json::from_str(&reply).unwrap_or_default();
    if (probe.is_denial)(&reply) {
        return Ok(());
    }
    match reply["systemMessage"].as_str() {
        Some(message) => bail!("the hook says: {}", clipped(message, MAX_QUOTE)),
        None => bail!("the hook let an edit of gate's grants through"),
    }
}

/// `doctor` may itself run inside some host, whose variables would mislead the hook.
fn set_plugin_root(command: &mut Command, host: Host, plugin: Option<&Path>) {
    for other in Host::ALL.iter() {
        for variable in other.install.plugins.root_variables {
            command.env_remove(variable);
        }
    }
    if let Some(folder) = plugin {
        for variable in host.install.plugins.root_variables {
            command.env(variable, folder);
        }
    }
}
