//! Saves the git objects that a snapshot needs and that `git gc` may delete.

use anyhow::Result;

use super::manifest::{Snapshot, State};
use crate::git::{Repo, objects, packs};
use crate::undo::store::{Blobs, Hash};

pub fn save(repo: &Repo, blobs: &Blobs, state: &State, max_bytes: u64) -> Result<Option<Hash>> {
    let mut wanted = state.merging.clone();
    wanted.extend(state.stashes.iter().map(|stash| stash.commit.clone()));
    for branch in &state.branches {
        if branch.commits > 0 {
            wanted.push(branch.tip.clone());
        }
    }
    wanted.extend(staged_blobs(repo, state));

    let mut excluded = state.sources.clone();
    if !state
        .branches
        .iter()
        .any(|branch| branch.name == state.branch)
    {
        excluded.extend(state.head.clone());
    }
    match packs::create(repo, &wanted, &excluded, max_bytes)? {
        Some(pack) => Ok(Some(blobs.save_bytes(&pack)?)),
        None => Ok(None),
    }
}

/// Gives the repository back whatever it has lost of the snapshot's objects.
pub fn unpack(repo: &Repo, blobs: &Blobs, snapshot: &Snapshot) -> Result<()> {
    match snapshot.pack {
        Some(pack) => packs::unpack(repo, blobs.read(pack)?),
        None => Ok(()),
    }
}

fn staged_blobs(repo: &Repo, state: &State) -> Vec<String> {
    let mut staged = Vec::new();
    if state
        .entries
        .iter()
        .all(|entry| entry.index.stages.is_empty())
    {
        return staged;
    }
    let committed = match &state.head {
        Some(head) => objects::files_in(repo, head).unwrap_or_default(),
        None => Default::default(),
    };
    for entry in &state.entries {
        let committed_id = committed.get(&entry.path.0).map(|file| &file.id);
        for blob in entry.index.blobs() {
            if committed_id != Some(blob) {
                staged.push(blob.clone());
            }
        }
    }
    staged
}
