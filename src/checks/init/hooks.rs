//! Puts gate's lines where git will run them, and where the repository's hook manager will not write over them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::block::{Marked, Position};
use super::script::{self, HOOKS, PROGRAM_KEY, SET_ASIDE};
use super::{Action, Step, lefthook};
use crate::git::Repo;
use crate::sys::{env, paths, program};

/// The hooks that git would run here without calling gate. Empty if all is in place.
pub fn missing_hooks(repo: &Repo) -> Result<Vec<&'static str>> {
    let dir = hooks_dir(repo)?;
    let calls_gate = |hook: &&str| {
        let script = content(&slot(&dir, hook));
        program::is_runnable(&dir.join(hook))
            && (script.contains(&script::signature(hook)) || lefthook::is_called_by(repo, &script))
    };
    Ok(HOOKS.into_iter().filter(|hook| !calls_gate(hook)).collect())
}

pub fn recorded_program(repo: &Repo) -> Option<String> {
    repo.git(["config", "--local", PROGRAM_KEY]).text().ok()
}

pub fn install(repo: &Repo) -> Result<Vec<Step>> {
    repo.git(["config", "--local", PROGRAM_KEY])
        .arg(env::this_program()?)
        .run()?;
    let dir = hooks_dir(repo)?;
    if !is_own(repo, &dir) {
        let note = "core.hooksPath names this folder, which other repositories may share; \
                    add `gate git-hook NAME \"$@\" || exit` to its pre-commit, prepare-commit-msg and pre-push";
        let step = Step::new(repo, Action::Conflict, &dir).noting(note);
        return Ok(if missing_hooks(repo)?.is_empty() {
            Vec::new()
        } else {
            vec![step]
        });
    }
    let mut steps: Vec<Step> = lefthook::install(repo)?.into_iter().collect();
    for (hook, file) in slots(repo, &dir) {
        steps.push(install_one(repo, hook, &file)?);
    }
    if dir.ends_with("_") && !missing_hooks(repo)?.is_empty() {
        let note = "git runs no hook until husky fills this folder; run `npx husky` here";
        steps.push(Step::new(repo, Action::Conflict, &dir).noting(note));
    }
    Ok(steps)
}

pub fn remove(repo: &Repo) -> Result<Vec<Step>> {
    let mut steps: Vec<Step> = lefthook::remove(repo)?.into_iter().collect();
    // A hook manager that came later may have moved the folder, or renamed gate's script.
    let dirs = [
        hooks_dir(repo)?,
        repo.common_dir.join("hooks"),
        repo.root.join(".husky"),
    ];
    for (dir, hook) in dirs
        .iter()
        .filter(|dir| is_own(repo, dir))
        .flat_map(|dir| HOOKS.map(|hook| (dir, hook)))
    {
        for file in [slot(dir, hook), dir.join(format!("{hook}.old"))] {
            if !file.is_symlink() && content(&file).contains(&script::signature(hook)) {
                steps.extend(remove_one(repo, hook, &file)?);
            }
        }
    }
    if recorded_program(repo).is_some() {
        repo.git(["config", "--local", "--unset-all", PROGRAM_KEY])
            .run()?;
    }
    Ok(steps)
}

fn install_one(repo: &Repo, hook: &str, file: &Path) -> Result<Step> {
    let script = content(file);
    if lefthook::is_called_by(repo, &script) {
        return Ok(Step::new(repo, Action::Kept, file));
    }
    // husky gives its scripts to `sh`, whatever their mode. Elsewhere, one that is not executable was turned off.
    let needs_mode = !is_in_husky(file);
    let is_off =
        needs_mode && !program::is_runnable(file) && !script.contains(&script::signature(hook));
    let takes_block =
        script::is_shell(&script) && !script.contains(char::REPLACEMENT_CHARACTER) && !is_off;
    let aside = set_aside(file, hook);
    let makes_way = file.is_symlink() || (file.exists() && !takes_block);
    if makes_way {
        if aside.symlink_metadata().is_ok() {
            let note = format!(
                "{hook}{SET_ASIDE} is here from before; delete the one that you do not want"
            );
            return Ok(Step::new(repo, Action::Conflict, file).noting(note));
        }
        rename(file, &aside)?;
    }
    let block = script::block(hook, aside.symlink_metadata().is_ok());
    let step = Step::new(
        repo,
        Marked::read(file)?.put(&block, Position::Script)?,
        file,
    );
    if needs_mode || step.action == Action::Created {
        program::make_runnable(file)?;
    }
    Ok(if makes_way {
        step.noting(format!("it runs the earlier hook, now {hook}{SET_ASIDE}"))
    } else {
        step
    })
}

fn remove_one(repo: &Repo, hook: &str, file: &Path) -> Result<Option<Step>> {
    let Some(action) = Marked::read(file)?.take_out(Position::Script)? else {
        return Ok(None);
    };
    let (step, aside) = (Step::new(repo, action, file), set_aside(file, hook));
    if aside.symlink_metadata().is_err() {
        return Ok(Some(step));
    }
    if action != Action::Removed {
        return Ok(Some(step.noting(format!(
            "it no longer runs {hook}{SET_ASIDE}, which was left beside it"
        ))));
    }
    rename(&aside, file)?;
    Ok(Some(step.noting("the earlier hook is back")))
}

fn hooks_dir(repo: &Repo) -> Result<PathBuf> {
    let printed = repo.git(["rev-parse", "--git-path", "hooks"]).bytes()?;
    Ok(paths::lexical(&repo.root.join(paths::from_bytes(
        printed.strip_suffix(b"\n").unwrap_or(&printed),
    ))))
}

fn is_own(repo: &Repo, dir: &Path) -> bool {
    [
        &repo.root,
        &repo.common_dir,
        repo.main_root().unwrap_or(&repo.root),
    ]
    .iter()
    .any(|own| dir.starts_with(own))
}

/// husky takes over at the next `npm install`, so its scripts get the block even while it is not active.
fn slots(repo: &Repo, dir: &Path) -> Vec<(&'static str, PathBuf)> {
    let husky =
        Some(repo.root.join(".husky")).filter(|husky| husky.is_dir() && !dir.starts_with(husky));
    std::iter::once(dir)
        .chain(husky.as_deref())
        .flat_map(|dir| HOOKS.map(|hook| (hook, slot(dir, hook))))
        .collect()
}

/// The file for a hook's own lines. husky and pre-commit each generate the script that git runs, and have it call another.
fn slot(dir: &Path, hook: &str) -> PathBuf {
    if dir.ends_with(".husky/_") || (dir.ends_with("_") && dir.join("h").exists()) {
        dir.with_file_name(hook)
    } else if content(&dir.join(hook)).contains("File generated by pre-commit") {
        dir.join(format!("{hook}.legacy"))
    } else {
        dir.join(hook)
    }
}

fn is_in_husky(file: &Path) -> bool {
    file.parent()
        .is_some_and(|dir| dir.ends_with(".husky") || dir.join("_/h").exists())
}

fn set_aside(file: &Path, hook: &str) -> PathBuf {
    file.with_file_name(format!("{hook}{SET_ASIDE}"))
}

fn content(file: &Path) -> String {
    fs::read(file)
        .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
        .unwrap_or_default()
}

fn rename(from: &Path, to: &Path) -> Result<()> {
    fs::rename(from, to)
        .with_context(|| format!("cannot move {} to {}", from.display(), to.display()))
}
