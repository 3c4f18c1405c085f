//! The working tree's content: every file that git tracks or would add, as it is on disk.
//!
//! Staging and committing do not change it. Reading it writes nothing, and hashes only what differs from the index.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::File;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;

use super::file_times;
use crate::domain::text;
use crate::git::objects::{self, Filters};
use crate::git::unfiltered::Unfiltered;
use crate::git::{Repo, index};
use crate::sys::{files, paths, program};

/// With more changed files than this, naming each to git is slower than reading everything.
const MAX_NAMED_FILES: usize = 64;

const FILE_MODE: &str = "100644";
const EXECUTABLE_MODE: &str = "100755";
const LINK_MODE: &str = "120000";

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Content {
    /// Each path as git spells it, with its `mode id`.
    files: BTreeMap<Vec<u8>, String>,
}

impl Content {
    pub fn of(repo: &Repo) -> Result<Self> {
        let mut content = Self::default();
        content.read(repo, &[], None)?;
        Ok(content)
    }

    /// For a host's hook, which must run none of the repository's commands. It equals [`Self::of`] unless a changed
    /// file has a filter.
    pub fn without_filters(repo: &Repo) -> Result<Self> {
        let mut content = Self::default();
        content.read(repo, &[], Some(&Unfiltered::open(repo)?))?;
        Ok(content)
    }

    /// As [`Self::of`], without holding a large tree in memory twice.
    pub fn reread(&mut self, repo: &Repo) -> Result<()> {
        self.files.clear();
        self.read(repo, &[], None)
    }

    /// Brings it up to date without scanning the tree, given every file that has changed since it was read.
    pub fn refresh(&mut self, repo: &Repo, changed: &[PathBuf]) -> Result<()> {
        if changed.is_empty() {
            return Ok(());
        }
        if changed.len() > MAX_NAMED_FILES || changed.iter().any(|file| needs_scan(repo, file)) {
            return self.reread(repo);
        }
        for file in changed {
            let name = file.to_string_lossy().replace(MAIN_SEPARATOR, "/");
            self.files.remove(name.as_bytes());
        }
        self.read(repo, changed, None)
    }

    /// Adds the files under `paths`, or with none, all files.
    fn read(
        &mut self,
        repo: &Repo,
        paths: &[PathBuf],
        unfiltered: Option<&Unfiltered>,
    ) -> Result<()> {
        let scan = match unfiltered {
            Some(git) => git.scan(paths)?,
            None => index::scan(repo, paths)?,
        };
        let entries = scan
            .unchanged
            .into_iter()
            .map(|(name, version)| (name, entry(&version.mode, &version.id)));
        if self.files.is_empty() {
            // A map that is built at once is packed tighter.
            self.files = entries.collect();
        } else {
            self.files.extend(entries);
        }
        self.read_from_disk(repo, scan.unknown, unfiltered)
    }

    fn read_from_disk(
        &mut self,
        repo: &Repo,
        names: BTreeSet<Vec<u8>>,
        unfiltered: Option<&Unfiltered>,
    ) -> Result<()> {
        let mut regular_files = Vec::new();
        for name in names {
            let path = repo.root.join(paths::from_bytes(&name));
            if let Ok(target) = path.read_link() {
                let id = objects::hash_bytes(repo, target.as_os_str().as_encoded_bytes())?;
                self.files.insert(name, entry(LINK_MODE, &id));
            } else if let Some(nested) = Repo::at(&path) {
                let content = match unfiltered {
                    Some(_) => Self::without_filters(&nested)?,
                    None => Self::of(&nested)?,
                };
                for (file, entry) in content.files {
                    self.files.insert([&name[..], b"/", &file].concat(), entry);
                }
            } else if path.is_file() && File::open(&path).is_ok() {
                regular_files.push(paths::from_bytes(&name));
            }
        }
        let ids = match unfiltered {
            Some(git) => git.hash_files(&regular_files)?,
            None => objects::hash_files(repo, &regular_files, Filters::Apply)?,
        };
        for (file, id) in regular_files.into_iter().zip(ids) {
            let mode = if program::is_runnable(&repo.root.join(&file)) {
                EXECUTABLE_MODE
            } else {
                FILE_MODE
            };
            let name = file.into_os_string().into_encoded_bytes();
            self.files.insert(name, entry(mode, &id));
        }
        Ok(())
    }

