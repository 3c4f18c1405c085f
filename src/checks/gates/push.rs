//! The push gate: every check, and containment for commits that exist already, however they were made.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use anyhow::Result;

use super::judgement::Judgement;
use crate::checks::rules::{self, Permits, Rules};
use crate::checks::vouched::Vouched;
use crate::checks::{Options, Stage};
use crate::domain::change::Change;
use crate::domain::event;
use crate::domain::exit::Exit;
use crate::domain::text::clipped;
use crate::git::history::{self, Commit, Push, Range};
use crate::git::{Repo, diff, objects};
use crate::rules::commit::Violation;

const REDO_IT: &str = "It is in a commit already, so that commit has to be redone.";

/// Applies the policy of `A` to every commit in `A..B`, whoever made it, and then runs the checks of `A`.
pub fn range(repo: &Repo, range: &str, options: Options<'_>) -> Result<Judgement> {
    let [start, end] = ends(repo, range)?;
    let rules = Rules::of_commit(repo, &start)?;
    let commits = history::commits(repo, &Range::new([end]).excluding([start]))?;
    let mut judgement = Judgement::default();
    for commit in &commits {
        let change = diff::of_commit(repo, &commit.id, &commit.parents)?;
        judgement
            .violations
            .extend(judge(&rules, commit, change, Permits::Ignore));
    }
    check_unless_refused(&mut judgement, repo, &rules, &commits, options)?;
    Ok(judgement)
}

/// `updates` is what git gives a pre-push hook: a line for each ref, with its local and its remote commit.
pub fn for_person(repo: &Repo, updates: &str, options: Options<'_>) -> Result<Judgement> {
    let mut judgement = Judgement::default();
    let push = Push::parse(updates);
    if push.tips.is_empty() {
        return Ok(judgement);
    }
    let unpushed = Range::new(&push.tips).excluding(known_to_remotes(repo, &push)?);
    let commits = history::commits(repo, &unpushed)?;
    let rules = Rules::on_disk(repo)?;
    check_unless_refused(&mut judgement, repo, &rules, &commits, options)?;
    judgement.judge_failures(&rules);
    Ok(judgement)
}

/// Checks each new commit against the config in its parent commit. One that weakens the config is itself refused.
pub fn for_agent(repo: &Repo, updates: &str, options: Options<'_>) -> Result<Judgement> {
    let mut judgement = Judgement::default();
    let push = Push::parse(updates);
    if push.tips.is_empty() {
        return Ok(judgement);
    }
    let vouched = Vouched::load(repo);
    let pushed_before = known_to_remotes(repo, &push)?;
    let unpushed = Range::new(&push.tips).excluding(&pushed_before);
    let since_init = unpushed.clone().excluding(vouched.histories());
    let mut agents_files = HashMap::new();
    for commit in history::commits(repo, &since_init)? {
        let Some(change) = agents_part(repo, &vouched, &commit)? else {
            continue;
        };
        let rules = match commit.parents.first() {
            Some(parent) => Rules::binding(repo, parent)?,
            None => Rules::on_disk(repo)?,
        };
        agents_files.insert(commit.id.clone(), checkable_files(&change));
        judgement
            .violations
            .extend(judge(&rules, &commit, change, Permits::Honour));
    }

    let rules = Rules::binding(repo, "HEAD")?;
    let commits = history::commits(repo, &unpushed)?;
    check_unless_refused(&mut judgement, repo, &rules, &commits, options)?;
    if !agents_files.is_empty() {
        for tip in &push.tips {
            let mut files = BTreeSet::new();
            for commit in history::commits(repo, &Range::new([tip]).excluding(&pushed_before))? {
                files.extend(agents_files.get(&commit.id).into_iter().flatten());
            }
            let versions = objects::files_in(repo, tip)?;
            let mut landing = Vec::new();
            for file in files {
                let id = versions.get(file).map(|version| version.id.as_str());
                landing.push((file.as_path(), id));
            }
            judgement.require_checked(repo, &rules, landing, true)?;
        }
    }
    judgement.judge_failures(&rules);
    judgement.record(repo);
    Ok(judgement)
}

fn known_to_remotes(repo: &Repo, push: &Push) -> Result<Vec<String>> {
    let mut tips = history::remote_tips(repo)?;
    tips.extend_from_slice(&push.remote_tips);
    Ok(tips)
}

/// What the commit changed that no person has vouched for. `None` if it is all a person's.
fn agents_part(repo: &Repo, vouched: &Vouched, commit: &Commit) -> Result<Option<Change>> {
    let mut change = diff::of_commit(repo, &commit.id, &commit.parents)?;
    let is_persons = if change.files.is_empty() {
        vouched.has_empty_commit_on(commit.parents.first().map(String::as_str))
    } else {
        change.files.retain(|file| !vouched.has(file));
        change.files.is_empty()
    };
    if is_persons {
        return Ok(None);
    }
    Ok(Some(change))
}

fn checkable_files(change: &Change) -> Vec<PathBuf> {
    let files = change.files.iter().filter(|file| !file.new.is_submodule());
    files.map(|file| file.path.clone()).collect()
}

fn judge(rules: &Rules, commit: &Commit, change: Change, permits: Permits) -> Vec<Violation> {
    let is_merge = commit.parents.len() > 1;
    let subject = event::Commit {
        is_empty: change.files.is_empty() && !is_merge,
        change,
        message: Some(commit.message.clone()),
        exists: true,
        ..event::Commit::default()
    };
    let mut violations = rules::violations(rules.decide(subject, permits));
    for violation in &mut violations {
        violation.commit = Some(commit.id.clone());
        if violation.blocks {
            violation.way_forward = format!("{} {REDO_IT}", violation.way_forward);
        }
    }
    violations
}

fn check_unless_refused(
    judgement: &mut Judgement,
    repo: &Repo,
    rules: &Rules,
    commits: &[Commit],
    options: Options<'_>,
) -> Result<()> {
    if judgement.is_refused() {
        return Ok(());
    }
    let has_path_filters = rules.checks.iter().any(|check| !check.paths.is_empty());
    if commits.is_empty() || !has_path_filters {
        return judgement.run_checks(repo, rules, Stage::Full, options);
    }
    let paths = diff::paths_of_commits(repo, commits.iter().map(|commit| commit.id.as_str()))?;
    let changed = Some(paths.as_slice());
    judgement.run_checks(repo, rules, Stage::Full, Options { changed, ..options })
}

/// The commits at the two ends of `A..B` or `A...B`.
fn ends(repo: &Repo, range: &str) -> Result<[String; 2]> {
    let Some((start, end)) = range.split_once("..") else {
        return Err(Exit::Refused.because(format!(
            "`{}` is not a range; write it as A..B, such as origin/main..HEAD",
            clipped(range, 80)
        )));
    };
    let end = end.strip_prefix('.').unwrap_or(end);
    Ok([commit_id(repo, start)?, commit_id(repo, end)?])
}

/// As in git, an end that is left out is `HEAD`.
fn commit_id(repo: &Repo, name: &str) -> Result<String> {
    let revision = if name.is_empty() { "HEAD" } else { name };
    match objects::commit_id(repo, revision)? {
        Some(id) => Ok(id),
        None => Err(Exit::Refused.because(format!(
            "there is no commit `{}`; in CI, fetch the whole history",
            clipped(name, 80)
        ))),
    }
}
