//! Finds the checks that pass only thanks to code or settings that a push leaves behind, such as a
//! new module that was never added.

use std::path::PathBuf;

use anyhow::Result;

use crate::checks::{Check, Diagnostic, MAX_ERRORS, Options, Report, progress, replay};
use crate::domain::role::{self, Role};
use crate::domain::text::clipped;
use crate::git::commit::Draft;
use crate::git::status::{self, Query};
use crate::git::{Git, Repo};
use crate::sys::clock;

/// Turns each such pass in `report` into a failure. `head` is the commit that is checked out.
pub(super) fn fail_dependent_checks(
    repo: &Repo,
    head: &str,
    checks: &[Check],
    options: Options<'_>,
    report: &mut Report,
) -> Result<()> {
    let mut passed = checks.to_vec();
    passed.retain(|check| {
        let result = report.result_of(check);
        check.blocking && result.is_some_and(|result| result.status.is_pass())
    });
    if passed.is_empty() {
        return Ok(());
    }
    let left_out = uncommitted_inputs(repo, &passed)?;
    if left_out.is_empty() {
        return Ok(());
    }

    let run_with = |files: &[PathBuf], checks: &[Check]| {
        let draft = Draft::new(repo, Some(head), files)?;
        let options = Options {
            checks,
            progress: false,
            ..options
        };
        replay::run_on_tree(repo, draft.tree(), clock::now().into(), &options)
    };
    let without = run_with(&[], &passed)?;
    let mut failed = passed;
    failed.retain(|check| {
        without
            .result_of(check)
            .is_some_and(|result| result.blocks())
    });
    if failed.is_empty() {
        return Ok(());
    }

    // A check that fails in any copy says nothing about these files.
    let with = run_with(&left_out, &failed)?;
    let names: Vec<_> = left_out.iter().map(|path| path.to_string_lossy()).collect();
    let why = format!(
        "it passes only with what is not committed: {}",
        clipped(&names.join(", "), 200)
    );
    let failures = without
        .outcomes
        .into_iter()
        .filter(|result| result.blocks());
    for (mut failure, control) in failures.zip(with.outcomes) {
        if control.status.is_failure() {
            continue;
        }
        failure
            .errors
            .insert(0, Diagnostic::plain(&failure.name, &why));
        failure.errors.truncate(MAX_ERRORS);
        if options.progress {
            progress::show(&failure);
        }
        for result in &mut report.outcomes {
            if result.name == failure.name && result.stage == failure.stage {
                *result = failure.clone();
            }
        }
    }
    Ok(())
}

/// Notes and other strays are common, and not worth a second run.
fn uncommitted_inputs(repo: &Repo, checks: &[Check]) -> Result<Vec<PathBuf>> {
    let mut inputs = Vec::new();
    for entry in status::entries(Git::at(&repo.root), &Query::default())? {
        if entry.is_folder || role::is_never_work(&entry.path) {
            continue;
        }
        let is_source = Role::of(&entry.path.to_string_lossy()) == Role::Source;
        if is_source || replay::may_judge(&entry.path, checks) {
            inputs.push(entry.path);
        }
    }
    Ok(inputs)
}
