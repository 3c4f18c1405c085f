//! Carries a project's settings over from loopgate and from LoopGoal. Their checks replace the detected ones.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::draft::Draft;
use crate::checks::{Check, Run, Stage};
use crate::config::{self, commit::Behavior};
use crate::domain::limits::MAX_TEXT;
use crate::domain::loops;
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

#[derive(Default, Deserialize)]
#[serde(default)]
struct LoopGoal {
    agent: Option<Agent>,
    verify: Option<Vec<String>>,
    limits: Option<Limits>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Agent {
    command: String,
    args: Option<Vec<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Limits {
    iterations: u32,
    max_retries: u32,
}

pub fn apply(root: &Path, draft: &mut Draft) -> Result<()> {
    let mut checks = loopgate(root, draft).context("cannot import loopgate's [tool.harness]")?;
    checks.extend(loopgoal(root, draft).context("cannot import .loopgoal/config.yaml")?);
    if !checks.is_empty() {
        draft.checks = checks;
    }
    Ok(())
}

fn loopgate(root: &Path, draft: &mut Draft) -> Result<Vec<Check>> {
    let file = root.join("pyproject.toml");
    // Without the table, a `pyproject.toml` that does not parse is no business of gate's.
    let names_table = files::read_text(&file, MAX_TEXT)?.is_some_and(|text| text.contains("tool.harness"));
    let pyproject = match config::read_toml::<Pyproject>(&file) {
        Err(_) if !names_table => Pyproject::default(),
        read => read?,
    };
    let Some(old) = pyproject.tool.harness else { return Ok(Vec::new()) };
    draft.notes.push("imported loopgate's [tool.harness]".into());
    draft.behavior = old.settings.behavior.unwrap_or_default();
    if draft.behavior == Behavior::Warn {
        draft.notes.push("as there, behavior is \"warn\", so containment blocks nothing".into());
    }
    draft.max_diff_lines = old.settings.error_diff_lines.unwrap_or(draft.max_diff_lines);

    let dirs = old.forbidden.dirs.iter().filter(|dir| *dir != ".git/").map(|dir| format!("/{dir}"));
    draft.forbidden_paths = dirs.chain(old.forbidden.files).collect();
    if !old.forbidden.patterns.is_empty() {
        draft.forbidden_patterns = old.forbidden.patterns;
        draft.patterns_allowed_in.push("*.toml".into());
    }
    for (name, command) in old.agents {
        draft.agents.push((name, command.try_into()?));
    }
    let stages = [(Stage::Preflight, old.preflight), (Stage::Full, old.gate)].into_iter();
    let entries = stages.flat_map(|(stage, table)| table.into_iter().map(move |entry| (stage, entry)));
    entries.map(|(stage, (name, run))| Ok(Check::new(name, stage, run.try_into()?))).collect()
}

fn loopgoal(root: &Path, draft: &mut Draft) -> Result<Vec<Check>> {
    let Some(text) = files::read_text(&root.join(".loopgoal/config.yaml"), MAX_TEXT)? else { return Ok(Vec::new()) };
    let old: LoopGoal = serde_saphyr::from_str(&text)?;
    draft.notes.push("imported .loopgoal/config.yaml".into());
    let (agent, limits) = (old.agent.unwrap_or_default(), old.limits.unwrap_or_default());
    // There, zero stands for the default.
    let named = [("iterations", limits.iterations), ("retries", limits.max_retries)];
    draft.loop_limits = named.into_iter().filter(|(_, limit)| *limit > 0).collect();
    let usual = loops::Limits::default();
    if limits.iterations > usual.iterations || limits.max_retries > usual.retries {
        draft.notes.push("a project can only lower [loop] limits, so copy the higher ones to your own file".into());
    }
    if !agent.command.is_empty() {
        let args = agent.args.into_iter().flatten().map(|arg| arg.replace("{task}", "{prompt}"));
        draft.agents.push(("loopgoal".into(), std::iter::once(agent.command).chain(args).collect()));
    }
    let lines = old.verify.into_iter().flatten().filter(|line| !line.trim().is_empty());
    Ok(lines.zip(1..).map(|(line, n)| Check::new(format!("verify-{n}"), Stage::Full, Run::Shell(line))).collect())
}
