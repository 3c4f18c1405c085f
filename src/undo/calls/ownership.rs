//! Tells a session's own uncommitted work from a person's.
//!
//! A file is the session's own if its calls alone led from the committed content to the present
//! one, and none of them can have brought a person's content in.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::entry::{Cause, Certainty, Entry, FileChange};
use super::history::History;
use super::project::Project;
use crate::domain::discard::Ownership;
use crate::git::unfiltered::Unfiltered;
use crate::git::{Repo, objects, refs};
use crate::undo::forecast::{Loss, WorktreeLoss};
use crate::undo::store::{Blobs, Hash, Version};

/// One of the session's changes to a file, with the position of its entry.
type Step<'a> = (usize, &'a FileChange);

pub fn ownership(loss: &Loss, session: &str) -> Ownership {
    let mut strictest = None;
    for part in &loss.0 {
        let ownership = of_worktree(part, session).unwrap_or(Ownership::Person);
        strictest = strictest.max(Some(ownership));
    }
    strictest.unwrap_or(Ownership::Person)
}

fn of_worktree(loss: &WorktreeLoss, session: &str) -> Result<Ownership> {
    if session.is_empty() || loss.has_history() {
        return Ok(Ownership::Person);
    }
    let repo = &loss.repo;
    let project = Project::around(&repo.root);
    let history = History::read(&project)?;
    let authorship = Authorship::of(&history, session, &repo.root);
    let files: Vec<PathBuf> = loss.work_files().cloned().collect();
    let is_known = |file: &PathBuf| {
        authorship
            .steps
            .contains_key(repo.root.join(file).as_path())
    };
    if !files.iter().all(is_known) {
        return Ok(Ownership::Person);
    }

    let index = Unfiltered::open(repo)?.index(&files)?;
    let mut ownership = Ownership::ThisTurn;
    for (file, committed) in files.iter().zip(committed_files(repo, &files)?) {
        let committed_id = committed.as_ref().map(|object| &object.id);
        let mut staged = index.get(file).into_iter().flat_map(|entry| entry.blobs());
        if staged.any(|blob| Some(blob) != committed_id)
            && !authorship.staged.contains(file.as_path())
        {
            return Ok(Ownership::Person);
        }
        let committed = committed.as_ref().map(|object| object.body.as_slice());
        let path = repo.root.join(file);
        match authorship.first_step(&path, committed, &project.store.blobs) {
            None => return Ok(Ownership::Person),
            Some(position) if position < history.turn_start(session) => {
                ownership = Ownership::EarlierTurn;
            }
            Some(_) => {}
        }
    }
    Ok(ownership)
}

fn committed_files(repo: &Repo, files: &[PathBuf]) -> Result<Vec<Option<objects::Object>>> {
    let tree = match refs::head(repo)? {
        Some(head) => objects::files_in(repo, &head)?,
        None => Default::default(),
    };
    let mut ids = Vec::new();
    for file in files {
        ids.push(
            tree.get(file)
                .map_or("refs/no-such-file", |it| it.id.as_str()),
        );
    }
    objects::read_all(repo, &ids)
}

#[derive(Default)]
struct Authorship<'a> {
    /// For each file, the unbroken run of the session's changes that ends with the last known one.
    steps: HashMap<&'a Path, Vec<Step<'a>>>,
    /// Content that the session is not known to have written.
    foreign: HashSet<Hash>,
    /// The files that the session was the last to stage.
    staged: HashSet<&'a Path>,
}

impl<'a> Authorship<'a> {
    fn of(history: &'a History, session: &str, root: &Path) -> Self {
        let mut authorship = Self::default();
        for (position, entry) in history.entries.iter().enumerate() {
            let is_own =
                entry.cause == Cause::Call && entry.is_finished && entry.session == session;
            let may_carry_foreign = authorship.may_carry_foreign(entry);
            for change in &entry.files {
                let path = change.path.0.as_path();
                if !authorship.continues(change) {
                    authorship.steps.remove(path);
                    authorship.add_foreign(change.before);
                }
                let is_clean = !may_carry_foreign || change.after.is_none();
                if is_own && is_clean && change.certainty == Certainty::Certain {
                    authorship
                        .steps
                        .entry(path)
                        .or_default()
                        .push((position, change));
                } else {
                    authorship.steps.remove(path);
                    authorship.add_foreign(change.after);
                }
            }
            for change in &entry.git.index {
                let path = change.key.0.as_path();
                let is_as_written = authorship.steps.contains_key(root.join(path).as_path());
                if is_own && is_as_written {
                    authorship.staged.insert(path);
                } else {
                    authorship.staged.remove(path);
                }
            }
        }
        authorship
    }

    fn continues(&self, change: &FileChange) -> bool {
        let last = self
            .steps
            .get(change.path.0.as_path())
            .and_then(|it| it.last());
        last.is_some_and(|(_, last)| last.after == change.before)
    }

    fn add_foreign(&mut self, version: Option<Version>) {
        if let Some(version) = version
            && version.size > 0
        {
            self.foreign.extend(version.hash());
        }
    }

    /// Whether the call unstashed something, or may have moved a file that the session did not make.
    fn may_carry_foreign(&self, entry: &Entry) -> bool {
        let is_made_here = |change: &FileChange| {
            self.continues(change) && self.steps[change.path.0.as_path()][0].1.before.is_none()
        };
        let mut deletions = entry.files.iter().filter(|change| change.is_deletion());
        entry.git.touches_stashes()
            || entry.label.split_whitespace().any(|word| word == "stash")
            || !deletions.all(is_made_here)
    }

    /// The position of the entry with which the session began its work on the file.
    fn first_step(&self, path: &Path, committed: Option<&[u8]>, blobs: &Blobs) -> Option<usize> {
        let steps = self.steps.get(path)?;
        let (_, last) = steps.last()?;
        if !Version::is_at(last.after, path) {
            return None;
        }
        for (position, change) in steps.iter().rev() {
            if let Some(after) = change.after
                && after.hash().is_none_or(|hash| self.foreign.contains(&hash))
            {
                return None;
            }
            let is_committed = match (change.before, committed) {
                (None, None) => true,
                (Some(before), Some(committed)) => {
                    let content = blobs.read(before.hash()?).ok()?;
                    is_same_text(&content, committed)
                }
                _ => false,
            };
            if is_committed {
                return Some(*position);
            }
        }
        None
    }
}

/// git may have converted line ends on checking the file out.
fn is_same_text(working_copy: &[u8], committed: &[u8]) -> bool {
    let without_returns = working_copy.iter().filter(|&&byte| byte != b'\r');
    working_copy == committed || without_returns.eq(committed)
}
