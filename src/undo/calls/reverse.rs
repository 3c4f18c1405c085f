//! Undoes calls. It is recorded as a call of its own, so it can be undone in turn.
//!
//! Everything is saved before the first write, and a path that is already back is passed over. So
//! after a kill or a full disk nothing is lost, and the same command finishes the work.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::database;
use super::entry::{Cause, Certainty, Entry, Net, is_file};
use super::git_reverse::GitPlan;
use super::history::Selection;
use super::moves;
use super::open_calls::Call;
use super::recorder::Recorder;
use crate::domain::exit::Exit;
use crate::git::Repo;
use crate::sys::files;
use crate::undo::request::Request;
use crate::undo::store::{Version, write};

/// Every path in it is absolute.
#[derive(Debug, Default)]
pub struct Undone {
    /// The id that undoes this, unless nothing changed.
    pub id: Option<String>,
    pub restored: Vec<PathBuf>,
    pub removed: Vec<PathBuf>,
    /// What was put back in git, each as a phrase.
    pub git: Vec<String>,
    /// Kept, because somebody else has changed them, or may have.
    pub newer: Vec<PathBuf>,
    /// Kept, because another process has the database open.
    pub in_use: Vec<PathBuf>,
    /// Kept, because what they held or hold was too large to save.
    pub unsaved: Vec<PathBuf>,
    /// Kept, because the call moved them in from a place that is not saved.
    pub moved_in: Vec<PathBuf>,
    /// Why files were kept from an agent.
    pub refused: Vec<String>,
    /// What else stays as it is, each as a sentence.
    pub notes: Vec<String>,
}

type Changes = BTreeMap<PathBuf, Net<Option<Version>>>;

/// `session` is the caller's, and is empty for a person.
pub fn reverse(
    recorder: &mut Recorder<'_>,
    selection: &Selection,
    session: &str,
    request: &Request<'_>,
) -> Result<Undone> {
    let project = recorder.project;
    let blobs = &project.store.blobs;
    let entry = selection.merged();
    let is_whole = request.paths.is_empty();
    let mut changes = entry.net_files();
    if !is_whole {
        let wanted: Vec<PathBuf> = request
            .paths
            .iter()
            .map(|it| project.root.join(it))
            .collect();
        changes.retain(|path, _| wanted.iter().any(|top| path.starts_with(top)));
    }

    let mut repo = None;
    let mut git = GitPlan::default();
    if is_whole && !selection.only_deletions && !entry.git.is_empty() {
        repo = Repo::at(&project.root);
    }
    if let Some(repo) = &repo {
        git = GitPlan::new(repo, blobs, &entry.git).context("nothing was undone")?;
    }

    let ids: Vec<String> = selection.entries.iter().map(|it| it.id.clone()).collect();
    let call = Call {
        key: "undo".to_owned(),
        session: session.to_owned(),
        label: format!("gate undo {}", ids.join(" ")),
        may_change_anything: true,
        files: changes.keys().cloned().collect(),
        ..Call::default()
    };
    recorder.begin(call, Cause::Undo)?;

    let mut plan = Plan::default();
    plan.add(&changes, &entry, selection.only_deletions, request);
    let refused = plan.drop_refused(request);
    if !refused.is_empty() && git.head.is_some() {
        let reasons = plan.undone.refused.join("; ");
        return Err(Exit::Refused.because(format!(
            "nothing was undone: {reasons}; ask the user to run `gate undo`"
        )));
    }
    git.index
        .retain(|path, _| !refused.contains(&project.root.join(path)));
    plan.drop_broken_databases(&changes, &entry);
    plan.drop_blocked();
    if !plan.undone.is_complete() {
        git.keep_stashes();
    }

    let mut undone = plan.undone;
    let targets: Vec<write::Target> = plan.targets.into_iter().collect();
    for (path, version) in &targets {
        if is_file(*version) {
            undone.restored.push(path.clone());
        } else if is_file(changes[path].after) {
            undone.removed.push(path.clone());
        }
    }
    write::verify(blobs, &targets)?;
    if let Some(repo) = &repo {
        git.write_index(repo)?;
    }
    write::apply(blobs, &targets)?;
    if let Some(repo) = &repo {
        undone.git = git.finish(repo)?;
    }
    undone.notes = git.notes;

    // What can still be finished stays the next thing to undo.
    let is_left_for_person = plan.keeps_shared_files || !undone.refused.is_empty();
    let is_over = is_whole && !is_left_for_person && undone.in_use.is_empty();
    let recorded = recorder.finish_newest(if is_over { ids } else { Vec::new() })?;
    if !recorded.is_empty() {
        undone.id = Some(recorded.id);
    }
    Ok(undone)
}

