//! Which files are the iteration's, and which are the user's. Paths are from the repository's top.

use std::path::Path;

use super::model::{FileOwner, Loop};
use crate::domain::role;

/// Why the loop's session may not change a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ScopeViolation {
    UsersWork,
    NoTarget,
    OutsideTarget,
}

impl Loop {
    /// Whose uncommitted changes this file had when the iteration opened, if it had any.
    pub fn owner_of(&self, file: &str) -> Option<FileOwner> {
        Some(self.held.get(file)?.owner)
    }

    /// Whether this file has changes of the user's that were not handed over.
    pub fn is_users(&self, file: &str) -> bool {
        self.owner_of(file) == Some(FileOwner::User)
            && !self.adopted.iter().any(|adopted| is_within(file, adopted))
    }

    /// Whether the target, or something added to the iteration, is exactly this path.
    pub fn names(&self, file: &str) -> bool {
        self.named_paths().contains(&file)
    }

    /// Judges an edit before it is made. What the checks wrote is free to change or remove. A file
    /// that appeared outside the loop may be a person's, so the iteration has to name it.
    pub fn objection(&self, path: &str) -> Option<ScopeViolation> {
        if self.owner_of(path) != Some(FileOwner::Nobody) {
            return self.scope_violation(path);
        }
        if self.external.files.contains(path) && !self.names(path) {
            let violation = self.scope_violation(path);
            return Some(violation.unwrap_or(ScopeViolation::OutsideTarget));
        }
        None
    }

    /// Judges a change to a file, or to a folder with all that is in it.
    pub fn scope_violation(&self, path: &str) -> Option<ScopeViolation> {
        if self.has_users_file_within(path) {
            return Some(ScopeViolation::UsersWork);
        }
        if self.target().is_none() {
            return Some(ScopeViolation::NoTarget);
        }
        if self.is_untargeted() {
            return None;
        }
        for named in self.named_paths() {
            if is_within(path, named) || role::goes_with(path, named) {
                return None;
            }
        }
        Some(ScopeViolation::OutsideTarget)
    }

    fn has_users_file_within(&self, path: &str) -> bool {
        for (file, _) in self.held.range(path.to_owned()..) {
            if !file.starts_with(path) {
                break;
            }
            if is_within(file, path) && self.is_users(file) {
                return true;
            }
        }
        false
    }

    fn named_paths(&self) -> Vec<&str> {
        let mut paths = Vec::from_iter(self.target_path());
        if let Some(iteration) = &self.current {
            paths.extend(iteration.added.iter().map(String::as_str));
        }
        paths
    }
}

fn is_within(path: &str, folder: &str) -> bool {
    Path::new(path).starts_with(folder)
}
