//! Finds what has changed outside the iteration, and whether that lets it fool the checks.

use super::state::{FileOwner, Loop, Refusal, Step};
use super::worktree::Uncommitted;
use crate::checks::Check;
use crate::domain::role;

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

/// Refuses to trust the checks while a change that nothing has verified decides what they say.
pub(super) fn require_trusted_checks(
    state: &Loop,
    checks: &[Check],
    uncommitted: &Uncommitted,
) -> Result<(), Refusal> {
    for name in out_of_scope(state, uncommitted) {
        let affects_checks = role::steers_checks(&name) || is_in_command(state, checks, &name);
        if uncommitted.is_new(&name) || !affects_checks {
            continue;
        }
        let remedy = if state.current.is_some() {
            "run `gate loop add --now` on it"
        } else {
            "restore it with git"
        };
        let why = format!(
            "{name} decides what the checks say, and has changed outside the loop's iterations; \
             if you changed it, {remedy}, and if the user did, run `gate loop resume`"
        );
        return Err(Refusal::new(why, Step::Retry));
    }
    Ok(())
}

/// The scripts that judge the work, and that the iteration has changed without naming them.
pub(super) fn changed_check_scripts(
    state: &Loop,
    checks: &[Check],
    uncommitted: &Uncommitted,
) -> Vec<String> {
    let mut names = uncommitted.touched(state);
    names.retain(|name| !uncommitted.is_new(name) && !state.names(name));
    names.retain(|name| role::is_checker(name) && is_in_command(state, checks, name));
    names
}

/// Whether this file is a word of a check's command or of the acceptance command.
fn is_in_command(state: &Loop, checks: &[Check], file: &str) -> bool {
    let mut commands: Vec<String> = checks.iter().map(|check| check.run.to_string()).collect();
    commands.extend(state.terms.until.clone());
    commands
        .join(" ")
        .split(|c: char| c.is_whitespace() || ";&|()<>'\"".contains(c))
        .any(|word| word.trim_start_matches("./") == file)
}
