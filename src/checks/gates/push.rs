//! The push gate: every check, and containment for commits that exist already, however they were made.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Judgement;
use crate::checks::rules::Rules;
use crate::checks::vouched::Vouched;
use crate::checks::{Options, Stage};
use crate::domain::change::Change;
use crate::domain::exit::Exit;
use crate::domain::text::clipped;
use crate::git::Repo;
use crate::git::diff::{self, Target};
use crate::git::objects;
use crate::rules::commit::Violation;
use crate::sys::paths;

const REWRITE: &str = "It is in a commit already, so that commit has to be redone.";

struct Commit {
    id: String,
    parents: Vec<String>,
    message: String,
}

/// Applies the policy of `A` to every commit in `A..B`, whoever made it, and then runs the checks of `A`.
pub fn range(repo: &Repo, range: &str, options: Options<'_>) -> Result<Judgement> {
    let [start, end] = ends(repo, range)?;
    let (rules, revisions) = (
        Rules::of_commit(repo, &start)?,
        format!("{end}\n^{start}\n"),
    );
    let commits = commits(repo, &revisions)?;
    let mut violations = Vec::new();
    for commit in &commits {
        let change = commit.own_change(repo)?;
        violations.extend(commit.complete(
            &rules,
            &change,
            rules.policy.judge(&change, &|_, _| false),
        ));
    }
    check_unless_refused(repo, &rules, violations, &commits, options)
}

/// `updates` is what git gives a pre-push hook: a line for each ref, with its local and its remote commit.
pub fn for_person(repo: &Repo, updates: &str, options: Options<'_>) -> Result<Judgement> {
    let Some(push) = Push::parse(updates) else {
        return Ok(Judgement::default());
    };
    let commits = commits(repo, &push.unpushed(repo, &push.tips)?)?;
    check_unless_refused(repo, &Rules::on_disk(repo)?, Vec::new(), &commits, options)
}

/// Each unpushed commit is under its parent's policy. A commit that weakens the policy is itself refused.
pub fn for_agent(repo: &Repo, updates: &str, options: Options<'_>) -> Result<Judgement> {
    let Some(push) = Push::parse(updates) else {
        return Ok(Judgement::default());
    };
    let vouched = Vouched::load(repo);
    let before_gate: String = vouched.histories().map(|tip| format!("^{tip}\n")).collect();
    let unpushed = push.unpushed(repo, &push.tips)?;
    let (mut violations, mut touched) = (Vec::new(), HashMap::new());
    for commit in commits(repo, &format!("{unpushed}{before_gate}"))? {
        let (mut change, parent) = (
            commit.own_change(repo)?,
            commit.parents.first().map(String::as_str),
        );
        let was_empty = change.files.is_empty();
        change.files.retain(|file| !vouched.has(file));
        if change.files.is_empty() && (!was_empty || vouched.has_empty_commit_on(parent)) {
            continue;
        }
        let rules = parent.map_or_else(
            || Rules::on_disk(repo),
            |parent| Rules::binding(repo, parent),
        )?;
        violations.extend(commit.complete(&rules, &change, rules.judge(&change)));
        let files = change
            .files
            .into_iter()
            .filter(|file| !file.new.is_submodule());
        touched.insert(commit.id, files.map(|file| file.path).collect::<Vec<_>>());
    }
    let rules = Rules::binding(repo, "HEAD")?;
    let mut judgement = check_unless_refused(
        repo,
        &rules,
        violations,
        &commits(repo, &unpushed)?,
        options,
    )?;
    for tip in push.tips.iter().filter(|_| !touched.is_empty()) {
        let own = commits(repo, &push.unpushed(repo, &[tip])?)?;
        let files: BTreeSet<&PathBuf> = own
            .iter()
            .filter_map(|commit| touched.get(&commit.id))
            .flatten()
            .collect();
        let ids = ids_in(repo, tip)?;
        let pushed = files
            .into_iter()
            .map(|file| (Path::new(file), ids.get(file).map(String::as_str)));
        judgement.require_checked(
            repo,
            &rules,
            pushed,
            "Push with that branch checked out and your work committed.",
        )?;
    }
    judgement.record(repo);
    Ok(judgement)
}

fn check_unless_refused(
    repo: &Repo,
    rules: &Rules,
    violations: Vec<Violation>,
    commits: &[Commit],
    options: Options<'_>,
) -> Result<Judgement> {
    let mut judgement = Judgement {
        violations,
        ..Judgement::default()
    };
    if !judgement.is_refused() {
        let is_needed =
            !commits.is_empty() && rules.checks.iter().any(|check| !check.paths.is_empty());
        let ids: String = commits
            .iter()
            .map(|commit| format!("{}\n", commit.id))
            .collect();
        let list = [
            "diff-tree",
            "--stdin",
            "-r",
            "-m",
            "--root",
            "--no-commit-id",
            "--name-only",
            "-z",
        ];
        let changed = is_needed
            .then(|| repo.git(list).input(ids).paths())
            .transpose()?;
        let options = Options {
            changed: changed.as_deref(),
            ..options
        };
        judgement.report = Judgement::of_checks(repo, rules, Stage::Full, options)?.report;
    }
    Ok(judgement)
}

