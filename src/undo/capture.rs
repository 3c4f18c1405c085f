//! Takes a snapshot. Bytes go from the disk to `git fast-import`, so nothing converts them and the index is not used.

use std::collections::BTreeMap;
use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::loss::{Held, Loss, Stake, first_few};
use super::quoting::quote;
use super::shelf::Shelf;
use super::snapshot::{
    Cause, Entry, Name, Reason, Snapshot, State, Unsaved, WorkingCopy, is_inside,
};
use super::worktree::Worktree;
use crate::domain::limits::MAX_TEXT;
use crate::domain::text;
use crate::store::document::{self, Unusable};
use crate::sys::entry::{self, Form};
use crate::sys::{clock, files};

const MAX_FILE: u64 = 16 << 20;
const MAX_IGNORED_FILE: u64 = 1 << 20;
const MAX_BYTES: u64 = 64 << 20;
const MAX_FILES: usize = 10_000;

/// It is shown as whole sentences.
#[derive(Debug, Clone, Default)]
pub struct Saved {
    /// One for each worktree in which something was saved.
    pub ids: Vec<String>,
    pub unsaved: Vec<Unsaved>,
}

/// Saves what the discards of one command would destroy. `label` says what is about to happen, such as the command.
pub fn save(losses: &[Loss], label: &str) -> Result<Saved> {
    let mut stakes: Vec<Stake> = Vec::new();
    for stake in losses.iter().flat_map(|loss| &loss.0).cloned() {
        match stakes.iter_mut().find(|known| known.repo == stake.repo) {
            Some(known) => known.absorb(stake),
            None => stakes.push(stake),
        }
    }
    let mut saved = Saved::default();
    for stake in stakes {
        if stake.repositories.contains(&stake.repo.root) {
            // A snapshot would be deleted with the repository.
            saved.unsaved.push(Unsaved {
                path: Name(stake.repo.root),
                reason: Reason::Repository,
            });
            continue;
        }
        let occasion = Occasion {
            cause: Cause::Discard,
            label,
            scope: &[],
            restoring: None,
        };
        let snapshot = take(&Worktree::open(stake.repo.clone())?, stake, &occasion)?;
        let state = snapshot.state;
        if !state.is_empty() {
            saved.ids.push(snapshot.id);
        }
        saved.unsaved.extend(state.unsaved);
    }
    Ok(saved)
}

/// Why a snapshot is taken.
pub(super) struct Occasion<'a> {
    pub cause: Cause,
    pub label: &'a str,
    pub scope: &'a [PathBuf],
    pub restoring: Option<&'a str>,
}

pub(super) fn take(worktree: &Worktree, stake: Stake, occasion: &Occasion<'_>) -> Result<Snapshot> {
    let &Occasion {
        cause,
        label,
        scope,
        restoring,
    } = occasion;
    let shelf = Shelf::of(&worktree.repo);
    let merging =
        files::read_text(&worktree.repo.git_dir.join("MERGE_HEAD"), MAX_TEXT)?.unwrap_or_default();
    let repository = |path| Unsaved {
        path: Name(path),
        reason: Reason::Repository,
    };
    let mut state = State {
        cause,
        worktree: shelf.worktree.clone(),
        head: worktree.commit("HEAD")?,
        branch: worktree.branch()?,
        merging: merging.lines().map(String::from).collect(),
        sources: stake.sources,
        restoring: restoring.map(String::from),
        scope: scope.iter().cloned().map(Name).collect(),
        entries: Vec::new(),
        stashes: stake.stashes,
        branches: stake.branches,
        unsaved: stake.repositories.into_iter().map(repository).collect(),
    };
    let contents = read_files(worktree, stake.files, &mut state)?;
    let id = text::digest([serde_json::to_vec(&state)?])[..8].to_owned();
    let bytes = contents
        .iter()
        .map(|content| content.bytes.len() as u64)
        .sum();
    let mut snapshot = Snapshot {
        id,
        time: clock::now(),
        label: text::clipped(label, 200),
        bytes,
        state,
    };
    if cause == Cause::Discard && snapshot.state.is_empty() {
        return Ok(snapshot);
    }
    if let Err(newer @ Unusable::Newer(_)) =
        document::load::<Snapshot>(&shelf.manifest(&snapshot.id))
    {
        return Err(newer.into());
    }
    // Each step can be repeated and the manifest comes last, so two hooks that save at once need no lock.
    let (ignored, public): (Vec<_>, Vec<_>) =
        contents.into_iter().partition(|content| content.is_ignored);
    for content in ignored {
        files::write_state(
            &shelf.file(&snapshot.id, &text::digest([&content.bytes])),
            &content.bytes,
        )?;
    }
    import(worktree, &mut snapshot, public)?;
    document::save(&shelf.manifest(&snapshot.id), &snapshot)?;
    // The work is safe by now, and the next snapshot prunes again.
    let _ = shelf.prune(worktree);
    Ok(snapshot)
}

struct Content {
    /// Its place among the snapshot's entries.
    entry: usize,
    form: Form,
    bytes: Vec<u8>,
    is_ignored: bool,
}

