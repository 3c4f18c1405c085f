//! Lists and moves branches, with none of the repository's hooks.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use super::hookless::{answer, git};
use super::repo::Repo;
use super::{refs, staging};

pub const PREFIX: &str = "refs/heads/";

const REFLOG_MESSAGE: &str = "gate undo";

/// The refs below these prefixes, each by its full name, with the object that it points to.
pub fn refs_below(repo: &Repo, prefixes: &[&str]) -> Result<BTreeMap<String, String>> {
    let lines = git(repo, ["for-each-ref", "--format=%(objectname) %(refname)"])
        .args(prefixes)
        .lines()?;
    let mut refs = BTreeMap::new();
    for line in lines {
        if let Some((object, name)) = line.split_once(' ') {
            refs.insert(name.to_owned(), object.to_owned());
        }
    }
    Ok(refs)
}

/// The short name of the branch that is checked out, unless `HEAD` is detached.
pub fn current(repo: &Repo) -> Result<Option<String>> {
    let name = refs::current_branch(repo)?;
    Ok(name.map(|name| refs::short_name(&name).to_owned()))
}

/// The commit that a revision names. One that git cannot make sense of names none.
pub fn commit(repo: &Repo, revision: &str) -> Result<Option<String>> {
    let resolve = |name: &str| {
        let command = git(repo, ["rev-parse", "-q", "--verify", "--end-of-options"]);
        answer(command.arg(name))
    };
    // In two steps, since `:/text` would take a suffix for part of its text.
    match resolve(revision)? {
        Some(object) if revision != "HEAD" => resolve(&format!("{object}^{{commit}}")),
        head => Ok(head),
    }
}

/// The branch name that `@{-1}` and the like stand for.
pub fn expand_name(repo: &Repo, name: &str) -> Result<Option<String>> {
    answer(git(repo, ["check-ref-format", "--branch", name]))
}

/// Whether the repository has a stash or a commit that no remote or tag has.
pub fn has_unpushed(repo: &Repo) -> Result<bool> {
    let list = git(repo, ["rev-list", "-1", "--all"]);
    let commit = list.args(["--not", "--remotes", "--tags"]).text()?;
    Ok(!commit.is_empty())
}

/// False if git declines, as when the name is taken.
pub fn create(repo: &Repo, name: &str, tip: &str) -> Result<bool> {
    git(repo, ["branch", "--", name, tip]).succeeds()
}

/// False if git declines, as when the branch is checked out somewhere.
pub fn force_move(repo: &Repo, name: &str, tip: &str) -> Result<bool> {
    git(repo, ["branch", "--force", "--", name, tip]).succeeds()
}

/// Points a ref, given by its full name, at `to`, or deletes it. No file is touched.
pub fn set_ref(repo: &Repo, name: &str, to: Option<&str>) -> Result<()> {
    let update = git(repo, ["update-ref", "--no-deref", "-m", REFLOG_MESSAGE]);
    match to {
        Some(to) => update.args([name, to]).run(),
        None => update.args(["-d", name]).run(),
    }
}

/// Points `HEAD` at a branch, given by its full name. No file is touched.
pub fn attach_head(repo: &Repo, branch: &str) -> Result<()> {
    git(repo, ["symbolic-ref", "-m", REFLOG_MESSAGE, "HEAD", branch]).run()
}

/// Moves the current branch and its files. False if that would overwrite an edit.
pub fn move_with_files(repo: &Repo, from: &str, to: &str) -> Result<bool> {
    staging::refresh(repo)?;
    if !git(repo, ["read-tree", "-m", "-u", from, to]).succeeds()? {
        return Ok(false);
    }
    git(repo, ["update-ref", "-m", REFLOG_MESSAGE, "HEAD", to, from]).run()?;
    Ok(true)
}

/// Checks `commit` out in a new worktree, also in place of one that was deleted behind git's back.
pub fn check_out_in(repo: &Repo, folder: &Path, commit: &str) -> Result<()> {
    git(repo, ["worktree", "add", "--quiet", "--force", "--detach"])
        .arg("--")
        .arg(folder)
        .arg(commit)
        .run()
}

/// False if git declines, as when the branch is checked out elsewhere.
pub fn switch(repo: &Repo, name: &str) -> Result<bool> {
    git(repo, ["switch", "--quiet", "--", name]).succeeds()
}
