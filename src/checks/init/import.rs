//! Carries a project's settings over from loopgate and from LoopGoal. Their checks replace the detected ones.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use yaml_rust2::{Yaml, YamlLoader};

use super::draft::Draft;
use crate::checks::{Check, Run, Stage};
use crate::config::{self, commit::Behavior};
use crate::domain::limits::MAX_TEXT;
use crate::domain::loop_limits::Limits;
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
    let names_table =
        files::read_text(&file, MAX_TEXT)?.is_some_and(|text| text.contains("tool.harness"));
    let pyproject = match config::read_toml::<Pyproject>(&file) {
        Err(_) if !names_table => Pyproject::default(),
        read => read?,
    };
    let Some(old) = pyproject.tool.harness else {
        return Ok(Vec::new());
    };
    draft
        .notes
        .push("imported loopgate's [tool.harness]".into());
    draft.behavior = old.settings.behavior.unwrap_or_default();
    if draft.behavior == Behavior::Warn {
        draft
            .notes
            .push("as there, behavior is \"warn\", so containment blocks nothing".into());
    }
    draft.max_diff_lines = old
        .settings
        .error_diff_lines
        .unwrap_or(draft.max_diff_lines);

    let dirs = old
        .forbidden
        .dirs
        .iter()
        .filter(|dir| *dir != ".git/")
        .map(|dir| format!("/{dir}"));
    draft.forbidden_paths = dirs.chain(old.forbidden.files).collect();
    if !old.forbidden.patterns.is_empty() {
        draft.forbidden_patterns = old.forbidden.patterns;
        draft.patterns_allowed_in.push("*.toml".into());
    }
    for (name, command) in old.agents {
        draft.agents.push((name, command.try_into()?));
    }
    let stages = [(Stage::Preflight, old.preflight), (Stage::Full, old.gate)].into_iter();
    let entries =
        stages.flat_map(|(stage, table)| table.into_iter().map(move |entry| (stage, entry)));
    entries
        .map(|(stage, (name, run))| Ok(Check::new(name, stage, run.try_into()?)))
        .collect()
}

fn loopgoal(root: &Path, draft: &mut Draft) -> Result<Vec<Check>> {
    let Some(text) = files::read_text(&root.join(".loopgoal/config.yaml"), MAX_TEXT)? else {
        return Ok(Vec::new());
    };
    let old = YamlLoader::load_from_str(&text)?
        .into_iter()
        .next()
        .unwrap_or(Yaml::Null);
    ensure!(
        old.is_hash() || old.is_null(),
        "it is not a table of settings"
    );
    draft.notes.push("imported .loopgoal/config.yaml".into());
    let limit = |name: &str| {
        let word = word(&old["limits"][name], name)?;
        word.map_or(Ok(0), |word| word.parse::<u32>())
            .with_context(|| format!("`{name}` is not a whole number"))
    };
    let (iterations, retries, usual) = (
        limit("iterations")?,
        limit("max_retries")?,
        Limits::default(),
    );
    // There, zero stands for the default.
    let named = [("iterations", iterations), ("retries", retries)];
    draft.loop_limits = named.into_iter().filter(|(_, limit)| *limit > 0).collect();
    if iterations > usual.iterations || retries > usual.retries {
        draft.notes.push(
            "a project can only lower [loop] limits, so copy the higher ones to your own file"
                .into(),
        );
    }
    if let Some(command) = word(&old["agent"]["command"], "command")? {
        let args = words(&old["agent"]["args"], "args")?
            .into_iter()
            .map(|arg| arg.replace("{task}", "{prompt}"));
        draft.agents.push((
            "loopgoal".into(),
            std::iter::once(command).chain(args).collect(),
        ));
    }
    let lines = words(&old["verify"], "verify")?.into_iter();
    Ok(lines
        .zip(1..)
        .map(|(line, n)| Check::new(format!("verify-{n}"), Stage::Full, Run::Shell(line)))
        .collect())
}

/// A scalar's text, unless it is missing or blank. To LoopGoal, an unquoted `true` or `5` is a word like any other.
fn word(value: &Yaml, key: &str) -> Result<Option<String>> {
    Ok(match value {
        Yaml::BadValue | Yaml::Null => None,
        Yaml::String(text) | Yaml::Real(text) => {
            Some(text.clone()).filter(|text| !text.trim().is_empty())
        }
        Yaml::Integer(number) => Some(number.to_string()),
        Yaml::Boolean(truth) => Some(truth.to_string()),
        _ => bail!("`{key}` has a list or a table where text belongs; quote it"),
    })
}

fn words(list: &Yaml, key: &str) -> Result<Vec<String>> {
    let items = list
        .as_vec()
        .map_or(std::slice::from_ref(list), Vec::as_slice);
    items
        .iter()
        .filter_map(|item| word(item, key).transpose())
        .collect()
}
