//! Which files are the iteration's, and which are the user's.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Loop;
use crate::domain::role;

/// A file that differed from the last commit before the iteration began.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Held {
    pub whose: Whose,
    /// Stands for its working copy.
    pub content: String,
    /// Stands for its entry in the index.
    pub staged: String,
    /// Absent if it was too large to save.
    pub snapshot: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Whose {
    User,
    /// Verified by the loop, and left for a person to commit.
    Verified,
    /// It appeared during an iteration without being part of it, as generated files do.
    Nobody,
}

/// Why the loop's session may not change a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trespass {
    UsersWork,
    NoTarget,
    OutsideTarget,
}

impl Loop {
    /// Whether this file has changes of the user's that were not handed over.
    pub fn is_users(&self, file: &str) -> bool {
        self.held
            .get(file)
            .is_some_and(|held| held.whose == Whose::User)
            && !self.adopted.iter().any(|adopted| is_within(file, adopted))
    }

    /// Whether the target, or something added to the iteration, is exactly this path.
    pub fn names(&self, file: &str) -> bool {
        self.named().any(|path| path == file)
    }

    fn named(&self) -> impl Iterator<Item = &str> {
        let added = self.current.iter().flat_map(|iteration| &iteration.added);
        self.target()
            .and_then(|target| target.path.as_ref())
            .into_iter()
            .chain(added)
            .map(String::as_str)
    }

    /// As [`Self::trespass`], before the change is made. What the checks wrote is free to change or remove. A file that
    /// appeared beside the loop may be a person's, so the iteration has to name it.
    pub fn objection(&self, path: &str) -> Option<Trespass> {
        match self.held.get(path).map(|held| held.whose) {
            Some(Whose::Nobody) if self.aside.files.contains(path) && !self.names(path) => {
                self.trespass(path).or(Some(Trespass::OutsideTarget))
            }
            Some(Whose::Nobody) => None,
            _ => self.trespass(path),
        }
    }

    /// Judges a change to a file, or to a folder with all that is in it. The path is from the repository's top.
    pub fn trespass(&self, path: &str) -> Option<Trespass> {
        let from_here = self.held.range(path.to_owned()..).map(|(file, _)| file);
        if from_here
            .take_while(|file| file.starts_with(path))
            .any(|file| is_within(file, path) && self.is_users(file))
        {
            return Some(Trespass::UsersWork);
        }
        let Some(target) = self.target() else {
            return Some(Trespass::NoTarget);
        };
        let covers = |named: &str| is_within(path, named) || role::goes_with(path, named);
        (target.path.is_some() && !self.named().any(covers)).then_some(Trespass::OutsideTarget)
    }
}

fn is_within(path: &str, folder: &str) -> bool {
    Path::new(path).starts_with(folder)
}
