//! What deleting files and folders would destroy, and how work is told from build output.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::history;
use super::loss::{Held, Stake};
use super::worktree::Worktree;
use crate::domain::patterns::PathPatterns;
use crate::git::Repo;
use crate::rules::paths::SECRETS;
use crate::sys::entry::{self, Form};

/// Never anybody's work, even where nobody has ignored them.
const CACHES: &str = "node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .nox .venv *.egg-info *.pyc \
    .DS_Store Thumbs.db .eslintcache .coverage";

/// Made by a tool, if they are ignored.
const OUTPUT: &str = "target dist build out bin obj vendor venv coverage htmlcov tmp temp logs _build deps Pods \
    DerivedData .cache .next .nuxt .svelte-kit .turbo .parcel-cache .gradle .terraform .yarn .pnpm-store .gate \
    *.o *.a *.d *.so *.dylib *.dll *.exe *.obj *.class *.jar *.pyo *.whl *.tgz *.wasm *.map *.min.js *.min.css \
    *.log *.tmp *.swp *.bak *.orig *~ *.pid *.lock *-lock.json *.out *.test *.prof *.profraw *.tsbuildinfo \
    .coverage.* coverage.* lcov.info";

/// With the secrets, the ignored files that people write by hand and cannot make again.
const SETTINGS: &str =
    ".envrc *.env *.local *.local.* local.* local_settings.py *.tfvars *.tfstate";

/// An ignored folder with more entries than this is taken for output.
const MAX_IGNORED_ENTRIES: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    /// The command names what it deletes, so of ignored files only secrets and settings are worth a question.
    Named,
    /// It takes whatever it finds, so any ignored file is, unless it looks generated.
    Sweeping,
}

/// Adds to `stake` all that is at or below `doomed`. A linked worktree among it gets a stake of its own.
pub fn measure(
    worktree: &Worktree,
    stake: Stake,
    doomed: &[PathBuf],
    aim: Aim,
) -> Result<Vec<Stake>> {
    let mut survey = Survey::new(worktree, stake, doomed, aim);
    survey.uncommitted(true)?;
    if survey.stake.holds_work() || worktree.repo.root.join(".gitmodules").exists() {
        survey.committed()?;
    }
    Ok(survey.finish())
}

/// As [`measure`], for `git clean`, which leaves tracked files alone.
pub fn measure_untracked(worktree: &Worktree, doomed: &[PathBuf]) -> Result<Vec<Stake>> {
    let mut survey = Survey::new(worktree, Stake::new(&worktree.repo), doomed, Aim::Sweeping);
    survey.uncommitted(false)?;
    Ok(survey.finish())
}

/// A worktree that goes altogether. The first stake is its own.
pub fn whole(repo: Repo) -> Result<Vec<Stake>> {
    let (worktree, top) = (Worktree::open(repo)?, [PathBuf::new()]);
    let mut survey = Survey::new(&worktree, Stake::new(&worktree.repo), &top, Aim::Named);
    survey.uncommitted(true)?;
    let repo = &worktree.repo;
    if repo.common_dir.starts_with(&repo.root) {
        if survey.stake.holds_work() || history::has_unpushed(&worktree)? {
            survey.stake.repositories.push(repo.root.clone());
        }
    } else if repo.git_dir != repo.common_dir && worktree.branch()?.is_none() {
        survey
            .stake
            .branches
            .extend(history::moved_head(&worktree, None)?);
    }
    Ok(survey.finish())
}

struct Survey<'a> {
    worktree: &'a Worktree,
    doomed: &'a [PathBuf],
    lookup: BTreeSet<&'a Path>,
    aim: Aim,
    stake: Stake,
    others: Vec<Stake>,
    caches: PathPatterns,
    output: PathPatterns,
    precious: PathPatterns,
}

impl<'a> Survey<'a> {
    fn new(worktree: &'a Worktree, stake: Stake, doomed: &'a [PathBuf], aim: Aim) -> Self {
        Self {
            worktree,
            doomed,
            lookup: doomed.iter().map(PathBuf::as_path).collect(),
            aim,
            stake,
            others: Vec::new(),
            caches: PathPatterns::new(CACHES.split_whitespace()),
            output: PathPatterns::new(CACHES.split_whitespace().chain(OUTPUT.split_whitespace())),
            precious: PathPatterns::new(SECRETS.iter().copied().chain(SETTINGS.split_whitespace())),
        }
    }

    fn finish(self) -> Vec<Stake> {
        std::iter::once(self.stake).chain(self.others).collect()
    }

