//! Imports a project's settings from loopgate's `[tool.harness]` in `pyproject.toml`.

use std::path::Path;

use anyhow::Result;
use serde::Deserialize;

use super::draft::Draft;
use crate::config::checks::{Check, Stage};
use crate::config::{self, commit::Behavior};
use crate::domain::limits::MAX_TEXT;
use crate::sys::files;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Pyproject {
    tool: Tools,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tools {
    harness: Option<Loopgate>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Loopgate {
    settings: LoopgateSettings,
    preflight: toml::Table,
    gate: toml::Table,
    agents: toml::Table,
    #[serde(rename = "FORBIDDEN")]
    forbidden: Forbidden,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LoopgateSettings {
    #[serde(deserialize_with = "config::in_any_case")]
    behavior: Option<Behavior>,
    error_diff_lines: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "UPPERCASE")]
struct Forbidden {
    dirs: Vec<String>,
    files: Vec<String>,
    patterns: Vec<String>,
}

/// Gives the checks, and puts the other settings in `draft`.
pub fn import(root: &Path, draft: &mut Draft) -> Result<Vec<Check>> {
    let Some(harness) = read(&root.join("pyproject.toml"))? else {
        return Ok(Vec::new());
    };
    draft
        .notes
        .push("imported loopgate's [tool.harness]".into());
    draft.behavior = harness.settings.behavior.unwrap_or_default();
    if draft.behavior == Behavior::Warn {
        let note = "as there, behavior is \"warn\", so containment blocks nothing";
        draft.notes.push(note.into());
    }
    if let Some(limit) = harness.settings.error_diff_lines {
        draft.max_diff_lines = limit;
    }
    import_forbidden(harness.forbidden, draft);
    for (name, command) in harness.agents {
        draft.agents.push((name, command.try_into()?));
    }

    let mut checks = Vec::new();
    for (stage, table) in [
        (Stage::Preflight, harness.preflight),
        (Stage::Full, harness.gate),
    ] {
        for (name, run) in table {
            checks.push(Check::new(name, stage, run.try_into()?));
        }
    }
    Ok(checks)
}

fn read(file: &Path) -> Result<Option<Loopgate>> {
    let Some(text) = files::read_text(file, MAX_TEXT)? else {
        return Ok(None);
    };
    match config::read_toml::<Pyproject>(file) {
        Ok(pyproject) => Ok(pyproject.tool.harness),
        Err(error) if text.contains("tool.harness") => Err(error.into()),
        // Without the table, a file that does not parse does not concern gate.
        Err(_) => Ok(None),
    }
}

fn import_forbidden(forbidden: Forbidden, draft: &mut Draft) {
    // loopgate compares both lists with a path from the top. Without the slash, a bare name would match at any depth.
    for path in forbidden.dirs.iter().chain(&forbidden.files) {
        if path != ".git/" {
            draft.forbidden_paths.push(format!("/{path}"));
        }
    }
    if !forbidden.patterns.is_empty() {
        draft.forbidden_patterns = forbidden.patterns;
        draft.patterns_allowed_in.push("*.toml".into());
    }
}
