//! Finds what has changed outside the iteration.

use anyhow::Result;

use super::state::{FileOwner, Loop};
use super::worktree::Uncommitted;
use crate::checks::file_times;
use crate::domain::role;
use crate::git::{Repo, index};

/// The changed files that are neither the iteration's, nor the user's, nor made by the checks.
pub(super) fn out_of_scope(state: &Loop, uncommitted: &Uncommitted) -> Vec<String> {
    let mut names = uncommitted.changed(state);
    names.retain(|name| state.scope_violation(name).is_some());
    names.retain(|name| match state.owner_of(name) {
        None => true,
        Some(FileOwner::Nobody) => false,
        Some(_) => uncommitted.has(name) && !state.is_users(name),
    });
    names
}

/// The files written during the loop that only this clone ignores, as through `.git/info/exclude`.
/// They are in no commit, and the project's own rules do not call them output.
pub(super) fn excluded_locally(
    repo: &Repo,
    state: &Loop,
    uncommitted: &Uncommitted,
) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for path in index::untracked_outside_gitignore(repo)? {
        let name = path.to_string_lossy().into_owned();
        // People exclude their editor's files this way, and those change all the time.
        let is_dotfile = name.split('/').any(|part| part.starts_with('.'));
        let is_nested_repo = name.ends_with('/');
        if uncommitted.has(&name) || is_dotfile || is_nested_repo || role::looks_generated(&path) {
            continue;
        }
        if file_times::of(&repo.root.join(path)) >= Some(state.started.into()) {
            names.push(name);
        }
    }
    Ok(names)
}