    fn goes(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.lookup.contains(above))
    }

    fn uncommitted(&mut self, with_tracked: bool) -> Result<()> {
        if self.doomed.is_empty() {
            return Ok(());
        }
        let root = &self.worktree.repo.root;
        for status in self.worktree.all_but_clean(self.doomed)? {
            if status.is_ignored() {
                // git names the ignored folder even when only a part of it goes.
                let parts = self
                    .doomed
                    .iter()
                    .filter(|part| part.starts_with(&status.path));
                let going: Vec<&PathBuf> = if self.goes(&status.path) {
                    vec![&status.path]
                } else {
                    parts.collect()
                };
                going.into_iter().try_for_each(|path| self.ignored(path))?;
                continue;
            }
            let counts = if status.is_untracked() {
                !self.caches.covers(&status.path)
            } else {
                with_tracked
            };
            match entry::look(root, &status.path).filter(|_| counts && self.goes(&status.path)) {
                Some(metadata) if metadata.is_dir() => drop(self.nested(&status.path)?),
                Some(_) => self.stake.hold(
                    status.path,
                    Held {
                        is_work: true,
                        is_ignored: false,
                    },
                ),
                None => {}
            }
        }
        Ok(())
    }

    fn committed(&mut self) -> Result<()> {
        if self.doomed.is_empty() {
            return Ok(());
        }
        for path in self.worktree.index(self.doomed)?.into_keys() {
            match entry::look(&self.worktree.repo.root, &path).filter(|_| self.goes(&path)) {
                Some(metadata) if metadata.is_dir() => drop(self.nested(&path)?),
                Some(_) => self.stake.hold(
                    path,
                    Held {
                        is_work: false,
                        is_ignored: false,
                    },
                ),
                None => {}
            }
        }
        Ok(())
    }

    fn ignored(&mut self, top: &Path) -> Result<()> {
        let root = &self.worktree.repo.root;
        let (mut waiting, mut found, mut seen) = (vec![top.to_owned()], Vec::new(), 0);
        while let Some(path) = waiting.pop() {
            let Ok(metadata) = root.join(&path).symlink_metadata() else {
                continue;
            };
            // Judged from `top` down: a `.env` is no less precious for living in a tracked folder called `build`.
            let own = top
                .parent()
                .and_then(|parent| path.strip_prefix(parent).ok())
                .unwrap_or(&path);
            if self.output.covers(own)
                || (self.output.covers(&path) && self.is_in_ignored_folder(top)?)
            {
                continue;
            }
            if let Some(form) = Form::of(&metadata) {
                let is_loose = self.aim == Aim::Sweeping
                    && path == top
                    && form != Form::Link
                    && !form.is_executable();
                found.push((is_loose || self.precious.covers(&path), path));
            } else if metadata.is_dir() && !self.nested(&path)? {
                let inside = fs::read_dir(root.join(&path))
                    .into_iter()
                    .flatten()
                    .flatten();
                let before = waiting.len();
                waiting.extend(
                    inside
                        .take(MAX_IGNORED_ENTRIES + 1)
                        .map(|entry| path.join(entry.file_name())),
                );
                seen += waiting.len() - before;
                if seen > MAX_IGNORED_ENTRIES {
                    return Ok(());
                }
            }
        }
        found.into_iter().for_each(|(is_work, path)| {
            self.stake.hold(
                path,
                Held {
                    is_work,
                    is_ignored: true,
                },
            )
        });
        Ok(())
    }

    fn is_in_ignored_folder(&self, path: &Path) -> Result<bool> {
        let Some(parent) = path
            .parent()
            .filter(|parent| !parent.as_os_str().is_empty())
        else {
            return Ok(false);
        };
        self.worktree
            .git(["check-ignore", "-q", "--"])
            .arg(Path::new(".").join(parent))
            .succeeds()
    }

    /// Measures the repository at `path`, or says that there is none.
    fn nested(&mut self, path: &Path) -> Result<bool> {
        let Some(repo) = Repo::at(&self.worktree.repo.root.join(path)) else {
            return Ok(false);
        };
        let is_linked = repo.git_dir != repo.common_dir;
        let mut stakes = whole(repo)?;
        if !is_linked {
            // Its own shelf goes with it or is hard to find, so its files are saved with this repository's.
            let own = stakes.remove(0);
            own.files
                .into_iter()
                .for_each(|(file, held)| self.stake.hold(path.join(file), held));
            self.stake
                .repositories
                .extend(own.repositories.iter().map(|_| path.to_owned()).take(1));
        }
        self.others.extend(stakes);
        Ok(true)
    }
}
