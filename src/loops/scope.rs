//! Finds what has changed outside the iteration.

use super::state::{FileOwner, Loop};
use super::worktree::Uncommitted;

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
