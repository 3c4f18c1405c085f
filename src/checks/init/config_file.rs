//! Writes and removes `.gate/config.toml`. A file that a person may have edited is kept, or saved first.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::draft::Draft;
use super::{Action, Step, import};
use crate::config::PROJECT_FILE;
use crate::git::Repo;
use crate::sys::files;

pub fn install(repo: &Repo, force: bool) -> Result<Step> {
    let path = repo.root.join(PROJECT_FILE);
    if path.exists() && !force {
        return Ok(Step::new(repo, Action::Kept, &path).noting("--force rewrites it"));
    }
    let draft = draft(&repo.root)?;
    let (mut notes, existed) = (draft.notes.clone(), path.exists());
    // A copy of gate's own text must not take the place of a person's.
    if existed && !is_as_written(repo, &path) {
        notes.push(save_copy(repo, &path)?);
    }
    files::write_user_file(&path, draft.text().as_bytes())?;
    files::write_state(&as_written(repo), draft.text().as_bytes())?;
    Ok(Step::new(
        repo,
        if existed {
            Action::Updated
        } else {
            Action::Created
        },
        &path,
    )
    .noting(notes.join("; ")))
}

pub fn remove(repo: &Repo, force: bool) -> Result<Option<Step>> {
    let path = repo.root.join(PROJECT_FILE);
    if !path.exists() {
        return Ok(None);
    }
    let is_as_written = is_as_written(repo, &path);
    if !is_as_written && !force {
        return Ok(Some(Step::new(repo, Action::Kept, &path).noting(
            "it is not as `gate init` wrote it here; --force removes it",
        )));
    }
    let note = (!is_as_written)
        .then(|| save_copy(repo, &path))
        .transpose()?;
    fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
    let _ = fs::remove_file(as_written(repo));
    // This fails, rightly, if anything else is in the folder.
    let _ = path.parent().map(fs::remove_dir);
    Ok(Some(Step {
        note,
        ..Step::new(repo, Action::Removed, &path)
    }))
}

/// By a copy, since the project may have grown since and would now give another draft.
fn is_as_written(repo: &Repo, path: &Path) -> bool {
    let texts = files::read_small(path).zip(files::read_small(&as_written(repo)));
    texts.is_some_and(|(now, then)| now.lines().eq(then.lines()))
}

fn as_written(repo: &Repo) -> PathBuf {
    repo.common_dir.join("gate/config.written.toml")
}

fn draft(root: &Path) -> Result<Draft> {
    let mut draft = Draft::detected(root);
    import::apply(root, &mut draft)?;
    Ok(draft)
}

fn save_copy(repo: &Repo, path: &Path) -> Result<String> {
    let copy = repo.state_dir().join("config.previous.toml");
    files::write_state(
        &copy,
        &fs::read(path).with_context(|| format!("cannot read {}", path.display()))?,
    )?;
    Ok(format!(
        "the earlier one is saved as {}",
        copy.strip_prefix(&repo.root).unwrap_or(&copy).display()
    ))
}
