//! Puts gate's lines where git will run them, and where the repository's hook manager will not write over them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::block::{MarkedFile, Position};
use super::lefthook;
use super::script::{self, BACKUP_SUFFIX, HOOKS, PROGRAM_KEY};
use super::step::{Action, Step};
use crate::git::{Repo, config};
use crate::sys::{lasting, paths, program};

/// The hooks that git would run here without calling gate. Empty if all is in place.
pub fn missing_hooks(repo: &Repo) -> Result<Vec<&'static str>> {
    Ok(missing_in(repo, &config::hooks_dir(repo)?))
}

fn missing_in(repo: &Repo, dir: &Path) -> Vec<&'static str> {
    let mut missing = Vec::new();
    for hook in HOOKS {
        let text = read_script(&script_file(dir, hook));
        let calls_gate = script::calls_gate(&text, hook) || lefthook::is_called_by(repo, &text);
        if !calls_gate || !program::is_runnable(&dir.join(hook)) {
            missing.push(hook);
        }
    }
    missing
}

pub fn were_installed_before(repo: &Repo) -> bool {
    config::get_local(repo, PROGRAM_KEY).is_some()
}

pub fn install(repo: &Repo) -> Result<Vec<Step>> {
    config::set_local(repo, PROGRAM_KEY, lasting::secure()?)?;
    let dir = config::hooks_dir(repo)?;
    let mut steps = Vec::new();
    if !is_in_repo(repo, &dir) {
        if !missing_in(repo, &dir).is_empty() {
            steps.push(outside_conflict(repo, &dir));
        }
        return Ok(steps);
    }

    steps.extend(lefthook::install(repo)?);
    let mut dirs = vec![dir.clone()];
    // husky takes over at the next `npm install`, so its scripts get the block even while it is not active.
    let husky = repo.root.join(".husky");
    if husky.is_dir() && !dir.starts_with(&husky) {
        dirs.push(husky);
    }
    for dir in dirs {
        for hook in HOOKS {
            steps.push(install_one(repo, hook, &script_file(&dir, hook))?);
        }
    }
    if dir.ends_with("_") && !missing_in(repo, &dir).is_empty() {
        let note = "git runs no hook until husky fills this folder; run `npx husky` here";
        steps.push(Step::new(repo, Action::Conflict, &dir).with_note(note));
    }
    Ok(steps)
}

fn outside_conflict(repo: &Repo, dir: &Path) -> Step {
    // An empty value gives the file system's root, and `/dev/null` is no folder.
    let are_hooks_off = dir.parent().is_none() || (dir.exists() && !dir.is_dir());
    let note = if are_hooks_off {
        "core.hooksPath turns git's hooks off; unset it, or set it to .git/hooks here, and run `gate init` again"
    } else {
        "core.hooksPath names this folder, which other repositories may share; \
         add `gate git-hook NAME \"$@\" || exit` to its pre-commit, prepare-commit-msg and pre-push"
    };
    Step::new(repo, Action::Conflict, dir).with_note(note)
}

pub fn remove(repo: &Repo) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    steps.extend(lefthook::remove(repo)?);
    // A hook manager that came later may have moved the folder, or renamed gate's script.
    let dirs = [
        config::hooks_dir(repo)?,
        repo.common_dir.join("hooks"),
        repo.root.join(".husky"),
    ];
    for dir in dirs {
        if !is_in_repo(repo, &dir) {
            continue;
        }
        for hook in HOOKS {
            for file in [script_file(&dir, hook), dir.join(format!("{hook}.old"))] {
                steps.extend(remove_one(repo, hook, &file)?);
            }
        }
    }
    config::unset_local(repo, PROGRAM_KEY)?;
    Ok(steps)
}