impl Undone {
    pub fn is_complete(&self) -> bool {
        self.newer.is_empty()
            && self.in_use.is_empty()
            && self.unsaved.is_empty()
            && self.moved_in.is_empty()
            && self.refused.is_empty()
            && self.notes.is_empty()
    }
}

#[derive(Default)]
struct Plan {
    targets: BTreeMap<PathBuf, Option<Version>>,
    undone: Undone,
    /// Another session may have changed them, so only a person can put them back.
    keeps_shared_files: bool,
}

impl Plan {
    fn add(
        &mut self,
        changes: &Changes,
        entry: &Entry,
        only_deletions: bool,
        request: &Request<'_>,
    ) {
        let mut shared = BTreeSet::new();
        for change in &entry.files {
            if change.certainty == Certainty::Shared && request.judge.is_some() {
                shared.insert(&change.path.0);
            }
        }
        // A file that was too large to save may have been moved over another.
        let has_lost_file = !entry.unsaved().is_empty();
        let moved_in = moves::only_copies(entry);
        for (path, change) in changes {
            let is_behind_link = write::blocking_parent(path).is_some();
            let is_now = |version: Option<Version>| {
                if is_behind_link {
                    version.is_none()
                } else {
                    Version::is_at(version, path)
                }
            };
            if change.was_interrupted {
                self.undone.newer.push(path.clone());
            }
            if is_now(change.before) {
                continue;
            }
            self.keeps_shared_files |= shared.contains(path);
            let is_unattributed =
                shared.contains(path) || (only_deletions && change.after.is_some());
            if !request.force && (is_unattributed || !is_now(change.after)) {
                if is_file(change.before) || is_file(change.after) {
                    self.undone.newer.push(path.clone());
                }
                continue;
            }
            let is_unsaved = |version: Option<Version>| version.is_some_and(|it| it.is_unsaved());
            let is_only_copy =
                is_unsaved(change.after) && (change.before.is_none() || has_lost_file);
            if is_unsaved(change.before) || is_only_copy {
                self.undone.unsaved.push(path.clone());
                continue;
            }
            if !request.force && change.before.is_none() && moved_in.contains(path) {
                self.undone.moved_in.push(path.clone());
                continue;
            }
            self.targets.insert(path.clone(), change.before);
        }
        self.undone.newer.dedup();
    }

    /// Gives the refused paths.
    fn drop_refused(&mut self, request: &Request<'_>) -> BTreeSet<PathBuf> {
        let mut judged = Vec::new();
        for (path, version) in &self.targets {
            let is_folder = !is_file(*version) && !is_file(Version::at(path));
            if !is_folder && !is_operation_state(path) {
                judged.push(path.clone());
            }
        }
        let mut refused = BTreeSet::new();
        for (path, reason) in request.refusals(&judged) {
            self.targets.remove(&path);
            self.undone.refused.push(reason);
            refused.insert(path);
        }
        refused
    }

    /// A database goes back with all of its journals or not at all, and never while it is open.
    fn drop_broken_databases(&mut self, changes: &Changes, entry: &Entry) {
        let groups: BTreeSet<_> = self
            .targets
            .keys()
            .flat_map(|it| database::files_of(it))
            .collect();
        for group in groups {
            let stays_newer = |file: &PathBuf| match changes.get(file) {
                Some(change) => {
                    !self.targets.contains_key(file) && !Version::is_at(change.before, file)
                }
                None => files::modified(file) > Some(entry.time),
            };
            let kept = if database::is_open(&group) {
                &mut self.undone.in_use
            } else if group.iter().any(stays_newer) {
                &mut self.undone.newer
            } else {
                continue;
            };
            for file in group {
                if self.targets.remove(&file).is_some() {
                    kept.push(file);
                }
            }
        }
    }

    /// A path cannot come back while something that stays is in its way, above it or below it.
    fn drop_blocked(&mut self) {
        for (path, version) in self.targets.clone() {
            let Some(version) = version else {
                continue;
            };
            let in_the_way = match write::blocking_parent(&path) {
                Some(parent) => vec![parent.to_owned()],
                None if version.is_folder() => Vec::new(),
                None => write::files_below(&path),
            };
            if !in_the_way.iter().all(|it| self.targets.contains_key(it)) {
                self.targets.remove(&path);
                if !version.is_folder() {
                    self.undone.newer.push(path);
                }
            }
        }
    }
}

/// git's notes on a merge or a rebase, which are no edit to the project.
fn is_operation_state(path: &Path) -> bool {
    let mut inside = path.iter().skip_while(|part| *part != ".git");
    inside.next().is_some() && inside.all(|part| part != "config" && part != "hooks")
}
