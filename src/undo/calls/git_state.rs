//! The last known `HEAD`, branches, stashes and index. git is asked only when its files change.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::entry::{GitChange, Head, Transition};
use super::project::Store;
use crate::git::staging::IndexEntry;
use crate::git::stashes::{self, Stash};
use crate::git::unfiltered::Unfiltered;
use crate::git::{Repo, branches, objects, packs, refs};
use crate::sys::{files, stamp};
use crate::undo::store::{Hash, Limits, RelativePath};

const VERSION: u32 = 1;
const TAG_PREFIX: &str = "refs/tags/";

#[derive(Default, Serialize, Deserialize)]
pub struct GitState {
    version: u32,
    head: Head,
    refs: BTreeMap<String, String>,
    stashes: Vec<Stash>,
    index: Vec<(RelativePath, IndexEntry)>,
    /// For each stash, branch and staged file, the pack that has what `HEAD` and the remotes lack.
    /// It is made ahead, since one command can both drop them and run `git gc`.
    packs: BTreeMap<String, Option<Hash>>,
}

/// With this clone's own list of ignored files, since both decide what a scan leaves out.
pub fn index_stamp(repo: &Repo) -> u64 {
    let excludes = stamp_of(&repo.common_dir.join("info/exclude"));
    stamp_of(&repo.git_dir.join("index")).wrapping_add(excludes)
}

/// git replaces a ref by renaming a file, which changes the stamp of its folder.
pub fn refs_stamp(repo: &Repo) -> u64 {
    let mut stamp = 0_u64;
    for file in ["HEAD", "reftable/tables.list"] {
        stamp = stamp.wrapping_add(stamp_of(&repo.git_dir.join(file)));
    }
    let shared = "packed-refs reftable/tables.list refs/stash logs/refs/stash refs/tags";
    for file in shared.split(' ') {
        stamp = stamp.wrapping_add(stamp_of(&repo.common_dir.join(file)));
    }
    let mut waiting = vec![repo.common_dir.join("refs/heads")];
    while let Some(folder) = waiting.pop() {
        stamp = stamp.wrapping_add(stamp_of(&folder));
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                waiting.push(entry.path());
            }
        }
    }
    stamp
}

fn stamp_of(path: &Path) -> u64 {
    match path.metadata() {
        Ok(metadata) => stamp::of(&metadata),
        Err(_) => 1,
    }
}

impl GitState {
    pub fn file(store: &Store) -> PathBuf {
        store.folder.join("git.json")
    }

    pub fn load(store: &Store) -> Option<Self> {
        let text = fs::read(Self::file(store)).ok()?;
        match serde_json::from_slice::<Self>(&text) {
            Ok(state) if state.version == VERSION => Some(state),
            _ => None,
        }
    }

    pub fn save(&self, store: &Store) -> Result<()> {
        files::write_state(&Self::file(store), &serde_json::to_vec(self)?)
    }

    pub fn packs(&self) -> impl Iterator<Item = Hash> {
        self.packs.values().flatten().copied()
    }

    /// Asks git, and gives the state now and how it differs from the stored one.
    pub fn read(
        repo: &Repo,
        store: &Store,
        refs_may_differ: bool,
        limits: Limits,
    ) -> Result<(Self, GitChange)> {
        let old = Self::load(store);
        let mut new = Self {
            version: VERSION,
            ..Self::default()
        };
        match &old {
            Some(old) if !refs_may_differ => {
                new.head = old.head.clone();
                new.refs = old.refs.clone();
                new.stashes = old.stashes.clone();
            }
            _ => {
                new.head = read_head(repo)?;
                new.refs = read_refs(repo)?;
                new.stashes = stashes::list(repo)?;
            }
        }
        for (path, entry) in Unfiltered::open(repo)?.index(&[])? {
            new.index.push((RelativePath(path), entry));
        }

        let packer = Packer {
            repo,
            store,
            limits,
        };
        let Some(old) = old else {
            let staged = new.index.iter().map(|(path, entry)| (path, entry));
            new.packs = new.pack_ahead(&packer, &BTreeMap::new(), staged.collect())?;
            return Ok((new, GitChange::default()));
        };
        let mut change = old.compare(&new);
        let staged = change.index.iter().map(|it| (&it.key, &it.after));
        new.packs = new.pack_ahead(&packer, &old.packs, staged.collect())?;
        change.packs = old.packs_for_going_back(&packer, &new, &change)?;
        Ok((new, change))
    }