    /// Equal for equal content, and for no other.
    pub fn digest(&self) -> String {
        let parts = self
            .files
            .iter()
            .flat_map(|(name, entry)| [name.as_slice(), entry.as_bytes()]);
        text::digest(parts)
    }

    /// The id that git would give this file, or `None` if there is no such file.
    pub fn id(&self, path: &Path) -> Option<&str> {
        let entry = self.files.get(path.as_os_str().as_encoded_bytes())?;
        let (_mode, id) = entry.split_once(' ')?;
        Some(id)
    }

    /// The files that are new, changed or gone in `later`.
    pub(super) fn differences(&self, later: &Self) -> Vec<PathBuf> {
        let mut names = BTreeSet::new();
        for name in self.files.keys().chain(later.files.keys()) {
            if self.files.get(name) != later.files.get(name) {
                names.insert(paths::lossy(&paths::from_bytes(name)));
            }
        }
        names.into_iter().collect()
    }

    /// Each file's path, as git spells it, and its id.
    pub fn ids(&self) -> impl Iterator<Item = (&[u8], &str)> {
        self.files.iter().map(|(name, entry)| {
            let (_mode, id) = entry.split_once(' ').unwrap_or_default();
            (name.as_slice(), id)
        })
    }

    /// The file whose path ends in these whole components, if there is exactly one.
    pub(super) fn only_file_ending_in(&self, components: &str) -> Option<PathBuf> {
        let ending = format!("/{components}");
        let mut found = None;
        for name in self.files.keys() {
            if name.ends_with(ending.as_bytes()) {
                if found.is_some() {
                    return None;
                }
                found = Some(paths::from_bytes(name));
            }
        }
        found
    }

    /// Whether the working tree stopped being this content between two file times, even if it was put back afterwards.
    pub(super) fn changed_between(&self, repo: &Repo, start: SystemTime, end: SystemTime) -> bool {
        let names: Vec<&[u8]> = self.files.keys().map(Vec::as_slice).collect();
        let mut times = file_times::of_all(&repo.root, &names);
        for &time in times.iter().flatten() {
            if start < time && time <= end {
                return true;
            }
        }
        // A new or a removed file shows in its folder's time. So does an ignored one, and only git can tell which.
        times.extend(file_times::of_all(&repo.root, &folders_of(&names)));
        let all_are_older = times
            .iter()
            .all(|time| matches!(time, Some(time) if *time < start));
        !all_are_older && !self.is_current(repo)
    }

    pub(super) fn is_current(&self, repo: &Repo) -> bool {
        match Self::of(repo) {
            Ok(now) => now == *self,
            Err(_) => false,
        }
    }
}

fn entry(mode: &str, id: &str) -> String {
    format!("{mode} {id}")
}

/// Whether a change to this file can affect others, or it cannot be named to this repository's git.
fn needs_scan(repo: &Repo, file: &Path) -> bool {
    if file.to_str().is_none() || file.ends_with(".gitignore") || file.ends_with(".gitattributes") {
        return true;
    }
    for folder in file.ancestors() {
        let is_top = folder.as_os_str().is_empty();
        if !is_top && repo.root.join(folder).join(".git").exists() {
            return true;
        }
    }
    false
}

/// Every folder above these files, the top included.
fn folders_of<'a>(names: &[&'a [u8]]) -> Vec<&'a [u8]> {
    let mut folders: HashSet<&[u8]> = HashSet::from([&b""[..]]);
    for name in names {
        for slash in memchr::memchr_iter(b'/', name) {
            folders.insert(&name[..slash]);
        }
    }
    folders.into_iter().collect()
}

/// Those of the files that are on disk, byte for byte, the object whose id is given with them.
pub(super) fn identical_on_disk<'a>(
    repo: &Repo,
    expected: &[(&'a Path, Option<&str>)],
) -> Result<HashSet<&'a Path>> {
    let mut readable = Vec::new();
    let mut expected_ids = Vec::new();
    for &(path, id) in expected {
        if let Some(id) = id
            && files::open(&repo.root.join(path)).is_ok()
        {
            readable.push(path);
            expected_ids.push(id);
        }
    }
    let actual_ids = objects::hash_files(repo, &readable, Filters::Skip)?;
    let mut identical = HashSet::new();
    for ((path, expected_id), actual_id) in readable.into_iter().zip(expected_ids).zip(actual_ids) {
        if expected_id == actual_id {
            identical.insert(path);
        }
    }
    Ok(identical)
}