struct Push<'a> {
    tips: Vec<&'a str>,
    /// What the remote has, which this repository may not.
    remote: Vec<&'a str>,
}

impl<'a> Push<'a> {
    /// `None` if nothing is sent, as when a branch is deleted. Notes are not the project's files.
    fn parse(updates: &'a str) -> Option<Self> {
        let column = |from_end| {
            let ids = updates
                .lines()
                .filter(|line| !line.contains(" refs/notes/"))
                .filter_map(|line| line.rsplit(' ').nth(from_end));
            ids.filter(|id| id.contains(|digit| digit != '0'))
                .collect::<Vec<_>>()
        };
        Some(Self {
            tips: column(2),
            remote: column(0),
        })
        .filter(|push| !push.tips.is_empty())
    }

    /// Revisions for what `tips` have and no remote has.
    fn unpushed(&self, repo: &Repo, tips: &[&str]) -> Result<String> {
        let fetched = repo.git(["rev-parse", "--remotes"]).text()?;
        let known = fetched
            .lines()
            .chain(self.remote.iter().copied())
            .map(|id| format!("^{id}\n"));
        Ok(tips
            .iter()
            .map(|tip| format!("{tip}\n"))
            .chain(known)
            .collect())
    }
}

/// The commits at the two ends of `A..B`. As in git, an end that is left out is `HEAD`.
fn ends(repo: &Repo, range: &str) -> Result<[String; 2]> {
    let usage = |problem: String| Exit::Refused.because(problem);
    let (start, end) = range
        .split_once("..")
        .filter(|_| !range.contains('\n'))
        .ok_or_else(|| {
            usage(format!(
                "`{}` is not a range; write it as A..B, such as origin/main..HEAD",
                clipped(range, 80)
            ))
        })?;
    let resolve = |name: &str| {
        let [commit] = objects::read(
            repo,
            [&format!(
                "{}^{{commit}}",
                if name.is_empty() { "HEAD" } else { name }
            )],
        )?;
        let missing = || {
            usage(format!(
                "there is no commit `{}`; in CI, fetch the whole history",
                clipped(name, 80)
            ))
        };
        commit.map(|commit| commit.id).ok_or_else(missing)
    };
    Ok([
        resolve(start)?,
        resolve(end.strip_prefix('.').unwrap_or(end))?,
    ])
}

/// Oldest first.
fn commits(repo: &Repo, revisions: &str) -> Result<Vec<Commit>> {
    let list = [
        "rev-list",
        "--reverse",
        "--topo-order",
        "--format=%P%n%B%x00",
        "--ignore-missing",
        "--stdin",
    ];
    let parse = |record: &str| {
        let (id, rest) = record
            .trim_start()
            .strip_prefix("commit ")?
            .split_once('\n')?;
        let (parents, message) = rest.split_once('\n')?;
        let parents = parents.split_whitespace().map(str::to_owned).collect();
        Some(Commit {
            id: id.to_owned(),
            parents,
            message: message.to_owned(),
        })
    };
    Ok(repo
        .git(list)
        .input(revisions)
        .text()?
        .split('\0')
        .filter_map(parse)
        .collect())
}

fn ids_in(repo: &Repo, commit: &str) -> Result<HashMap<PathBuf, String>> {
    let entry = |record: &[u8]| {
        let (about, path) = record.split_at(memchr::memchr(b'\t', record)?);
        Some((
            paths::from_bytes(&path[1..]),
            String::from_utf8_lossy(about)
                .rsplit(' ')
                .next()?
                .to_owned(),
        ))
    };
    Ok(repo
        .git(["ls-tree", "-r", "-z", commit])
        .bytes()?
        .split(|&byte| byte == 0)
        .filter_map(entry)
        .collect())
}

impl Commit {
    /// For a merge, what is in neither parent and git would not have merged by itself.
    fn own_change(&self, repo: &Repo) -> Result<Change> {
        let mut bases = self.parents.clone();
        if let [ours, theirs] = self.parents.as_slice() {
            // It prints the tree also when there are conflicts, and nothing if git is too old.
            let merged = repo
                .git([
                    "merge-tree",
                    "--write-tree",
                    "--allow-unrelated-histories",
                    ours,
                    theirs,
                ])
                .output()?;
            bases.splice(
                ..0,
                String::from_utf8_lossy(&merged.stdout)
                    .lines()
                    .take(1)
                    .map(str::to_owned),
            );
        }
        diff::beyond(repo, &bases, Target::Tree(&self.id))
    }

    /// Adds what can be wrong with a commit beside its files, and puts its id on all of it.
    fn complete(
        &self,
        rules: &Rules,
        change: &Change,
        mut violations: Vec<Violation>,
    ) -> Vec<Violation> {
        violations.extend(
            (change.files.is_empty() && self.parents.len() < 2)
                .then(|| rules.policy.refuse_empty()),
        );
        violations.extend(rules.policy.judge_message(&self.message));
        for violation in &mut violations {
            violation.commit = Some(self.id.clone());
            if violation.blocks {
                violation.way_forward = format!("{} {REWRITE}", violation.way_forward);
            }
        }
        violations
    }
}
