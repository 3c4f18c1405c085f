//! Which stashes and commits a discard would leave with nothing to hold them.

use anyhow::Result;

use super::snapshot::{Branch, Stash};
use super::worktree::{Worktree, answer};
use crate::domain::discard::Selection;

pub fn stashes(worktree: &Worktree, selection: &Selection) -> Result<Vec<Stash>> {
    let log = answer(worktree.git([
        "log",
        "-g",
        "--no-show-signature",
        "--format=%H %gs",
        "refs/stash",
        "--",
    ]))?;
    let lines = log
        .iter()
        .flat_map(|log| log.lines())
        .filter_map(|line| line.split_once(' '));
    let all = lines
        .enumerate()
        .map(|(position, (commit, message))| Stash {
            position,
            commit: commit.to_owned(),
            message: message.to_owned(),
        });
    let Selection::Only(names) = selection else {
        return Ok(all.collect());
    };
    let mut commits = Vec::new();
    for name in names {
        let revision = name
            .parse::<u32>()
            .map_or_else(|_| name.clone(), |position| format!("stash@{{{position}}}"));
        commits.extend(worktree.commit(&revision)?);
    }
    Ok(all
        .filter(|stash| commits.contains(&stash.commit))
        .collect())
}

/// The branches that go. One branch does not count as holding another's commits if both go.
pub fn deleted_branches(worktree: &Worktree, selection: &Selection) -> Result<Vec<Branch>> {
    let current = worktree.branch()?;
    let mut names = Vec::new();
    if let Selection::Only(given) = selection {
        for name in given {
            // git expands `@{-1}` and the like here.
            names.extend(answer(worktree.git([
                "check-ref-format",
                "--branch",
                name,
            ]))?);
        }
    }
    let goes = |name: &str| match selection {
        Selection::All => current.as_deref() != Some(name),
        Selection::Only(_) => names.iter().any(|given| given == name),
    };
    let (going, staying): (Vec<_>, Vec<_>) = refs(worktree)?
        .into_iter()
        .partition(|it| it.branch().is_some_and(goes));
    let holders: Vec<&str> = staying
        .iter()
        .map(|holder| holder.object.as_str())
        .collect();
    let measure = |going: &Ref| {
        let commits = count(worktree, &going.object, &holders)?;
        Ok(Branch {
            name: going.branch().map(String::from),
            tip: going.object.clone(),
            commits,
        })
    };
    going.iter().map(measure).collect()
}

/// The current branch or detached `HEAD`, when it is moved `to` a commit, or goes with its worktree.
pub fn moved_head(worktree: &Worktree, to: Option<&str>) -> Result<Option<Branch>> {
    moved(worktree, worktree.branch()?, to)
}

/// As [`moved_head`], for the branch with this name if there is one.
pub fn moved(
    worktree: &Worktree,
    name: Option<String>,
    to: Option<&str>,
) -> Result<Option<Branch>> {
    let reference = name
        .as_ref()
        .map_or("HEAD".into(), |name| format!("refs/heads/{name}"));
    let Some(tip) = worktree
        .commit(&reference)?
        .filter(|tip| Some(tip.as_str()) != to)
    else {
        return Ok(None);
    };
    let refs = refs(worktree)?;
    let staying = refs
        .iter()
        .filter(|holder| name.is_none() || holder.branch() != name.as_deref());
    let holders: Vec<&str> = staying
        .map(|holder| holder.object.as_str())
        .chain(to)
        .collect();
    Ok(Some(Branch {
        commits: count(worktree, &tip, &holders)?,
        name,
        tip,
    }))
}

/// Whether the repository has a stash, or a commit that no remote has.
pub fn has_unpushed(worktree: &Worktree) -> Result<bool> {
    let unpushed = worktree
        .git(["rev-list", "-1", "--all", "--not", "--remotes", "--tags"])
        .text()?;
    Ok(!unpushed.is_empty())
}

struct Ref {
    name: String,
    object: String,
}

impl Ref {
    fn branch(&self) -> Option<&str> {
        self.name.strip_prefix("refs/heads/")
    }
}

/// The refs that count as keeping a commit. A reflog expires, and so does a snapshot.
fn refs(worktree: &Worktree) -> Result<Vec<Ref>> {
    let format = "--format=%(objectname) %(refname)";
    let listing = worktree
        .git([
            "for-each-ref",
            format,
            "refs/heads",
            "refs/remotes",
            "refs/tags",
        ])
        .text()?;
    let pairs = listing.lines().filter_map(|line| line.split_once(' '));
    Ok(pairs
        .map(|(object, name)| Ref {
            name: name.to_owned(),
            object: object.to_owned(),
        })
        .collect())
}

/// How many commits `tip` has that none of the `holders` has.
pub fn count(worktree: &Worktree, tip: &str, holders: &[&str]) -> Result<u64> {
    let excluded: String = holders
        .iter()
        .map(|holder| format!("^{holder}\n"))
        .collect();
    Ok(worktree
        .git(["rev-list", "--count", "--stdin"])
        .input(format!("{tip}\n{excluded}"))
        .text()?
        .parse()?)
}
