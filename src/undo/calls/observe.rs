//! One look at a whole project: scan it, decide whose each change is, and log that.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::attribution::{Attribution, Occasion};
use super::entry::{Cause, Entry, FileChange, GitChange, new_id};
use super::git_state::{self, GitState};
use super::open_calls::OpenCalls;
use super::project::{Project, Store, is_too_broad};
use super::scan::{self, Budget};
use super::tree::Tree;
use super::walk::Scope;
use super::{log, moves};
use crate::git::Repo;
use crate::sys::clock;
use crate::sys::trace::debug;
use crate::undo::store::Limits;

const MAX_ENTRIES_WITH_GIT: usize = 500_000;
const MAX_ENTRIES_WITHOUT_GIT: usize = 100_000;
const TOO_LARGE_RETRY: Duration = Duration::from_secs(60 * 60);

pub struct Observed {
    pub tree: Tree,
    /// What the call that has ended changed since the last scan.
    pub ended: Option<Entry>,
    /// There was no earlier scan to compare with.
    pub is_first: bool,
}

/// Scans the project and logs what has changed. `None` if the project is too large to scan.
pub fn observe(
    project: &Project,
    state: &mut OpenCalls,
    limits: Limits,
    occasion: Occasion,
) -> Result<Option<Observed>> {
    let Project { root, store, .. } = project;
    let now = clock::now();
    let too_large_at = state.too_large_at;
    if is_too_broad(root) || too_large_at.is_some_and(|at| at.is_within(TOO_LARGE_RETRY, now)) {
        return Ok(None);
    }
    // The call may have made the repository, or deleted it.
    let repo = Repo::at(root);
    let mut old = Tree::load(store);
    let known_log_length = old.log_length;
    let known_ignore_files = old.ignore_files();
    let mut missed = old.catch_up(store)?;
    let (index_stamp, refs_stamp) = match &repo {
        Some(repo) => (git_state::index_stamp(repo), git_state::refs_stamp(repo)),
        None => (0, 0),
    };
    let mut scope = scope(root, repo.as_ref(), index_stamp != old.index_stamp);
    let budget = Budget {
        file: limits.file(),
        total: limits.tree(),
    };
    let mut scanned = scan::scan(&old, &scope, &store.blobs, budget);
    if let Some(scan) = &scanned
        && !scope.recheck_left_out
        && scan.tree.ignore_files() != known_ignore_files
    {
        scope.recheck_left_out = true;
        scanned = scan::scan(&old, &scope, &store.blobs, budget);
    }
    let Some(mut scan) = scanned else {
        state.too_large_at = Some(now);
        return Ok(None);
    };
    if repo.is_none() {
        let git_folder = root.join(".git");
        let is_covered = |path: &PathBuf| path.starts_with(root) && !path.starts_with(&git_folder);
        scan.changes.retain(|change| is_covered(&change.path.0));
    }
    // With no call running, the person has merely worked on a file before the agent edited it.
    if state.calls.iter().any(|open| open.call.may_change_anything) {
        missed.append(&mut scan.changes);
        scan.changes = missed;
    }

    let git_differs = (index_stamp, refs_stamp) != (old.index_stamp, old.refs_stamp);
    let mut git_state = None;
    let mut git_change = GitChange::default();
    if git_differs && let Some(repo) = &repo {
        // A repository that git cannot read must not keep the files from being saved.
        match GitState::read(repo, store, refs_stamp != old.refs_stamp, limits) {
            Ok((read, change)) => {
                git_state = Some(read);
                git_change = change;
            }
            Err(error) => debug!("no checkpoint of git's state: {error:#}"),
        }
    }
    let ended = log_changes(store, state, scan.changes, git_change, occasion)?;

    let mut tree = scan.tree;
    tree.index_stamp = index_stamp;
    tree.refs_stamp = refs_stamp;
    tree.log_length = log::length(store);
    match git_state {
        Some(git_state) => git_state.save(store)?,
        None if git_differs => drop(std::fs::remove_file(GitState::file(store))),
        None => {}
    }
    if scan.is_different || git_differs || tree.log_length != known_log_length {
        tree.save(store)?;
    }
    Ok(Some(Observed {
        tree,
        ended,
        is_first: old.folders.is_empty(),
    }))
}

/// Gives the part of the call that has ended, if it changed anything.
fn log_changes(
    store: &Store,
    state: &mut OpenCalls,
    changes: Vec<FileChange>,
    git: GitChange,
    occasion: Occasion,
) -> Result<Option<Entry>> {
    let attribution = Attribution {
        calls: &state.calls,
        occasion,
        now: clock::now(),
        head_moved: !git.head.is_empty(),
    };
    let ended = attribution.ended();
    let new_entry = |maker: &Option<usize>| match maker {
        Some(position) => state.calls[*position].entry(),
        None => Entry::new(new_id(""), Cause::Person, "", "changes outside any call"),
    };
    let mut by_maker = BTreeMap::new();
    if !git.is_empty() {
        let maker = attribution.of_unnamed();
        by_maker.entry(maker).or_insert_with_key(new_entry).git = git;
    }
    for mut change in changes {
        let mut maker = None;
        if let Some((position, certainty)) = attribution.of_file(&change) {
            maker = Some(position);
            change.certainty = certainty;
        }
        let entry = by_maker.entry(maker).or_insert_with_key(new_entry);
        entry.files.push(change);
    }

    for (maker, entry) in &mut by_maker {
        if let Some(position) = *maker {
            let open = &mut state.calls[position];
            open.is_logged = true;
            entry.is_finished = *maker == ended || open.call.may_end_silently;
            // An edit knows better than the last scan what it started from.
            for change in &mut entry.files {
                if let Some(before) = open.watch.update(&change.path.0, change.after) {
                    change.before = before;
                }
            }
            moves::mark_moved_in(&mut entry.files, open.time);
        } else {
            let deletes = entry.files.iter().any(FileChange::is_deletion);
            let is_between_calls = state.calls.is_empty();
            // A discard that has not reported back is listed already, as its snapshot.
            let is_listed = ended.is_none() && state.calls.iter().all(|it| it.call.has_snapshot);
            entry.is_routine = if is_between_calls {
                !deletes
            } else {
                is_listed
            };
        }
        state.tell_watches(&entry.files);
    }
    // A call that failed in silence gets the changes up to the next scan, and no later ones.
    for open in &mut state.calls {
        open.is_presumed_over = open.call.may_end_silently && !open.call.is_background;
    }
    let ended = match ended {
        Some(_) => by_maker.get(&ended).cloned(),
        None => None,
    };
    log::append(store, &Vec::from_iter(by_maker.into_values()))?;
    Ok(ended)
}

fn scope<'a>(root: &'a Path, repo: Option<&'a Repo>, index_differs: bool) -> Scope<'a> {
    let mut scope = Scope {
        root,
        git_folders: Vec::new(),
        max_entries: MAX_ENTRIES_WITHOUT_GIT,
        recheck_left_out: index_differs,
    };
    if let Some(repo) = repo {
        scope.max_entries = MAX_ENTRIES_WITH_GIT;
        scope.git_folders = vec![&repo.git_dir, &repo.common_dir];
        scope.git_folders.dedup();
    }
    scope
}
