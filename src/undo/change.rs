//! Compares a worktree with saved entries, and makes it match them.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::loss::name;
use super::quoting::spelled;
use super::shelf::Shelf;
use super::snapshot::{Entry, Index, Snapshot, WorkingCopy};
use super::worktree::Worktree;
use crate::domain::text;
use crate::sys::entry::{self, Form};

/// A path that is not as it was saved.
pub struct Change {
    pub wanted: Entry,
    /// What is on disk, if it is a file or a link.
    pub form: Option<Form>,
    pub index: Index,
    pub copy_differs: bool,
}

impl Change {
    pub fn path(&self) -> &Path {
        &self.wanted.path.0
    }
}

/// What must change for `entries` to hold. Whatever is in a file's way counts as an entry that should be missing.
pub fn differences(worktree: &Worktree, entries: Vec<Entry>) -> Result<Vec<Change>> {
    let root = &worktree.repo.root;
    let mut wanted: BTreeMap<PathBuf, Entry> = entries
        .into_iter()
        .map(|entry| (entry.path.0.clone(), entry))
        .collect();
    let files = wanted.values().filter(|entry| entry.copy.is_some());
    for path in files
        .flat_map(|entry| in_the_way(root, &entry.path.0))
        .collect::<Vec<_>>()
    {
        wanted.entry(path.clone()).or_insert(Entry::missing(path));
    }
    let mut index = worktree.index(&wanted.keys().cloned().collect::<Vec<_>>())?;
    let compare = |(path, wanted): (PathBuf, Entry)| {
        let form = entry::look(root, &path).as_ref().and_then(Form::of);
        let is_same = |copy: &WorkingCopy| {
            let digest =
                || entry::read(&root.join(&path), copy.form).map(|bytes| text::digest([bytes]));
            form == Some(copy.form) && digest().is_ok_and(|digest| digest == copy.digest)
        };
        let copy_differs = !wanted.copy.as_ref().map_or(form.is_none(), is_same);
        let index = index.remove(&path).unwrap_or_default();
        (copy_differs || index != wanted.index).then_some(Change {
            wanted,
            form,
            index,
            copy_differs,
        })
    };
    Ok(wanted.into_iter().filter_map(compare).collect())
}

fn in_the_way(root: &Path, path: &Path) -> Vec<PathBuf> {
    if let Some(parent) = entry::blocking_parent(root, path) {
        return vec![parent.to_owned()];
    }
    let is_dir = |path: &Path| {
        root.join(path)
            .symlink_metadata()
            .is_ok_and(|metadata| metadata.is_dir())
    };
    let (mut folders, mut files) = (
        Vec::from_iter(is_dir(path).then(|| path.to_owned())),
        Vec::new(),
    );
    while let Some(folder) = folders.pop() {
        let inside = fs::read_dir(root.join(&folder))
            .into_iter()
            .flatten()
            .flatten();
        for path in inside
            .filter(|entry| entry.file_name() != ".git")
            .map(|entry| folder.join(entry.file_name()))
        {
            if is_dir(&path) {
                folders.push(path)
            } else {
                files.push(path)
            }
        }
    }
    files
}

/// Reads all the content first and writes the index next, so that damage or a locked index stops it before it starts.
pub fn apply(worktree: &Worktree, snapshot: &Snapshot, changes: &[Change]) -> Result<()> {
    let root = &worktree.repo.root;
    let differing = changes.iter().filter(|change| change.copy_differs);
    let writes: Vec<(&Path, &WorkingCopy)> = differing
        .clone()
        .filter_map(|change| Some((change.path(), change.wanted.copy.as_ref()?)))
        .collect();
    let contents = contents(worktree, snapshot, &writes)
        .with_context(|| format!("snapshot {} is damaged", snapshot.id))?;
    let restaged: Vec<&Change> = changes
        .iter()
        .filter(|change| change.index != change.wanted.index)
        .collect();
    write_index(worktree, &restaged)?;
    for path in differing
        .filter(|change| change.wanted.copy.is_none())
        .map(Change::path)
    {
        entry::remove(root, path).with_context(|| format!("cannot remove {}", name(path)))?;
    }
    for ((path, copy), content) in writes.into_iter().zip(contents) {
        ensure!(
            entry::blocking_parent(root, path).is_none(),
            "cannot write {}: a file is in its way",
            name(path)
        );
        // An empty folder may be left where the file was.
        let _ = fs::remove_dir(root.join(path));
        entry::write(&root.join(path), copy.form, &content)
            .with_context(|| format!("cannot write {}", name(path)))?;
    }
    let promised = restaged
        .iter()
        .filter(|change| change.wanted.index.intent_to_add && change.wanted.copy.is_some());
    let promised: Vec<&Path> = promised.map(|change| change.path()).collect();
    if !promised.is_empty() {
        let add = worktree.git([
            "add",
            "--intent-to-add",
            "--force",
            "--pathspec-from-file=-",
            "--pathspec-file-nul",
        ]);
        add.literal().input_paths(promised).run()?;
    }
    if !changes.is_empty() {
        // Its exit code only says whether files differ from the index.
        worktree
            .converting_git(["update-index", "-q", "--unmerged", "--refresh"])
            .succeeds()?;
    }
    Ok(())
}

fn write_index(worktree: &Worktree, changes: &[&Change]) -> Result<()> {
    if changes.is_empty() {
        return Ok(());
    }
    // Mode 0 removes all of a path's stages. It needs an object name of this repository's length, and any will do.
    let removal = format!("0 {}\t", worktree.git(["hash-object", "--stdin"]).text()?);
    let removals = changes
        .iter()
        .map(|change| (removal.clone(), change.path()));
    let additions = changes.iter().flat_map(|change| {
        let stages = change.wanted.index.stages.iter();
        stages.map(|stage| {
            (
                format!("{} {} {}\t", stage.mode, stage.object, stage.number),
                change.path(),
            )
        })
    });
    let record =
        |(fields, path): (String, &Path)| [fields.into_bytes(), spelled(path), vec![0]].concat();
    let records: Vec<u8> = removals.chain(additions).flat_map(record).collect();
    worktree
        .git(["update-index", "-z", "--index-info"])
        .input(records)
        .run()
}

fn contents(
    worktree: &Worktree,
    snapshot: &Snapshot,
    copies: &[(&Path, &WorkingCopy)],
) -> Result<Vec<Vec<u8>>> {
    let blobs: String = copies
        .iter()
        .filter_map(|(_, copy)| Some(format!("{}\n", copy.blob.as_ref()?)))
        .collect();
    let batch = worktree
        .git(["cat-file", "--batch=%(objectsize)"])
        .input(blobs)
        .bytes()?;
    let (mut batch, shelf) = (batch.as_slice(), Shelf::of(&worktree.repo));
    let mut read = |copy: &WorkingCopy| -> Option<Vec<u8>> {
        if copy.blob.is_none() {
            return fs::read(shelf.file(&snapshot.id, &copy.digest)).ok();
        }
        let (mut size, mut content) = (String::new(), Vec::new());
        batch.read_line(&mut size).ok()?;
        batch
            .by_ref()
            .take(size.trim_end().parse().ok()?)
            .read_to_end(&mut content)
            .ok()?;
        batch = batch.strip_prefix(b"\n")?;
        Some(content)
    };
    let checked = |(path, copy): &(&Path, &WorkingCopy)| {
        let content = read(copy).filter(|content| text::digest([content]) == copy.digest);
        content.with_context(|| format!("the content of {} is gone", name(path)))
    };
    copies.iter().map(checked).collect()
}
