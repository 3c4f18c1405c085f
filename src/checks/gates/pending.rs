//! The commit that git is about to make.

use anyhow::Result;

use crate::checks::rules::Rules;
use crate::config::PROJECT_FILE;
use crate::domain::change::Change;
use crate::git::Repo;
use crate::git::diff::{self, Target};
use crate::git::history::NextCommit;
use crate::git::objects::Object;
use crate::sys::ancestry;

pub struct Pending<'a> {
    pub repo: &'a Repo,
    pub next: NextCommit,
    committed_config: Option<Object>,
    /// What the committer brings, which in a replay is only what git would not have done by itself.
    pub change: Change,
}

impl<'a> Pending<'a> {
    pub fn read(repo: &'a Repo) -> Result<Self> {
        let (next, committed_config) = NextCommit::read(repo, PROJECT_FILE)?;
        let change = diff::beyond(repo, &next.bases, Target::Staged)?;
        Ok(Self {
            repo,
            next,
            committed_config,
            change,
        })
    }

    pub fn head(&self) -> Option<&str> {
        self.next.head.as_deref()
    }

    pub fn rules(&self) -> Result<Rules> {
        Rules::from_object(self.repo, "HEAD", self.committed_config.as_ref())
    }

    /// For `--amend`, all that the commit will hold.
    pub fn amended(&self) -> Result<Option<Change>> {
        // Git tells a hook nothing about `--amend`, but its own command line does.
        let (_, arguments) = ancestry::git().unwrap_or_default();
        if !arguments.iter().any(|word| is_amend(word)) {
            return Ok(None);
        }
        let parent = self.next.head_parent.as_deref();
        Ok(Some(diff::between(self.repo, parent, Target::Staged)?))
    }
}

/// Git takes any unique prefix of a flag.
fn is_amend(word: &str) -> bool {
    word.starts_with("--am") && "--amend".starts_with(word)
}
