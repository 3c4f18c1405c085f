//! `git push --force-with-lease`, which is everyday work on a branch of one's own.

use std::path::Path;

use crate::domain::role::is_listed;
use crate::domain::rule;
use crate::domain::text::clipped;
use crate::domain::verdict::{Finding, Severity};
use crate::rules::facts::Facts;

const LONG_LIVED: &str = "main master trunk default develop development dev next stable staging stage \
    production prod live qa uat beta canary release gh-pages release/* releases/* release-* stable/* stable-* \
    support/* maint/*";

/// Asks unless the branch is known to be a short-lived one. With no `branch`, git picks it.
pub fn judge_leased(facts: &dyn Facts, dir: &Path, branch: Option<&str>) -> Option<Finding> {
    let branch = match branch {
        Some(branch) => Some(branch.to_owned()),
        None => facts.pushed_branch(dir),
    };
    let reason = match branch {
        Some(branch) if is_long_lived(&branch) || facts.default_branches(dir).contains(&branch) => {
            format!(
                "This replaces the history of {} on the remote, where others depend on it.",
                clipped(&branch, 120)
            )
        }
        Some(_) => return None,
        None => {
            "This replaces history on the remote, and gate cannot tell of which branch.".to_owned()
        }
    };
    let way_forward = "Add commits on top, or push to a new branch.";
    Some(Finding::new(
        Severity::Ask,
        rule::FORCE_PUSH,
        "git push --force-with-lease",
        reason,
        way_forward,
    ))
}

fn is_long_lived(branch: &str) -> bool {
    let branch = branch.to_lowercase();
    // As in `v2`, `1.4.x` and `7-1-stable`.
    let version = branch.trim_start_matches('v').trim_end_matches("stable");
    let is_version = version.starts_with(|c: char| c.is_ascii_digit())
        && version
            .chars()
            .all(|c| c.is_ascii_digit() || ".x-".contains(c));
    is_version || is_listed(LONG_LIVED, &branch)
}
