//! Which stashes and commits a discard would leave unreachable.

use anyhow::Result;

use super::loss::Branch;
use crate::domain::discard::Selection;
use crate::git::history::{self, Range};
use crate::git::stashes::{self, Stash};
use crate::git::{Repo, branches};

/// The refs that count as keeping a commit. A reflog expires, and so does a snapshot.
const LASTING_REFS: [&str; 3] = ["refs/heads", "refs/remotes", "refs/tags"];

pub fn dropped_stashes(repo: &Repo, selection: &Selection) -> Result<Vec<Stash>> {
    let mut stashes = stashes::list(repo)?;
    let Selection::Only(names) = selection else {
        return Ok(stashes);
    };
    let mut commits = Vec::new();
    for name in names {
        let revision = match name.parse::<u32>() {
            Ok(position) => format!("stash@{{{position}}}"),
            Err(_) => name.clone(),
        };
        commits.extend(branches::commit(repo, &revision)?);
    }
    stashes.retain(|stash| commits.contains(&stash.commit));
    Ok(stashes)
}

/// One branch does not keep another's commits if both go.
pub fn deleted_branches(repo: &Repo, selection: &Selection) -> Result<Vec<Branch>> {
    let current = branches::current(repo)?;
    let mut names = Vec::new();
    if let Selection::Only(given) = selection {
        for name in given {
            names.extend(branches::expand_name(repo, name)?);
        }
    }
    let is_deleted = |name: &str| match selection {
        Selection::All => current.as_deref() != Some(name),
        Selection::Only(_) => names.iter().any(|given| given == name),
    };
    let mut deleted = Vec::new();
    let mut remaining = Vec::new();
    for (full_name, tip) in branches::refs_below(repo, &LASTING_REFS)? {
        match full_name.strip_prefix(branches::PREFIX) {
            Some(name) if is_deleted(name) => deleted.push((name.to_owned(), tip)),
            _ => remaining.push(tip),
        }
    }
    let mut measured = Vec::new();
    for (name, tip) in deleted {
        measured.push(measure(repo, Some(name), tip, &remaining)?);
    }
    Ok(measured)
}

/// A branch, or with no name the detached `HEAD`, that is moved `to` a commit or goes altogether.
pub fn moved(repo: &Repo, name: Option<String>, to: Option<&str>) -> Result<Option<Branch>> {
    let full_name = match &name {
        Some(name) => format!("{}{name}", branches::PREFIX),
        None => "HEAD".to_owned(),
    };
    let Some(tip) = branches::commit(repo, &full_name)? else {
        return Ok(None);
    };
    if to == Some(&tip) {
        return Ok(None);
    }
    let mut refs = branches::refs_below(repo, &LASTING_REFS)?;
    refs.remove(&full_name);
    let mut remaining: Vec<String> = refs.into_values().collect();
    remaining.extend(to.map(String::from));
    Ok(Some(measure(repo, name, tip, &remaining)?))
}

fn measure(repo: &Repo, name: Option<String>, tip: String, remaining: &[String]) -> Result<Branch> {
    let commits = history::count(repo, &Range::new([&tip]).excluding(remaining))?;
    Ok(Branch { name, tip, commits })
}
