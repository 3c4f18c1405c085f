//! Writes and removes `.gate/config.toml`. A file that a person may have edited is kept, or backed up first.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::draft::Draft;
use super::step::{Action, Step};
use super::trial::{Trial, Trials};
use super::{loopgate, loopgoal};
use crate::checks::Options;
use crate::checks::never_passed::NeverPassed;
use crate::checks::rules::Rules;
use crate::config::PROJECT_FILE;
use crate::git::Repo;
use crate::sys::files;

/// What to write, or `None` if the project keeps the file that it has.
pub fn plan(repo: &Repo, force: bool) -> Result<Option<Draft>> {
    if repo.root.join(PROJECT_FILE).exists() && !force {
        return Ok(None);
    }
    let root = &repo.root;
    let mut draft = Draft::detected(root);
    let mut imported =
        loopgate::import(root, &mut draft).context("cannot import loopgate's [tool.harness]")?;
    imported
        .extend(loopgoal::import(root, &mut draft).context("cannot import .loopgoal/config.yaml")?);
    draft.checks = imported;
    Ok(Some(draft))
}

/// Another clone of a project that was set up with failing checks sees for itself whether they still fail.
pub fn keep(repo: &Repo, options: Options<'_>) -> Result<(Step, Trial)> {
    let mut trials = Trials::new(repo, options);
    // A file with an error is reported once the hooks are in place.
    if let Ok(rules) = Rules::on_disk(repo)
        && let Some(project) = &rules.config.project
    {
        let record = NeverPassed::load(repo);
        let mut checks = rules.checks.clone();
        checks.retain(|check| {
            project.settings.checks.was_already_failing(&check.name) && !record.was_tried(check)
        });
        trials.record(&checks)?;
    }
    let step = Step::new(repo, Action::Kept, &repo.root.join(PROJECT_FILE));
    Ok((step.with_note("--force rewrites it"), trials.finish()?))
}

/// Imported checks replace the detected ones. A person wrote them, so none is left out.
pub fn write(repo: &Repo, mut draft: Draft, options: Options<'_>) -> Result<(Step, Trial)> {
    let mut trials = Trials::new(repo, options);
    if draft.checks.is_empty() {
        draft.checks = trials.of_detected()?;
    } else {
        trials.record(&draft.checks)?;
    }
    let trial = trials.finish()?;

    let path = repo.root.join(PROJECT_FILE);
    let existed = path.exists();
    if existed && !is_unedited(repo, &path) {
        draft.notes.push(back_up(repo, &path)?);
    }
    let text = draft.text(&trial);
    files::write_user_file(&path, text.as_bytes())?;
    files::write_state(&written_copy(repo), text.as_bytes())?;
    let action = if existed {
        Action::Updated
    } else {
        Action::Created
    };
    let step = Step::new(repo, action, &path).with_note(draft.notes.join("; "));
    Ok((step, trial))
}

pub fn remove(repo: &Repo, force: bool) -> Result<Option<Step>> {
    let path = repo.root.join(PROJECT_FILE);
    if !path.exists() {
        return Ok(None);
    }
    let mut step = Step::new(repo, Action::Removed, &path);
    if !is_unedited(repo, &path) {
        if !force {
            let note = "it is not as `gate init` wrote it here; --force removes it";
            return Ok(Some(Step::new(repo, Action::Kept, &path).with_note(note)));
        }
        step = step.with_note(back_up(repo, &path)?);
    }
    fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
    let _ = fs::remove_file(written_copy(repo));
    if let Some(folder) = path.parent() {
        // This fails, rightly, if anything else is in the folder.
        let _ = fs::remove_dir(folder);
    }
    Ok(Some(step))
}

/// It is compared with a copy, since the project may have grown since and would now give another draft.
fn is_unedited(repo: &Repo, path: &Path) -> bool {
    match (
        files::read_small(path),
        files::read_small(&written_copy(repo)),
    ) {
        (Some(now), Some(written)) => now.lines().eq(written.lines()),
        _ => false,
    }
}

fn written_copy(repo: &Repo) -> PathBuf {
    repo.common_dir.join("gate/config.written.toml")
}

/// Never writes over an earlier backup. Gives a note that says where this one is.
fn back_up(repo: &Repo, path: &Path) -> Result<String> {
    let content = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let mut backup = repo.state_dir().join("config.previous.toml");
    let mut number = 1;
    while backup.exists() {
        number += 1;
        backup.set_file_name(format!("config.previous.{number}.toml"));
    }
    files::write_state(&backup, &content)?;
    let name = backup.strip_prefix(&repo.root).unwrap_or(&backup);
    Ok(format!("the earlier one is saved as {}", name.display()))
}