/// Fills in the entries. Work comes before what is merely saved along, in case there is not room for all.
fn read_files(
    worktree: &Worktree,
    files: BTreeMap<PathBuf, Held>,
    state: &mut State,
) -> Result<Vec<Content>> {
    let mut files: Vec<(PathBuf, Held)> = files
        .into_iter()
        .filter(|(path, _)| is_inside(path))
        .collect();
    if files.is_empty() {
        return Ok(Vec::new());
    }
    files.sort_by_key(|(_, held)| !held.is_work);
    let mut index = worktree.index(
        &files
            .iter()
            .map(|(path, _)| path.clone())
            .collect::<Vec<_>>(),
    )?;
    let (mut contents, mut room) = (Vec::new(), MAX_BYTES);
    for (path, held) in files {
        let is_small_only = held.is_ignored && state.cause == Cause::Discard;
        let limit = room.min(if is_small_only {
            MAX_IGNORED_FILE
        } else {
            MAX_FILE
        });
        let has_room = state.entries.len() < MAX_FILES;
        let read = if has_room {
            read_file(&worktree.repo.root, &path, limit)
        } else {
            Err(Reason::TooLarge)
        };
        let copy = match read {
            Ok(found) => found.map(|(form, bytes)| {
                let copy = WorkingCopy {
                    form,
                    digest: text::digest([&bytes]),
                    blob: None,
                };
                room = room.saturating_sub(bytes.len() as u64);
                contents.push(Content {
                    entry: state.entries.len(),
                    form,
                    bytes,
                    is_ignored: held.is_ignored,
                });
                copy
            }),
            Err(reason) => {
                // A clean tracked file is still in git.
                state
                    .unsaved
                    .extend((held.is_work || held.is_ignored).then_some(Unsaved {
                        path: Name(path),
                        reason,
                    }));
                continue;
            }
        };
        state.entries.push(Entry {
            index: index.remove(&path).unwrap_or_default(),
            path: Name(path),
            copy,
        });
    }
    Ok(contents)
}

fn read_file(root: &Path, path: &Path, limit: u64) -> Result<Option<(Form, Vec<u8>)>, Reason> {
    let found =
        entry::look(root, path).and_then(|metadata| Some((Form::of(&metadata)?, metadata.len())));
    match found {
        None => Ok(None),
        Some((_, size)) if size > limit => Err(Reason::TooLarge),
        Some((form, _)) => Ok(Some((
            form,
            entry::read(&root.join(path), form).map_err(|_| Reason::Unreadable)?,
        ))),
    }
}

/// Writes one commit, with working copies under `files/` and the index under `index/<stage>/`. Its parents are the
/// commits that a restore will need.
fn import(worktree: &Worktree, snapshot: &mut Snapshot, contents: Vec<Content>) -> Result<()> {
    let (state, reference) = (&mut snapshot.state, Shelf::reference(&snapshot.id));
    let (mut stream, mut tree, mut stored) = (Vec::new(), String::new(), Vec::new());
    for (
        mark,
        Content {
            entry, form, bytes, ..
        },
    ) in (2..).zip(contents)
    {
        write!(stream, "blob\nmark :{mark}\ndata {}\n", bytes.len())?;
        stream.extend(bytes);
        write!(stream, "\nget-mark :{mark}\n")?;
        let mode = match form {
            Form::Link => "120000",
            Form::File(_) if form.is_executable() => "100755",
            Form::File(_) => "100644",
        };
        tree += &format!(
            "M {mode} :{mark} {}\n",
            quote(&Path::new("files").join(&state.entries[entry].path.0))
        );
        stored.push(entry);
    }
    for entry in &state.entries {
        for stage in &entry.index.stages {
            let path = Path::new("index")
                .join(stage.number.to_string())
                .join(&entry.path.0);
            tree += &format!("M {} {} {}\n", stage.mode, stage.object, quote(&path));
        }
    }
    let (message, time) = (
        format!("gate snapshot {}\n", snapshot.id),
        snapshot.time.seconds() as u64,
    );
    write!(
        stream,
        "commit {reference}\nmark :1\ncommitter gate <gate@localhost> {time} +0000\n"
    )?;
    write!(stream, "data {}\n{message}", message.len())?;
    let tips = state
        .stashes
        .iter()
        .map(|stash| &stash.commit)
        .chain(state.branches.iter().map(|branch| &branch.tip));
    let mut parents: Vec<&String> = state
        .head
        .iter()
        .chain(&state.merging)
        .chain(&state.sources)
        .chain(tips)
        .collect();
    parents.sort();
    parents.dedup();
    parents
        .iter()
        .try_for_each(|parent| writeln!(stream, "merge {parent}"))?;
    // The reset leaves the ref to `update-ref`, which does not mind another process having just written it.
    write!(stream, "{tree}\nget-mark :1\nreset {reference}\n\ndone\n")?;

    let objects = worktree
        .git(["fast-import", "--quiet", "--done"])
        .input(stream)
        .text()?;
    let mut objects = objects.lines();
    for (entry, blob) in stored.into_iter().zip(objects.by_ref()) {
        state.entries[entry]
            .copy
            .iter_mut()
            .for_each(|copy| copy.blob = Some(blob.to_owned()));
    }
    worktree
        .git([
            "update-ref",
            &reference,
            objects.next().context("git fast-import made no commit")?,
        ])
        .run()
}

impl fmt::Display for Saved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut sentences = Vec::new();
        if !self.ids.is_empty() {
            let commands: Vec<String> = self
                .ids
                .iter()
                .map(|id| format!("`gate restore {id}`"))
                .collect();
            sentences.push(format!(
                "A snapshot is saved; undo with {}.",
                commands.join(" and ")
            ));
        }
        if !self.unsaved.is_empty() {
            let names: Vec<String> = self.unsaved.iter().map(Unsaved::to_string).collect();
            sentences.push(format!("Not saved: {}.", first_few(&names)));
        }
        f.write_str(&sentences.join(" "))
    }
}
