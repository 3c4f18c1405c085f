//! Tells the changes to a guarded file that are worth no word from those that are.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::git::unfiltered::Unfiltered;
use crate::git::{Repo, ignore};
use crate::hosts;
use crate::rules::paths::Protected;
use crate::undo::calls::{Entry, Project};
use crate::undo::diff;

/// A line of git's configuration with one of these words can change which hooks run.
const HOOK_WORDS: [&str; 4] = ["hook", "include", "path", "fsmonitor"];

/// What one call changed.
pub struct Observed<'a> {
    project: &'a Project,
    entry: &'a Entry,
    /// For each repository, the paths that `git status` lists.
    uncommitted: RefCell<BTreeMap<PathBuf, BTreeSet<PathBuf>>>,
}

impl<'a> Observed<'a> {
    pub fn new(project: &'a Project, entry: &'a Entry) -> Self {
        Self {
            project,
            entry,
            uncommitted: RefCell::default(),
        }
    }

    /// The file's text before and after.
    pub fn texts(&self, file: &Path) -> Option<(String, String)> {
        diff::texts(self.project, self.entry, file)
    }

    /// Whether git checked the file out or keeps its books in it, or a host saved a permission.
    pub fn is_routine(&self, file: &Path, protection: Option<Protected>) -> bool {
        let is_git_config = file.ends_with("config") || file.ends_with(".gitconfig");
        match protection {
            None if file.iter().any(|part| part == ".git") => return true,
            Some(Protected::GitHooks) if is_git_config => {
                return self
                    .texts(file)
                    .is_some_and(|(old, new)| hook_lines(&old) == hook_lines(&new));
            }
            Some(Protected::HostSettings) => {
                if let Some((old, new)) = self.texts(file)
                    && hosts::settings::has_same_hooks(file, &old, &new)
                {
                    return true;
                }
            }
            _ => {}
        }
        self.is_as_committed(file, protection).unwrap_or(false)
    }

    fn is_as_committed(&self, file: &Path, protection: Option<Protected>) -> Result<bool> {
        let Some(repo) = Repo::around(file) else {
            return Ok(false);
        };
        let relative = file.strip_prefix(&repo.root)?;
        if relative.starts_with(".git") {
            return Ok(false);
        }
        let mut by_repo = self.uncommitted.borrow_mut();
        if !by_repo.contains_key(&repo.root) {
            let entries = Unfiltered::open(&repo)?.status_with_ignored(&[])?;
            let paths = entries.into_iter().map(|entry| entry.path);
            by_repo.insert(repo.root.clone(), paths.collect());
        }
        if relative
            .ancestors()
            .any(|it| by_repo[&repo.root].contains(it))
        {
            return Ok(false);
        }
        let mut staged = self.entry.git.index.iter();
        if file.symlink_metadata().is_ok() || staged.any(|change| change.key.0 == relative) {
            return Ok(true);
        }
        // The file is gone, and git never had it.
        let git = Unfiltered::open(&repo)?.git();
        Ok(protection.is_none() && ignore::ignored(git, [relative])?.is_empty())
    }
}

fn hook_lines(config: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for line in config.to_lowercase().lines() {
        // A section is named for a branch or a remote, and a value may be any text.
        let key = line.split(['=', '"']).next().unwrap_or_default();
        if HOOK_WORDS.iter().any(|word| key.contains(word)) {
            lines.push(line.trim().to_owned());
        }
    }
    lines
}
