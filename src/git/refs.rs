//! `HEAD` and the other refs.
//!
//! Refs are always asked of git, since a reftable repository does not keep them as files.

use std::{fmt, fs};

use anyhow::{Result, bail};

use super::command::Git;
use super::repo::Repo;
use crate::domain::time::Time;
use crate::sys::files;

/// Something that git is in the middle of, and that a new commit would become part of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Merge,
    Rebase,
    /// `git am`.
    ApplyMailbox,
    CherryPick,
    Revert,
    Bisect,
}

impl Operation {
    /// The git subcommand that continues or aborts it.
    pub fn command(self) -> &'static str {
        match self {
            Self::Merge => "merge",
            Self::Rebase => "rebase",
            Self::ApplyMailbox => "am",
            Self::CherryPick => "cherry-pick",
            Self::Revert => "revert",
            Self::Bisect => "bisect",
        }
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ApplyMailbox => f.write_str("`git am`"),
            _ => f.write_str(self.command()),
        }
    }
}

/// The commit that is checked out. There is none before the first commit.
pub fn head(repo: &Repo) -> Result<Option<String>> {
    optional_answer(repo.git(["rev-parse", "-q", "--verify", "HEAD"]))
}

/// The full name of the branch that is checked out, such as `refs/heads/main`, unless `HEAD` is
/// detached.
pub fn current_branch(repo: &Repo) -> Result<Option<String>> {
    optional_answer(repo.git(["symbolic-ref", "-q", "HEAD"]))
}

/// A branch's name without `refs/heads/`.
pub fn short_name(branch: &str) -> &str {
    branch.strip_prefix("refs/heads/").unwrap_or(branch)
}

/// Whether git has this pseudo-ref, such as `CHERRY_PICK_HEAD`. A branch or a tag of that name does
/// not count.
fn has_pseudo_ref(repo: &Repo, name: &str) -> Result<bool> {
    let git = repo.git(["-c", "core.warnAmbiguousRefs=false"]).args([
        "rev-parse",
        "-q",
        "--verify",
        "--symbolic-full-name",
        name,
    ]);
    Ok(optional_answer(git)?.as_deref() == Some(name))
}

pub fn unfinished_operation(repo: &Repo) -> Result<Option<Operation>> {
    // These are files or folders however refs are stored.
    let files = [
        ("MERGE_HEAD", Operation::Merge),
        ("rebase-merge", Operation::Rebase),
        ("rebase-apply/applying", Operation::ApplyMailbox),
        ("rebase-apply", Operation::Rebase),
    ];
    for (file, operation) in files {
        if repo.git_dir.join(file).exists() {
            return Ok(Some(operation));
        }
    }
    if has_pseudo_ref(repo, "CHERRY_PICK_HEAD")? {
        return Ok(Some(Operation::CherryPick));
    }
    if has_pseudo_ref(repo, "REVERT_HEAD")? {
        return Ok(Some(Operation::Revert));
    }
    // Between two commits of a series there is no such ref, only the list of what is left.
    if let Ok(todo) = fs::read(repo.git_dir.join("sequencer/todo")) {
        if todo.starts_with(b"revert") {
            return Ok(Some(Operation::Revert));
        }
        return Ok(Some(Operation::CherryPick));
    }
    if repo.git_dir.join("BISECT_LOG").exists() {
        return Ok(Some(Operation::Bisect));
    }
    Ok(None)
}

/// Forgets the operation, and leaves `HEAD`, the index and the files as they are.
pub fn quit(repo: &Repo, operation: Operation) -> Result<()> {
    match operation {
        Operation::Bisect => repo.git(["bisect", "reset", "HEAD"]).run(),
        _ => repo.git([operation.command(), "--quit"]).run(),
    }
}

/// Moves the current branch, and nothing else, if it is still at `from`. With no `to`, the branch
/// is unborn again. The reflog gets `reason`.
pub fn move_head(repo: &Repo, from: &str, to: Option<&str>, reason: &str) -> Result<()> {
    let git = repo.git(["update-ref", "-m", reason]);
    match to {
        Some(to) => git.args(["HEAD", to, from]).run(),
        None => git.args(["-d", "HEAD", from]).run(),
    }
}

/// Points `HEAD` at a branch, given by its full name, and touches no file.
pub fn attach_head(repo: &Repo, branch: &str) -> Result<()> {
    repo.git(["symbolic-ref", "HEAD", branch]).run()
}

/// Points `HEAD` straight at a commit, and touches no file.
pub fn detach_head(repo: &Repo, commit: &str) -> Result<()> {
    repo.git(["update-ref", "--no-deref", "HEAD", commit]).run()
}

/// Whether a commit, a reset or a switch has moved `HEAD` after `time`.
pub fn has_head_moved_since(repo: &Repo, time: Time) -> Result<bool> {
    let is_newer = |name| files::modified(&repo.git_dir.join(name)) > Some(time);
    if is_newer("HEAD") || is_newer("logs/HEAD") {
        return Ok(true);
    }
    // A reftable's file changes with any ref, and the reflog has only whole seconds. Together
    // they tell.
    if !is_newer("reftable/tables.list") {
        return Ok(false);
    }
    Ok(head_moved_at(repo)? >= Some(time.seconds() as u64))
}

/// When `HEAD` last moved, in seconds since 1970, if the reflog says.
fn head_moved_at(repo: &Repo) -> Result<Option<u64>> {
    let entry = repo
        .git(["log", "--walk-reflogs", "-1", "--no-show-signature"])
        .args(["--date=unix", "--format=%gd", "--ignore-missing"])
        .args(["HEAD", "--"])
        .text()?;
    let seconds = entry.trim_start_matches("HEAD@{").trim_end_matches('}');
    Ok(seconds.parse().ok())
}

/// The output of a command that exits with 1 when there is no answer.
fn optional_answer(mut git: Git) -> Result<Option<String>> {
    let output = git.output()?;
    match output.status.code() {
        Some(0) => {
            let answer = String::from_utf8_lossy(&output.stdout);
            Ok(Some(answer.trim_end().to_owned()))
        }
        Some(1) => Ok(None),
        _ => {
            let reason = String::from_utf8_lossy(&output.stderr);
            bail!("git cannot read a ref: {}", reason.trim())
        }
    }
}
