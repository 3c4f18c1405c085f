//! Brings back what is not a file: a worktree, branches, stashes and a merge that was under way.
//!
//! None of it overwrites anything. A branch that has moved on comes back under another name.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::manifest::Snapshot;
use crate::domain::exit::Exit;
use crate::domain::text::clipped;
use crate::git::unfiltered::Unfiltered;
use crate::git::{Repo, branches, diff, history, refs, stashes};
use crate::sys::{files, paths};
use crate::undo::forecast::Branch;
use crate::undo::request::Request;

/// The other worktree that the snapshot was taken in, added again if it has been removed.
pub fn worktree(
    here: &Repo,
    snapshot: &Snapshot,
    request: &Request<'_>,
    revived: &mut Vec<String>,
) -> Result<Repo> {
    let state = &snapshot.state;
    let root = match (&state.worktree, here.main_root()) {
        _ if state.entries.is_empty() => return Ok(here.clone()),
        (Some(top), _) => top.0.as_path(),
        (None, Some(main)) => main,
        (None, None) => return Ok(here.clone()),
    };
    if let Some(there) = worktree_at(here, root) {
        return Ok(there);
    }
    let gone = format!(
        "snapshot {} is of the worktree {}, which is gone",
        snapshot.id,
        root.display()
    );
    if request.judge.is_some() {
        let advice = "add it again with `git worktree add`, or ask the user to run this command";
        return Err(Exit::Refused.because(format!("{gone}; {advice}")));
    }
    let Some(head) = &state.head else {
        bail!("{gone}; add it again with `git worktree add --orphan`")
    };
    branches::check_out_in(here, root, head)?;
    let there = worktree_at(here, root).context(gone)?;
    if let Some(branch) = &state.branch
        && tip(&there, branch)?.as_ref() == Some(head)
    {
        // If the branch is checked out elsewhere by now, the worktree stays detached.
        branches::switch(&there, branch)?;
    }
    let name = clipped(&root.to_string_lossy(), 200);
    revived.push(format!("worktree {name}"));
    Ok(there)
}

fn worktree_at(here: &Repo, root: &Path) -> Option<Repo> {
    let there = Repo::at(root)?;
    if paths::real(&there.common_dir) != paths::real(&here.common_dir) {
        return None;
    }
    Some(there)
}

fn tip(repo: &Repo, branch: &str) -> Result<Option<String>> {
    branches::commit(repo, &format!("{}{branch}", branches::PREFIX))
}

/// Gives a phrase for each that came back.
pub fn branches_and_stashes(
    git: &Unfiltered,
    snapshot: &Snapshot,
    request: &Request<'_>,
) -> Result<Vec<String>> {
    let mut revived = Vec::new();
    for saved in &snapshot.state.branches {
        revived.extend(branch(git, snapshot, saved, request)?);
    }
    for stash in stashes::store_missing(&git.repo, &snapshot.state.stashes)? {
        revived.push(format!("stash \"{}\"", clipped(&stash.message, 60)));
    }
    Ok(revived)
}

fn branch(
    git: &Unfiltered,
    snapshot: &Snapshot,
    saved: &Branch,
    request: &Request<'_>,
) -> Result<Option<String>> {
    let repo = &git.repo;
    let now = match &saved.name {
        Some(name) => tip(repo, name)?,
        None => refs::head(repo)?,
    };
    let is_back = match (&now, &saved.name) {
        (Some(now), _) if *now == saved.tip => return Ok(None),
        (Some(now), _) if snapshot.state.sources.contains(now) => {
            move_back(git, saved, now, request)?
        }
        (None, Some(name)) => branches::create(repo, name, &saved.tip)?,
        _ => false,
    };
    if is_back {
        return Ok(Some(saved.to_string()));
    }
    if saved.commits == 0 {
        return Ok(None);
    }
    if let Some(now) = &now
        && history::is_ancestor(repo, &saved.tip, now)?
    {
        return Ok(None);
    }
    let old_name = saved.name.as_deref().unwrap_or("head");
    let new_name = format!("restored-{}-{old_name}", snapshot.id);
    if tip(repo, &new_name)?.is_some() {
        return Ok(None);
    }
    if !branches::create(repo, &new_name, &saved.tip)? {
        bail!("cannot bring back {saved}, whose commit is {}", saved.tip);
    }
    let new_name = clipped(&new_name, 160);
    Ok(Some(format!("{saved}, as the new branch {new_name}")))
}

/// Moves a branch back from where the discard left it, unless that would overwrite something.
fn move_back(git: &Unfiltered, saved: &Branch, now: &str, request: &Request<'_>) -> Result<bool> {
    let repo = &git.repo;
    if branches::current(repo)? != saved.name {
        return match &saved.name {
            Some(name) => branches::force_move(repo, name, &saved.tip),
            None => Ok(false),
        };
    }
    let files = diff::paths_between(repo, now, &saved.tip)?;
    let tracked = git.index(&files)?;
    for file in &files {
        // git would not spare an ignored file that is in the way.
        if !tracked.contains_key(file) && repo.root.join(file).is_file() {
            return Ok(false);
        }
    }
    let full_paths: Vec<PathBuf> = files.iter().map(|file| repo.root.join(file)).collect();
    if !request.refusals(&full_paths).is_empty() {
        return Ok(false);
    }
    branches::move_with_files(repo, now, &saved.tip)
}

/// Without `MERGE_HEAD`, committing the restored files would not record the merge.
pub fn merge(repo: &Repo, snapshot: &Snapshot) -> Result<Option<String>> {
    let state = &snapshot.state;
    let file = repo.git_dir.join("MERGE_HEAD");
    if state.merging.is_empty() || file.exists() || refs::head(repo)? != state.head {
        return Ok(None);
    }
    files::write_user_file(&file, (state.merging.join("\n") + "\n").as_bytes())?;
    Ok(Some("the merge that was under way".to_owned()))
}
