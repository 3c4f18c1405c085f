//! Asks about commits: which lie in a range, what they descend from, and what the next one builds on.

use std::fs;

use anyhow::{Context, Result};

use super::command::Git;
use super::objects::{self, Object};
use super::repo::Repo;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Commit {
    pub id: String,
    pub tree: String,
    pub parents: Vec<String>,
    pub message: String,
}

impl Commit {
    pub fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }
}

/// The commits that a tip has and no excluded revision has. A revision that does not exist is passed over.
#[derive(Debug, Clone, Default)]
pub struct Range {
    revisions: Vec<String>,
    first_parent: bool,
}

impl Range {
    pub fn new<T: AsRef<str>>(tips: impl IntoIterator<Item = T>) -> Self {
        let mut range = Self::default();
        for tip in tips {
            range.revisions.push(tip.as_ref().to_owned());
        }
        range
    }

    pub fn excluding<T: AsRef<str>>(mut self, revisions: impl IntoIterator<Item = T>) -> Self {
        for revision in revisions {
            self.revisions.push(format!("^{}", revision.as_ref()));
        }
        self
    }

    /// Leaves out the commits that merges brought in.
    pub fn first_parent(mut self) -> Self {
        self.first_parent = true;
        self
    }

    fn rev_list(&self, repo: &Repo, flags: &[&str]) -> Git {
        let mut git = repo.git(["rev-list", "--ignore-missing"]).args(flags);
        if self.first_parent {
            git = git.arg("--first-parent");
        }
        git.arg("--stdin").input_lines(&self.revisions)
    }
}

/// Oldest first: every commit comes after its parents.
pub fn commits(repo: &Repo, range: &Range) -> Result<Vec<Commit>> {
    let flags = [
        "--reverse",
        "--topo-order",
        "--encoding=UTF-8",
        "--format=%T %P%n%B%x00",
    ];
    let listing = range.rev_list(repo, &flags).text()?;
    let mut commits = Vec::new();
    for record in listing.split_terminator('\0') {
        commits.push(parse_commit(record).context("cannot make sense of git's history")?);
    }
    Ok(commits)
}

fn parse_commit(record: &str) -> Option<Commit> {
    let record = record.trim_start().strip_prefix("commit ")?;
    let (id, rest) = record.split_once('\n')?;
    let (ids, message) = rest.split_once('\n')?;
    let mut ids = ids.split_whitespace().map(str::to_owned);
    Some(Commit {
        id: id.to_owned(),
        tree: ids.next()?,
        parents: ids.collect(),
        message: message.to_owned(),
    })
}

pub fn count(repo: &Repo, range: &Range) -> Result<u64> {
    Ok(range.rev_list(repo, &["--count"]).text()?.parse()?)
}

/// The ids of the commits behind `tip` that changed `path`, newest first. Empty before the first commit.
pub fn commits_changing(repo: &Repo, tip: &str, path: &str) -> Result<Vec<String>> {
    Range::new([tip])
        .rev_list(repo, &["--topo-order"])
        .literal()
        .args(["--", path])
        .lines()
}

/// A commit is its own ancestor. One that does not exist is nobody's.
pub fn is_ancestor(repo: &Repo, ancestor: &str, descendant: &str) -> Result<bool> {
    repo.git(["merge-base", "--is-ancestor", ancestor, descendant])
        .succeeds()
}

/// The commits that `HEAD` and the local branches point to.
pub fn local_tips(repo: &Repo) -> Result<Vec<String>> {
    repo.git(["rev-list", "--no-walk", "--ignore-missing"])
        .args(["--branches", "HEAD", "--"])
        .lines()
}

/// The commits that the remote-tracking branches point to.
pub fn remote_tips(repo: &Repo) -> Result<Vec<String>> {
    repo.git(["rev-parse", "--remotes"]).lines()
}

/// What the commit that git is about to make builds on.
#[derive(Debug, Clone)]
pub struct NextCommit {
    /// `None` before the first commit.
    pub head: Option<String>,
    pub head_parent: Option<String>,
    /// Whether it is part of a merge, a rebase or a cherry-pick, whose content comes from existing commits.
    pub is_replay: bool,
    /// For [`super::diff::beyond`]: `HEAD`, and in a replay also git's own merge and the commits that it came from.
    pub bases: Vec<String>,
}

impl NextCommit {
    /// Also gives `file` as it is in `HEAD`, which saves a git hook one process.
    pub fn read(repo: &Repo, file: &str) -> Result<(Self, Option<Object>)> {
        let names = [
            &format!("HEAD:{file}"),
            "HEAD",
            "HEAD^",
            "AUTO_MERGE",
            "CHERRY_PICK_HEAD",
            "REBASE_HEAD",
        ];
        let [file, refs @ ..] = objects::read(repo, names)?;
        let [head, head_parent, auto_merge, picked, rebased] = refs.map(|object| Some(object?.id));

        let mut sources = merge_sources(repo);
        sources.extend(picked);
        // `REBASE_HEAD` and `AUTO_MERGE` outlast the operations that wrote them.
        let is_rebase = repo.git_dir.join("rebase-merge").exists()
            || repo.git_dir.join("rebase-apply").exists();
        if is_rebase {
            sources.extend(rebased);
        }
        let is_replay = is_rebase || !sources.is_empty();

        let mut bases = Vec::new();
        if is_replay {
            bases.extend(auto_merge);
        }
        bases.extend(head.clone());
        bases.extend(sources);
        let next = Self {
            head,
            head_parent,
            is_replay,
            bases,
        };
        Ok((next, file))
    }
}

/// The commits being merged or squashed. Git keeps these two as plain files in a reftable repository too.
fn merge_sources(repo: &Repo) -> Vec<String> {
    let read = |name| fs::read(repo.git_dir.join(name)).unwrap_or_default();
    let mut sources = Vec::new();
    for id in String::from_utf8_lossy(&read("MERGE_HEAD")).lines() {
        sources.push(id.to_owned());
    }
    for line in String::from_utf8_lossy(&read("SQUASH_MSG")).lines() {
        if let Some(newest) = line.strip_prefix("commit ") {
            sources.push(newest.to_owned());
            break;
        }
    }
    sources
}

/// The commits in the lines that git gives a pre-push hook.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Push {
    /// What is sent. Empty when a branch is only deleted.
    pub tips: Vec<String>,
    /// What the remote has, which this repository may not.
    pub remote_tips: Vec<String>,
}

impl Push {
    /// Each line is `local-ref local-id remote-ref remote-id`. Notes are left out: they are not the project's files.
    pub fn parse(updates: &str) -> Self {
        let is_real = |id: &str| id.contains(|digit| digit != '0');
        let mut push = Self::default();
        for line in updates.lines() {
            // From the right, because the local side can be any revision, with spaces in it.
            let words: Vec<&str> = line.rsplitn(4, ' ').collect();
            let [remote_id, remote_ref, local_id, _] = words[..] else {
                continue;
            };
            if remote_ref.starts_with("refs/notes/") {
                continue;
            }
            if is_real(local_id) {
                push.tips.push(local_id.to_owned());
            }
            if is_real(remote_id) {
                push.remote_tips.push(remote_id.to_owned());
            }
        }
        push
    }
}
