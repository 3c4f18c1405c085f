//! Where a turn stands at a stop: the checks that its changes still need, and the tests that it weakened.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;

use super::changes::Changes;
use super::record::{self, Record};
use crate::checks::content::Content;
use crate::checks::last_runs::LastRuns;
use crate::checks::never_passed::NeverPassed;
use crate::checks::receipts::Receipts;
use crate::checks::rules::Rules;
use crate::checks::{Check, file_times};
use crate::config;
use crate::domain::limits::MAX_TEXT;
use crate::git::Repo;
use crate::hook::context::Context;
use crate::rules::test_changes::{FileVersions, changed_tests, may_hold_tests};
use crate::rules::turn::{Turn, UncheckedCheck};
use crate::sys::files;

pub fn turn(cx: &Context<'_>) -> Turn {
    let Some((repo, record)) = open_turn(cx) else {
        return Turn::default();
    };
    standing(&repo, &cx.event.session, &record).unwrap_or_else(|error| {
        record::warn(cx, &error);
        Turn::default()
    })
}

fn open_turn(cx: &Context<'_>) -> Option<(Repo, Record)> {
    let repo = record::repo(cx)?;
    let record = record::load(cx, &repo)?;
    Some((repo, record))
}

fn standing(repo: &Repo, session: &str, record: &Record) -> Result<Turn> {
    let changed = Changes::of(repo, session, record)?.files;
    if changed.is_empty() {
        return Ok(Turn::default());
    }
    let checks = Rules::binding(repo, "HEAD")?.checks;
    let content = Content::without_filters(repo)?.digest();
    let receipts = Receipts::load(repo);
    let last_runs = LastRuns::load(repo);
    let never_passed = NeverPassed::load(repo);

    let mut unchecked = Vec::new();
    for check in &checks {
        let touched = touched_files(repo, check, &changed);
        if !check.blocking || touched.is_empty() || receipts.has_passed(check, &content) {
            continue;
        }
        let last = last_runs.of(check);
        // A receipt lapses at any edit, also to the docs or outside the check's `paths`.
        if let Some(passed_at) = last.passed_at
            && touched.iter().all(|file| is_older(file, passed_at))
        {
            continue;
        }
        let failed_earlier = last.failing_since.is_some_and(|at| at < record.started);
        unchecked.push(UncheckedCheck {
            name: check.name.clone(),
            last_duration: last.duration(),
            failed_before_turn: failed_earlier || never_passed.contains(check),
            failed_last_run: last.failing_since.is_some(),
        });
    }
    Ok(Turn {
        asked_for: record.asked_for.clone(),
        unchecked,
        checks: checks.len(),
    })
}

/// The changed files under the check's `paths`, as absolute paths.
fn touched_files(repo: &Repo, check: &Check, changed: &[PathBuf]) -> Vec<PathBuf> {
    let filter = config::patterns_in(&repo.root, &check.paths);
    let mut touched = Vec::new();
    for file in changed {
        if filter.is_empty() || filter.covers(file) {
            touched.push(repo.root.join(file));
        }
    }
    touched
}

/// A deleted file shows in its folder's time.
fn is_older(file: &Path, time: SystemTime) -> bool {
    let written = file.ancestors().find_map(file_times::of);
    written.is_some_and(|written| written < time)
}

pub fn weakened_tests(cx: &Context<'_>) -> Vec<String> {
    let Some((repo, record)) = open_turn(cx) else {
        return Vec::new();
    };
    let Ok(changes) = Changes::of(&repo, &cx.event.session, &record) else {
        return Vec::new();
    };
    let mut versions = Vec::new();
    for file in &changes.files {
        let path = file.to_string_lossy().replace(MAIN_SEPARATOR, "/");
        if may_hold_tests(&path)
            && let Ok(new) = files::read_text(&repo.root.join(file), MAX_TEXT)
        {
            let old = changes.content_before(file).unwrap_or_default();
            versions.push(FileVersions {
                path,
                old: files::decode(&old).into_owned(),
                new: new.unwrap_or_default(),
            });
        }
    }
    let tests = changed_tests(&versions);
    tests.iter().map(ToString::to_string).collect()
}
