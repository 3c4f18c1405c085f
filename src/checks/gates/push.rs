//! The push gate: every check, and containment for commits that exist already, however they were made.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use anyhow::Result;

use super::judgement::Judgement;
use super::left_out::fail_dependent_checks;
use crate::checks::exceptions::Permits;
use crate::checks::rules::{Origin, Rules};
use crate::checks::vouched::Vouched;
use crate::checks::{Options, Stage};
use crate::domain::change::Change;
use crate::domain::event;
use crate::domain::exit::Exit;
use crate::domain::patterns::PathPatterns;
use crate::domain::text::clipped;
use crate::git::diff::Target;
use crate::git::history::{self, Commit, Push, Range};
use crate::git::{Repo, config, diff, objects, refs};
use crate::rules::commit::Violation;

const REDO_IT: &str = "It is in a commit already, so that commit has to be redone.";

/// Applies the policy of `A` to every commit in `A..B`, whoever made it, and then runs the checks of `A`.
///
/// `allowed` are the paths that a person has permitted, from the top. A folder or a glob stands for its files.
pub fn range(
    repo: &Repo,
    range: &str,
    allowed: &[String],
    options: Options<'_>,
) -> Result<Judgement> {
    let allowed = PathPatterns::new(allowed.iter().map(|path| anchored(path)));
    let [start, end] = ends(repo, range)?;
    let rules = Rules::of_commit(repo, &start)?;
    let commits = history::commits(repo, &Range::new([end]).excluding([start]))?;
    let mut judgement = Judgement::default();
    for commit in &commits {
        let change = diff::of_commit(repo, &commit.id, &commit.parents)?;
        judgement
            .violations
            .extend(judge(&rules, commit, change, Permits::Paths(&allowed)));
    }
    for violation in &mut judgement.violations {
        // A grant on this machine counts for nothing here.
        if violation.blocks && violation.rule.is_about_path() {
            violation.way_forward =
                format!("{REDO_IT} If a person permitted it, name the file with --allow.");
        }
    }
    check_unless_refused(&mut judgement, repo, &rules, &commits, options)?;
    Ok(judgement)
}

/// Without its slash, a name would match in every folder.
fn anchored(path: &str) -> String {
    format!("/{}", path.trim_start_matches("./").trim_start_matches('/'))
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
    let outgoing = Outgoing::read(repo, &push, Asked::InGitHook)?;
    judgement.violations.clone_from(&outgoing.violations);
    let rules = Rules::binding(repo, "HEAD")?;
    let commits = history::commits(repo, &outgoing.unpushed)?;
    check_unless_refused(&mut judgement, repo, &rules, &commits, options)?;
    for tip in &push.tips {
        let files = outgoing.agents_files_at(repo, tip)?;
        let landing = files
            .iter()
            .map(|(file, id)| (file.as_path(), id.as_deref()));
        judgement.require_checked(repo, &rules, landing.collect(), true)?;
    }
    if judgement.exit() == Exit::Fine
        && let Some(head) = refs::head(repo)?
        && push.tips.contains(&head)
    {
        fail_dependent_checks(repo, &head, &rules.checks, options, &mut judgement.report)?;
    }
    judgement.judge_failures(&rules);
    judgement.record(repo);
    Ok(judgement)
}

/// The commits of an agent's push that no remote has, and what the rules make of them.
pub(super) struct Outgoing {
    pub unpushed: Range,
    pub violations: Vec<Violation>,
    pushed_before: Vec<String>,
    /// By commit, the files that no person has vouched for.
    agents_files: HashMap<String, Vec<PathBuf>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Asked {
    InGitHook,
    AtToolCall,
}

impl Outgoing {
    pub fn read(repo: &Repo, push: &Push, asked: Asked) -> Result<Self> {
        let vouched = Vouched::load(repo);
        let pushed_before = known_to_remotes(repo, push)?;
        let mut outgoing = Self {
            unpushed: Range::new(&push.tips).excluding(&pushed_before),
            violations: Vec::new(),
            pushed_before,
            agents_files: HashMap::new(),
        };
        // A host's hook runs no merge driver. A file that both sides changed then counts as the merge's own.
        let may_redo_merges = asked == Asked::InGitHook || !config::merging_runs_commands(repo)?;
        let since_init = outgoing.unpushed.clone().excluding(vouched.histories());
        for commit in history::commits(repo, &since_init)? {
            let change = if may_redo_merges {
                diff::of_commit(repo, &commit.id, &commit.parents)?
            } else {
                diff::beyond(repo, &commit.parents, Target::Tree(&commit.id))?
            };
            let Some(change) = agents_part(&vouched, &commit, change) else {
                continue;
            };
            let rules = match commit.parents.first() {
                Some(parent) => Rules::binding(repo, parent)?,
                None => Rules::on_disk(repo)?,
            };
            // Without `gate init` nobody has vouched for the history, or for the commit that brought the config.
            if asked == Asked::AtToolCall && rules.origin != Origin::Commit {
                continue;
            }
            let files = checkable_files(&change);
            outgoing.agents_files.insert(commit.id.clone(), files);
            let violations = judge(&rules, &commit, change, Permits::Honour);
            outgoing.violations.extend(violations);
        }
        Ok(outgoing)
    }

    /// The files that the agent changed on the way to `tip`, each with its id there unless it is deleted.
    pub fn agents_files_at(
        &self,
        repo: &Repo,
        tip: &str,
    ) -> Result<Vec<(PathBuf, Option<String>)>> {
        let mut landing = Vec::new();
        if self.agents_files.is_empty() {
            return Ok(landing);
        }
        let mut files = BTreeSet::new();
        for commit in history::commits(repo, &Range::new([tip]).excluding(&self.pushed_before))? {
            files.extend(self.agents_files.get(&commit.id).into_iter().flatten());
        }
        let mut versions = objects::files_in(repo, tip)?;
        for file in files {
            let id = versions.remove(file).map(|version| version.id);
            landing.push((file.clone(), id));
        }
        Ok(landing)
    }
}

fn known_to_remotes(repo: &Repo, push: &Push) -> Result<Vec<String>> {
    let mut tips = history::remote_tips(repo)?;
    tips.extend_from_slice(&push.remote_tips);
    Ok(tips)
}

/// What the commit changed that no person has vouched for. `None` if it is all a person's.
fn agents_part(vouched: &Vouched, commit: &Commit, mut change: Change) -> Option<Change> {
    let is_persons = if change.files.is_empty() {
        vouched.has_empty_commit_on(commit.parents.first().map(String::as_str))
    } else {
        change.files.retain(|file| !vouched.has(file));
        change.files.is_empty()
    };
    if is_persons {
        return None;
    }
    Some(change)
}

fn checkable_files(change: &Change) -> Vec<PathBuf> {
    let files = change.files.iter().filter(|file| !file.new.is_submodule());
    files.map(|file| file.path.clone()).collect()
}

fn judge(rules: &Rules, commit: &Commit, change: Change, permits: Permits<'_>) -> Vec<Violation> {
    let is_merge = commit.parents.len() > 1;
    let subject = event::Commit {
        is_empty: change.files.is_empty() && !is_merge,
        change,
        message: Some(commit.message.clone()),
        exists: true,
        ..event::Commit::default()
    };
    let mut violations = rules.rule_on(subject, permits).violations;
    for violation in &mut violations {
        violation.commit = Some(commit.id.clone());
        if violation.blocks {
            violation.way_forward = format!("{REDO_IT} {}", violation.way_forward);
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