    fn compare(&self, new: &Self) -> GitChange {
        let mut change = GitChange {
            dropped_stashes: stashes::difference(&self.stashes, &new.stashes),
            added_stashes: stashes::difference(&new.stashes, &self.stashes),
            ..GitChange::default()
        };
        if self.head != new.head {
            change.head.push(Transition {
                key: (),
                before: self.head.clone(),
                after: new.head.clone(),
            });
        }
        for name in self
            .refs
            .keys()
            .chain(new.refs.keys())
            .collect::<BTreeSet<_>>()
        {
            let before = self.refs.get(name).cloned();
            let after = new.refs.get(name).cloned();
            // A fetch brings new tags, and they destroy nothing.
            let is_new_tag = before.is_none() && name.starts_with(TAG_PREFIX);
            if before != after && !is_new_tag {
                let key = name.clone();
                change.refs.push(Transition { key, before, after });
            }
        }
        let mut earlier: BTreeMap<_, _> = self.index.iter().map(|it| (&it.0, &it.1)).collect();
        let absent = IndexEntry::default();
        let mut add = |path: &RelativePath, before: &IndexEntry, after: &IndexEntry| {
            if before != after {
                change.index.push(Transition {
                    key: path.clone(),
                    before: before.clone(),
                    after: after.clone(),
                });
            }
        };
        for (path, after) in &new.index {
            add(path, earlier.remove(path).unwrap_or(&absent), after);
        }
        for (path, before) in earlier {
            add(path, before, &absent);
        }
        change
    }

    fn pack_ahead(
        &self,
        packer: &Packer<'_>,
        known: &BTreeMap<String, Option<Hash>>,
        newly_staged: Vec<(&RelativePath, &IndexEntry)>,
    ) -> Result<BTreeMap<String, Option<Hash>>> {
        let mut wanted: BTreeSet<&String> = self.stashes.iter().map(|it| &it.commit).collect();
        for (name, tip) in &self.refs {
            if name.starts_with(branches::PREFIX) && self.head.commit.as_ref() != Some(tip) {
                wanted.insert(tip);
            }
        }
        let committed = match &self.head.commit {
            Some(head) if !newly_staged.is_empty() => objects::files_in(packer.repo, head)?,
            _ => BTreeMap::new(),
        };
        for (path, entry) in newly_staged {
            let committed_id = committed.get(&path.0).map(|file| &file.id);
            wanted.extend(entry.blobs().filter(|blob| committed_id != Some(blob)));
        }

        let mut packs = BTreeMap::new();
        let still_staged = self.index.iter().flat_map(|(_, entry)| entry.blobs());
        for object in still_staged.chain(wanted.iter().copied()) {
            if let Some(pack) = known.get(object) {
                packs.insert(object.clone(), *pack);
            }
        }
        wanted.retain(|object| !known.contains_key(*object));
        let wanted: Vec<String> = wanted.into_iter().cloned().collect();
        let pack = packer.pack(&wanted, self.head.commit.as_slice())?;
        packs.extend(wanted.into_iter().map(|object| (object, pack)));
        Ok(packs)
    }

    fn packs_for_going_back(
        &self,
        packer: &Packer<'_>,
        new: &Self,
        change: &GitChange,
    ) -> Result<Vec<Hash>> {
        let mut packs = Vec::new();
        for object in &change.earlier_objects() {
            if let Some(Some(pack)) = self.packs.get(object)
                && !packs.contains(pack)
            {
                packs.push(*pack);
            }
        }
        let mut remaining: Vec<String> = new.refs.values().cloned().collect();
        remaining.extend(new.head.commit.clone());
        packs.extend(packer.pack(&change.earlier_commits(), &remaining)?);
        Ok(packs)
    }
}

struct Packer<'a> {
    repo: &'a Repo,
    store: &'a Store,
    limits: Limits,
}

impl Packer<'_> {
    fn pack(&self, wanted: &[String], excluded: &[String]) -> Result<Option<Hash>> {
        match packs::create(self.repo, wanted, excluded, self.limits.file())? {
            Some(pack) => Ok(Some(self.store.blobs.save_bytes(&pack)?)),
            None => Ok(None),
        }
    }
}

pub fn read_head(repo: &Repo) -> Result<Head> {
    Ok(Head {
        branch: refs::current_branch(repo)?,
        commit: refs::head(repo)?,
    })
}

pub fn read_refs(repo: &Repo) -> Result<BTreeMap<String, String>> {
    branches::refs_below(repo, &[branches::PREFIX, TAG_PREFIX])
}
