//! What a discard would destroy, and how that is put to the user.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use super::snapshot::{Branch, Stash};
use crate::domain::text::{clipped, counted};
use crate::git::Repo;

/// How many names a message gives before it counts the rest.
const NAMED: usize = 5;

/// It is shown as a phrase: `uncommitted work in 2 files (a.rs, b.rs); 1 stash (stash@{0} "On main: try")`.
#[derive(Debug, Clone)]
pub struct Loss(pub(super) Vec<Stake>);

/// The part of a loss that lies in one worktree. Paths are relative to its top.
#[derive(Debug, Clone)]
pub struct Stake {
    pub repo: Repo,
    pub files: BTreeMap<PathBuf, Held>,
    pub stashes: Vec<Stash>,
    pub branches: Vec<Branch>,
    /// Whole repositories that go, with work that no remote has. A snapshot cannot hold their history.
    pub repositories: Vec<PathBuf>,
    /// The commits whose files the discard puts in place.
    pub sources: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Held {
    /// Whether it is reason enough to ask. The rest is saved along with it, so that an undo is whole.
    pub is_work: bool,
    /// Ignored files must stay out of git's objects, where a push could reach them.
    pub is_ignored: bool,
}

impl Stake {
    pub fn new(repo: &Repo) -> Self {
        Self {
            repo: repo.clone(),
            files: BTreeMap::new(),
            stashes: Vec::new(),
            branches: Vec::new(),
            repositories: Vec::new(),
            sources: Vec::new(),
        }
    }

    pub fn hold(&mut self, path: PathBuf, held: Held) {
        let known = self.files.entry(path).or_insert(held);
        known.is_work |= held.is_work;
        known.is_ignored |= held.is_ignored;
    }

    pub fn absorb(&mut self, other: Self) {
        fn add_new<T: PartialEq>(all: &mut Vec<T>, more: Vec<T>) {
            let new: Vec<T> = more
                .into_iter()
                .filter(|item| !all.contains(item))
                .collect();
            all.extend(new);
        }
        other
            .files
            .into_iter()
            .for_each(|(path, held)| self.hold(path, held));
        add_new(&mut self.stashes, other.stashes);
        add_new(&mut self.branches, other.branches);
        add_new(&mut self.repositories, other.repositories);
        add_new(&mut self.sources, other.sources);
    }

    pub fn holds_work(&self) -> bool {
        self.files.values().any(|held| held.is_work)
            || self.branches.iter().any(|branch| branch.commits > 0)
            || !self.stashes.is_empty()
            || !self.repositories.is_empty()
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut files, mut stashes, mut branches, mut repositories) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut commits = 0;
        for stake in &self.0 {
            let top = if self.0.len() > 1 {
                stake.repo.root.file_name()
            } else {
                None
            };
            let shown = |path: &PathBuf| name(&Path::new(top.unwrap_or_default()).join(path));
            files.extend(
                stake
                    .files
                    .iter()
                    .filter(|(_, held)| held.is_work)
                    .map(|(path, _)| shown(path)),
            );
            repositories.extend(stake.repositories.iter().map(shown));
            stashes.extend(stake.stashes.iter().map(Stash::to_string));
            for branch in stake.branches.iter().filter(|branch| branch.commits > 0) {
                commits += branch.commits;
                branches.push(branch.to_string());
            }
        }
        let phrases = [
            (
                format!(
                    "uncommitted work in {}",
                    counted(files.len() as u64, "file")
                ),
                files,
            ),
            (
                format!(
                    "{} {}",
                    stashes.len(),
                    if stashes.len() == 1 {
                        "stash"
                    } else {
                        "stashes"
                    }
                ),
                stashes,
            ),
            (
                format!(
                    "{} that no other branch, tag or remote has",
                    counted(commits, "commit")
                ),
                branches,
            ),
            (
                "a repository with work that no remote has".to_owned(),
                repositories,
            ),
        ];
        let present = phrases.iter().filter(|(_, names)| !names.is_empty());
        let phrases: Vec<String> = present
            .map(|(what, names)| format!("{what} ({})", first_few(names)))
            .collect();
        f.write_str(&phrases.join("; "))
    }
}

pub fn name(path: &Path) -> String {
    clipped(&path.to_string_lossy(), 120)
}

/// The first few paths, and how many more there are.
pub fn names(paths: &[PathBuf]) -> String {
    first_few(&paths.iter().map(|path| name(path)).collect::<Vec<_>>())
}

pub fn first_few(names: &[String]) -> String {
    match names.split_at_checked(NAMED) {
        Some((first, rest)) if !rest.is_empty() => {
            format!("{} and {} more", first.join(", "), rest.len())
        }
        _ => names.join(", "),
    }
}
