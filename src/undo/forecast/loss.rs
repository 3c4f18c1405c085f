//! What a discard would destroy, and how that is put to the user.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::domain::text::{clipped, counted};
use crate::git::Repo;
use crate::git::stashes::Stash;
use crate::undo::names::{file_list, first_few, name};

/// It is shown as a phrase: `uncommitted work in 2 files (a.rs, b.rs); 1 stash (…)`.
#[derive(Debug, Clone)]
pub struct Loss(pub Vec<WorktreeLoss>);

/// The part of a loss that lies in one worktree. Paths are from its top.
#[derive(Debug, Clone)]
pub struct WorktreeLoss {
    pub repo: Repo,
    pub files: BTreeMap<PathBuf, Worth>,
    pub stashes: Vec<Stash>,
    pub branches: Vec<Branch>,
    /// Whole repositories that go, with work that no remote has.
    pub repositories: Vec<PathBuf>,
    /// The commits whose files the discard puts in place.
    pub sources: Vec<String>,
}

/// Only work is a reason to ask. The rest is saved with it, so that a restore is whole.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Worth {
    Committed,
    Ignored,
    Work,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Branch {
    /// `None` for a detached `HEAD`.
    pub name: Option<String>,
    pub tip: String,
    /// How many commits nothing else has.
    pub commits: u64,
}

impl Loss {
    /// The losses of one command, with one part for each worktree.
    pub fn by_worktree(losses: &[Self]) -> Vec<WorktreeLoss> {
        let mut merged: Vec<WorktreeLoss> = Vec::new();
        for part in losses.iter().flat_map(|loss| loss.0.clone()) {
            match merged.iter_mut().find(|known| known.repo == part.repo) {
                Some(known) => known.merge(part),
                None => merged.push(part),
            }
        }
        merged
    }

    /// Every file that the discard reaches, as an absolute path.
    pub fn files(&self) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for part in &self.0 {
            files.extend(part.files.keys().map(|path| part.repo.root.join(path)));
        }
        files
    }
}

impl WorktreeLoss {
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

    pub fn add_file(&mut self, path: PathBuf, worth: Worth) {
        let known = self.files.entry(path).or_insert(worth);
        *known = worth.max(*known);
    }

    pub fn work_files(&self) -> impl Iterator<Item = &PathBuf> {
        let work = self.files.iter().filter(|file| *file.1 == Worth::Work);
        work.map(|(path, _)| path)
    }

    pub fn has_work(&self) -> bool {
        self.work_files().next().is_some() || self.has_history()
    }

    /// Whether commits or stashes would go.
    pub fn has_history(&self) -> bool {
        self.branches.iter().any(|branch| branch.commits > 0)
            || !self.stashes.is_empty()
            || !self.repositories.is_empty()
    }

    fn merge(&mut self, other: Self) {
        for (path, worth) in other.files {
            self.add_file(path, worth);
        }
        add_new(&mut self.stashes, other.stashes);
        add_new(&mut self.branches, other.branches);
        add_new(&mut self.repositories, other.repositories);
        add_new(&mut self.sources, other.sources);
    }
}

fn add_new<T: PartialEq>(all: &mut Vec<T>, more: Vec<T>) {
    for item in more {
        if !all.contains(&item) {
            all.push(item);
        }
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut files = Vec::new();
        let mut stashes = Vec::new();
        let mut branches = Vec::new();
        let mut repositories = Vec::new();
        let mut commits = 0;
        for part in &self.0 {
            let top = match part.repo.root.file_name() {
                Some(top) if self.0.len() > 1 => Path::new(top),
                _ => Path::new(""),
            };
            files.extend(part.work_files().map(|path| top.join(path)));
            repositories.extend(part.repositories.iter().map(|path| name(&top.join(path))));
            stashes.extend(part.stashes.iter().map(Stash::to_string));
            for branch in &part.branches {
                if branch.commits > 0 {
                    commits += branch.commits;
                    branches.push(branch.to_string());
                }
            }
        }

        let mut phrases = Vec::new();
        if !files.is_empty() {
            let files = file_list(Path::new(""), &files);
            phrases.push(format!("uncommitted work in {files}"));
        }
        match stashes.len() {
            0 => {}
            1 => phrases.push(format!("1 stash ({})", stashes[0])),
            count => phrases.push(format!("{count} stashes ({})", first_few(&stashes))),
        }
        if !branches.is_empty() {
            phrases.push(format!(
                "{} that no other branch, tag or remote has ({})",
                counted(commits, "commit"),
                first_few(&branches)
            ));
        }
        if !repositories.is_empty() {
            let names = first_few(&repositories);
            phrases.push(format!(
                "a repository with work that no remote has ({names})"
            ));
        }
        f.write_str(&phrases.join("; "))
    }
}

impl fmt::Display for Branch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => write!(f, "branch {}", clipped(name, 120)),
            None => f.write_str("the detached HEAD"),
        }
    }
}
