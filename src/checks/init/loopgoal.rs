//! Imports a project's settings from LoopGoal's `.loopgoal/config.yaml`.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use yaml_rust2::Yaml;

use super::draft::Draft;
use crate::checks::yaml;
use crate::config::checks::{Check, Run, Stage};
use crate::domain::limits::MAX_TEXT;
use crate::domain::loop_limits::Limits;
use crate::sys::files;

/// Gives the checks, and puts the other settings in `draft`.
pub fn import(root: &Path, draft: &mut Draft) -> Result<Vec<Check>> {
    let Some(text) = files::read_text(&root.join(".loopgoal/config.yaml"), MAX_TEXT)? else {
        return Ok(Vec::new());
    };
    let documents = yaml::load(&text)?;
    let settings = documents.first().unwrap_or(&Yaml::Null);
    ensure!(
        settings.is_hash() || settings.is_null(),
        "it is not a table of settings"
    );
    draft.notes.push("imported .loopgoal/config.yaml".into());
    import_limits(&settings["limits"], draft)?;
    import_agent(&settings["agent"], draft)?;

    let mut checks = Vec::new();
    for line in strings(&settings["verify"], "verify")? {
        let name = format!("verify-{}", checks.len() + 1);
        checks.push(Check::new(name, Stage::Full, Run::Shell(line)));
    }
    Ok(checks)
}

fn import_limits(limits: &Yaml, draft: &mut Draft) -> Result<()> {
    let iterations = number(&limits["iterations"], "iterations")?;
    let retries = number(&limits["max_retries"], "max_retries")?;
    for (name, limit) in [("iterations", iterations), ("retries", retries)] {
        // To LoopGoal, zero stands for the default.
        if limit > 0 {
            draft.loop_limits.push((name, limit));
        }
    }
    let defaults = Limits::default();
    if iterations > defaults.iterations || retries > defaults.retries {
        let note =
            "a project can only lower [loop] limits, so copy the higher ones to your own file";
        draft.notes.push(note.into());
    }
    Ok(())
}

fn import_agent(agent: &Yaml, draft: &mut Draft) -> Result<()> {
    let Some(program) = string(&agent["command"], "command")? else {
        return Ok(());
    };
    let mut command = vec![program];
    for arg in strings(&agent["args"], "args")? {
        command.push(arg.replace("{task}", "{prompt}"));
    }
    draft.agents.push(("loopgoal".into(), command));
    Ok(())
}

/// Zero if it is missing.
fn number(value: &Yaml, key: &str) -> Result<u32> {
    let Some(text) = string(value, key)? else {
        return Ok(0);
    };
    text.parse()
        .with_context(|| format!("`{key}` is not a whole number"))
}

/// A scalar's text, unless it is missing or blank. To LoopGoal, an unquoted `true` or `5` is text like any other.
fn string(value: &Yaml, key: &str) -> Result<Option<String>> {
    let text = match value {
        Yaml::BadValue | Yaml::Null => return Ok(None),
        Yaml::String(text) | Yaml::Real(text) => text.clone(),
        Yaml::Integer(number) => number.to_string(),
        Yaml::Boolean(flag) => flag.to_string(),
        _ => bail!("`{key}` has a list or a table where text belongs; quote it"),
    };
    if text.trim().is_empty() {
        return Ok(None);
    }
    Ok(Some(text))
}

/// A scalar counts as a list of one.
fn strings(value: &Yaml, key: &str) -> Result<Vec<String>> {
    let items = match value {
        Yaml::Array(items) => items.as_slice(),
        scalar => std::slice::from_ref(scalar),
    };
    let mut strings = Vec::new();
    for item in items {
        strings.extend(string(item, key)?);
    }
    Ok(strings)
}
