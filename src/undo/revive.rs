//! Brings back what is not a file: a worktree, branches, stashes and a merge that was under way.
//!
//! None of it overwrites anything. A branch that has gone on since comes back under another name.

use anyhow::{Context, Result, bail};

use super::history;
use super::restore::{Outcome, Request};
use super::shelf::Shelf;
use super::snapshot::{Branch, Snapshot};
use super::worktree::Worktree;
use crate::domain::discard::Selection;
use crate::domain::exit::Exit;
use crate::domain::text::clipped;
use crate::git::Repo;
use crate::sys::{files, paths};

/// The worktree that the snapshot was taken in, made again if it has been removed.
pub fn worktree(
    here: &Repo,
    snapshot: &Snapshot,
    request: &Request<'_>,
    outcome: &mut Outcome,
) -> Result<Worktree> {
    let (state, current) = (&snapshot.state, Worktree::open(here.clone())?);
    let root = state
        .worktree
        .as_ref()
        .map(|top| top.0.as_path())
        .or(here.main_root());
    let is_elsewhere = state.worktree != Shelf::of(here).worktree && !state.entries.is_empty();
    let Some(root) = root.filter(|_| is_elsewhere) else {
        return Ok(current);
    };
    let open = || {
        Repo::at(root)
            .filter(|there| paths::real(&there.common_dir) == paths::real(&here.common_dir))
    };
    if let Some(there) = open() {
        return Worktree::open(there);
    }
    let gone = format!(
        "snapshot {} is of the worktree {}, which is gone",
        snapshot.id,
        root.display()
    );
    if request.objection.is_some() {
        let advice = "add it again with `git worktree add`, or ask the user to run this command";
        return Err(Exit::Refused.because(format!("{gone}; {advice}")));
    }
    let Some(head) = &state.head else {
        bail!("{gone}; add it again with `git worktree add --orphan`")
    };
    // `--force` lets it take the place of a worktree that was deleted without telling git.
    let add = current.converting_git(["worktree", "add", "--quiet", "--force", "--detach", "--"]);
    add.arg(root).arg(head).run()?;
    let there = Worktree::open(open().context(gone)?)?;
    if let Some(branch) = &state.branch
        && there.commit(&format!("refs/heads/{branch}"))?.as_ref() == Some(head)
    {
        // git declines if the branch is checked out elsewhere by now, and then the worktree stays detached.
        there
            .converting_git(["switch", "--quiet", "--", branch])
            .succeeds()?;
    }
    outcome.revived.push(format!(
        "worktree {}",
        clipped(&root.to_string_lossy(), 200)
    ));
    Ok(there)
}

pub fn history(
    worktree: &Worktree,
    snapshot: &Snapshot,
    request: &Request<'_>,
    outcome: &mut Outcome,
) -> Result<()> {
    for saved in &snapshot.state.branches {
        outcome
            .revived
            .extend(branch(worktree, snapshot, saved, request)?);
    }
    let present = history::stashes(worktree, &Selection::All)?;
    let mut dropped = snapshot.state.stashes.clone();
    dropped.retain(|stash| present.iter().all(|present| present.commit != stash.commit));
    dropped.sort_by_key(|stash| std::cmp::Reverse(stash.position));
    for stash in dropped {
        worktree
            .git([
                "stash",
                "store",
                "--quiet",
                "--message",
                &stash.message,
                &stash.commit,
            ])
            .run()?;
        outcome
            .revived
            .push(format!("stash \"{}\"", clipped(&stash.message, 60)));
    }
    Ok(())
}

fn branch(
    worktree: &Worktree,
    snapshot: &Snapshot,
    saved: &Branch,
    request: &Request<'_>,
) -> Result<Option<String>> {
    let reference = saved
        .name
        .as_ref()
        .map_or_else(|| "HEAD".to_owned(), |name| format!("refs/heads/{name}"));
    let now = worktree.commit(&reference)?;
    let is_back = match (&now, &saved.name) {
        (Some(now), _) if *now == saved.tip => return Ok(None),
        (None, Some(name)) => worktree
            .git(["branch", "--", name, &saved.tip])
            .succeeds()?,
        (Some(now), _) if snapshot.state.sources.contains(now) => {
            move_back(worktree, saved, now, request)?
        }
        _ => false,
    };
    if is_back {
        return Ok(Some(saved.to_string()));
    }
    let spare = format!(
        "restored-{}-{}",
        snapshot.id,
        saved.name.as_deref().unwrap_or("head")
    );
    let is_held = now
        .map(|now| history::count(worktree, &saved.tip, &[&now]))
        .transpose()?
        == Some(0);
    if saved.commits == 0 || is_held || worktree.commit(&format!("refs/heads/{spare}"))?.is_some() {
        return Ok(None);
    }
    worktree.git(["branch", "--", &spare, &saved.tip]).run()?;
    Ok(Some(format!(
        "{saved}, as the new branch {}",
        clipped(&spare, 160)
    )))
}

/// Moves a branch from where the discard left it. git declines if that would overwrite an edit.
fn move_back(
    worktree: &Worktree,
    saved: &Branch,
    now: &str,
    request: &Request<'_>,
) -> Result<bool> {
    if worktree.branch()? != saved.name {
        let Some(name) = &saved.name else {
            return Ok(false);
        };
        return worktree
            .git(["branch", "--force", "--", name, &saved.tip])
            .succeeds();
    }
    let root = &worktree.repo.root;
    let files = worktree
        .git(["diff-tree", "-r", "-z", "--name-only", now, &saved.tip])
        .paths()?;
    if request.objection.is_some_and(|objection| {
        files
            .iter()
            .any(|file| objection(&root.join(file)).is_some())
    }) {
        return Ok(false);
    }
    // git would not spare an ignored file that is in the way.
    let tracked = worktree.index(&files)?;
    if files
        .iter()
        .any(|file| !tracked.contains_key(file) && root.join(file).is_file())
    {
        return Ok(false);
    }
    worktree
        .converting_git(["update-index", "-q", "--refresh"])
        .succeeds()?;
    if !worktree
        .converting_git(["read-tree", "-m", "-u", now, &saved.tip])
        .succeeds()?
    {
        return Ok(false);
    }
    worktree
        .git(["update-ref", "-m", "gate restore", "HEAD", &saved.tip, now])
        .run()?;
    Ok(true)
}

/// Without `MERGE_HEAD`, committing the restored files would not record the merge.
pub fn merge(worktree: &Worktree, snapshot: &Snapshot, outcome: &mut Outcome) -> Result<()> {
    let (state, file) = (&snapshot.state, worktree.repo.git_dir.join("MERGE_HEAD"));
    if !state.merging.is_empty() && !file.exists() && worktree.commit("HEAD")? == state.head {
        files::write_user_file(&file, (state.merging.join("\n") + "\n").as_bytes())?;
        outcome
            .revived
            .push("the merge that was under way".to_owned());
    }
    Ok(())
}
