//! Keeps track of what changes beside the loop: files that no iteration covers, and commits that it did not make.

use std::collections::BTreeSet;

use anyhow::Result;

use super::Engine;
use super::candidate::Candidate;
use super::worktree::{self, Uncommitted};
use crate::checks::Check;
use crate::domain::change::Change;
use crate::domain::role::{self, Role};
use crate::git::diff::{self, Target};
use crate::loops::state::{Evidence, FileOwner, Loop, Owner, Refusal, Step, weakening};

/// The changed files that are neither the iteration's, nor the user's, nor the checks' own litter.
pub(super) fn strays(state: &Loop, uncommitted: &Uncommitted) -> Vec<String> {
    let is_stray = |name: &String| match state.held.get(name) {
        Some(held) => {
            held.owner != FileOwner::Nobody && uncommitted.has(name) && !state.is_users(name)
        }
        None => true,
    };
    uncommitted
        .changed(state)
        .into_iter()
        .filter(|name| state.scope_violation(name).is_some() && is_stray(name))
        .collect()
}

/// Refuses to believe the checks while one of these files, which nothing has verified, decides what they say.
pub(super) fn require_honest_checks(
    state: &Loop,
    checks: &[Check],
    uncommitted: &Uncommitted,
) -> Result<(), Refusal> {
    let is_run = named_by_checks(state, checks);
    let decides =
        |name: &String| !uncommitted.is_new(name) && (role::steers_checks(name) || is_run(name));
    let Some(name) = strays(state, uncommitted).into_iter().find(decides) else {
        return Ok(());
    };
    let remedy = if state.current.is_some() {
        "run `gate loop add --now` on it"
    } else {
        "restore it with git"
    };
    let why = format!(
        "{name} decides what the checks say, and has changed outside the loop's iterations; if you changed it, \
         {remedy}, and if the user did, run `gate loop resume`"
    );
    Err(Refusal::new(why, Step::Retry))
}

/// The scripts that judge the work, and that an unattended iteration has changed without naming them.
pub(super) fn rewritten_checkers(
    state: &Loop,
    checks: &[Check],
    uncommitted: &Uncommitted,
) -> Vec<String> {
    let (is_run, mut names) = (named_by_checks(state, checks), uncommitted.touched(state));
    names.retain(|name| {
        !uncommitted.is_new(name) && !state.names(name) && role::is_checker(name) && is_run(name)
    });
    names
}

/// Tells whether a file is a word of a check or of the acceptance command.
fn named_by_checks(state: &Loop, checks: &[Check]) -> impl Fn(&str) -> bool {
    let commands = checks
        .iter()
        .map(|check| check.run.to_string())
        .chain(state.terms.until.clone());
    let commands = commands.collect::<Vec<_>>().join(" ");
    move |name| {
        commands
            .split([' ', ';', '\'', '"'])
            .any(|word| word.trim_start_matches("./") == name)
    }
}

impl Engine {
    /// Notes the user's changes and the commit that the next iteration starts from. A supervisor does so only once.
    pub(super) fn survey(&self, state: &Loop, is_arriving: bool) -> Result<()> {
        if state.owner == Owner::Supervisor && !is_arriving {
            return Ok(());
        }
        let uncommitted = Uncommitted::read(&self.repo)?;
        self.follow_branch(state, &uncommitted)?;
        let (files, weakened) = self.left_out(state, &uncommitted, &[])?;
        let holding = uncommitted.survey(&self.repo, state);
        self.apply(|state, now| {
            holding.enter(state);
            state.set_external_files(files, weakened, now);
        })
    }

    /// The files that changed beside the loop and are uncommitted still, and the tests that they weaken.
    pub(super) fn left_out(
        &self,
        state: &Loop,
        uncommitted: &Uncommitted,
        verified: &[String],
    ) -> Result<(BTreeSet<String>, Vec<String>)> {
        let all = strays(state, uncommitted)
            .into_iter()
            .chain(state.external.files.iter().cloned());
        let files: BTreeSet<String> = all
            .filter(|name| uncommitted.has(name) && !verified.contains(name))
            .collect();
        let had_tests = |name: &&String| {
            !uncommitted.is_new(name) && matches!(Role::of(name), Role::Test | Role::Source)
        };
        let code = uncommitted.paths(&files.iter().filter(had_tests).cloned().collect::<Vec<_>>());
        let change = if code.is_empty() {
            Change::default()
        } else {
            Candidate::with(&self.repo, &code)?.change
        };
        Ok((files, weakened_by(&change)))
    }

    /// Accounts for a branch that is no longer at the loop's last commit.
    pub(super) fn follow_branch(&self, state: &Loop, uncommitted: &Uncommitted) -> Result<()> {
        let head = worktree::head(&self.repo)?;
        if head == state.head {
            return Ok(());
        }
        // The old commit may be gone altogether.
        let change = head
            .as_ref()
            .and_then(|id| diff::between(&self.repo, state.head.as_deref(), Target::Tree(id)).ok());
        let undone = state
            .verified()
            .filter(|evidence| self.is_undone(evidence, uncommitted));
        let undone: Vec<String> = undone
            .filter_map(|evidence| evidence.commit.clone())
            .collect();
        self.apply(|state, now| {
            state.follow_branch(head, &undone, weakened_by(&change.unwrap_or_default()), now)
        })
    }

    /// A commit that was amended, squashed or rebased has left the branch too, but its change is still there.
    fn is_undone(&self, evidence: &Evidence, uncommitted: &Uncommitted) -> bool {
        let Some(commit) = &evidence.commit else {
            return false;
        };
        let holds = |args: &[&str], files: &[String]| {
            self.repo.git(args).args(files).literal().succeeds().ok()
        };
        !evidence.files.iter().any(|name| uncommitted.has(name))
            && holds(&["merge-base", "--is-ancestor", commit, "HEAD"], &[]) == Some(false)
            && holds(
                &[
                    "diff-tree",
                    "-r",
                    "--quiet",
                    &format!("{commit}^"),
                    "HEAD",
                    "--",
                ],
                &evidence.files,
            ) == Some(true)
    }
}

pub(super) fn weakened_by(change: &Change) -> Vec<String> {
    weakening::in_change(change)
}