fn install_one(repo: &Repo, hook: &str, file: &Path) -> Result<Step> {
    let text = read_script(file);
    if lefthook::is_called_by(repo, &text) {
        return Ok(Step::new(repo, Action::Kept, file));
    }
    // husky gives its scripts to `sh`, whatever their mode. Elsewhere, one that is not executable was turned off.
    let must_be_executable = !is_in_husky(file);
    let is_turned_off =
        must_be_executable && !program::is_runnable(file) && !script::calls_gate(&text, hook);
    let is_utf8 = !text.contains(char::REPLACEMENT_CHARACTER);
    let can_hold_block = script::is_shell(&text) && is_utf8 && !is_turned_off;

    let backup = backup_file(file, hook);
    let needs_backup = file.is_symlink() || (file.exists() && !can_hold_block);
    if needs_backup {
        if is_present(&backup) {
            let note = format!(
                "{hook}{BACKUP_SUFFIX} is here from before; delete the one that you do not want"
            );
            return Ok(Step::new(repo, Action::Conflict, file).with_note(note));
        }
        rename(file, &backup)?;
    }

    let block = script::block(hook, is_present(&backup));
    let action = MarkedFile::read(file)?.write_block(&block, Position::Script)?;
    if must_be_executable || action == Action::Created {
        program::make_runnable(file)?;
    }
    let step = Step::new(repo, action, file);
    if needs_backup {
        return Ok(step.with_note(format!(
            "it runs the earlier hook, now {hook}{BACKUP_SUFFIX}"
        )));
    }
    Ok(step)
}

fn remove_one(repo: &Repo, hook: &str, file: &Path) -> Result<Option<Step>> {
    if file.is_symlink() || !script::calls_gate(&read_script(file), hook) {
        return Ok(None);
    }
    let Some(action) = MarkedFile::read(file)?.remove_block(Position::Script)? else {
        return Ok(None);
    };
    let step = Step::new(repo, action, file);
    let backup = backup_file(file, hook);
    if !is_present(&backup) {
        return Ok(Some(step));
    }
    if action != Action::Removed {
        let note = format!("it no longer runs {hook}{BACKUP_SUFFIX}, which was left beside it");
        return Ok(Some(step.with_note(note)));
    }
    rename(&backup, file)?;
    Ok(Some(step.with_note("the earlier hook is back")))
}

/// `core.hooksPath` may reach the repository through a link.
fn is_in_repo(repo: &Repo, dir: &Path) -> bool {
    let real_dir = paths::real(dir);
    let main_root = repo.main_root().unwrap_or(&repo.root);
    [&repo.root, &repo.common_dir, main_root]
        .iter()
        .any(|own| dir.starts_with(own) || real_dir.starts_with(own))
}

/// The file for a hook's own lines. husky and pre-commit each generate the script that git runs, and have it call another.
fn script_file(dir: &Path, hook: &str) -> PathBuf {
    if dir.ends_with(".husky/_") || (dir.ends_with("_") && dir.join("h").exists()) {
        dir.with_file_name(hook)
    } else if read_script(&dir.join(hook)).contains("File generated by pre-commit") {
        dir.join(format!("{hook}.legacy"))
    } else {
        dir.join(hook)
    }
}

fn is_in_husky(file: &Path) -> bool {
    let Some(dir) = file.parent() else {
        return false;
    };
    dir.ends_with(".husky") || dir.join("_/h").exists()
}

fn backup_file(file: &Path, hook: &str) -> PathBuf {
    file.with_file_name(format!("{hook}{BACKUP_SUFFIX}"))
}

/// True also for a link that leads nowhere.
fn is_present(file: &Path) -> bool {
    file.symlink_metadata().is_ok()
}

/// Empty if there is no such file.
fn read_script(file: &Path) -> String {
    let bytes = fs::read(file).unwrap_or_default();
    String::from_utf8_lossy(&bytes).into_owned()
}

fn rename(from: &Path, to: &Path) -> Result<()> {
    fs::rename(from, to)
        .with_context(|| format!("cannot move {} to {}", from.display(), to.display()))
}
