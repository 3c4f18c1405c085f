//! The working tree's content: every file that git tracks or would add, as it is on disk.
//!
//! Staging and committing do not change it. Reading it writes nothing, and hashes only what differs from the index.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::{self, File, Metadata};
use std::path::{Path, PathBuf};
use std::thread::ScopedJoinHandle;
use std::time::SystemTime;

use anyhow::Result;

use crate::domain::text;
use crate::git::Git;
use crate::git::Repo;
use crate::sys::{files, paths, program};

/// With more changed files than this, naming each to git is slower than reading everything.
const MOST_NAMED: usize = 64;

const FILE: &str = "100644";
const EXECUTABLE: &str = "100755";
const LINK: &str = "120000";
const SUBMODULE: &str = "160000";

/// Each path as git spells it, with its mode and object id.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Content(BTreeMap<Vec<u8>, String>);

impl Content {
    pub fn of(repo: &Repo) -> Result<Self> {
        Self::under(repo, &[])
    }

    /// Brings it up to date without scanning the tree, given every file that has changed since it was read.
    pub fn refresh(&mut self, repo: &Repo, changed: &[PathBuf]) -> Result<()> {
        let reaches_further = |file: &PathBuf| {
            let mut folders = file
                .ancestors()
                .filter(|folder| !folder.as_os_str().is_empty());
            file.to_str().is_none()
                || file.ends_with(".gitignore")
                || file.ends_with(".gitattributes")
                || folders.any(|folder| repo.root.join(folder).join(".git").exists())
        };
        if changed.len() > MOST_NAMED || changed.iter().any(reaches_further) {
            self.0.clear();
            *self = Self::of(repo)?;
        } else if !changed.is_empty() {
            for file in changed {
                self.0.remove(
                    file.to_string_lossy()
                        .replace(std::path::MAIN_SEPARATOR, "/")
                        .as_bytes(),
                );
            }
            self.0.extend(Self::under(repo, changed)?.0);
        }
        Ok(())
    }

    /// With no paths, everything.
    fn under(repo: &Repo, paths: &[PathBuf]) -> Result<Self> {
        let ask = |words: &[&str]| {
            git(repo)
                .literal()
                .args(words)
                .arg("--")
                .args(paths)
                .bytes()
        };
        let list =
            |flags: &[&str]| ask(&[&["ls-files", "-z", "--exclude-standard"], flags].concat());
        let (listed, changed) = std::thread::scope(|scope| {
            let changed = scope.spawn(|| ask(&["diff-files", "-z", "--name-only"]));
            (list(&["-v", "--stage", "--others"]), joined(changed))
        });
        let (listed, changed) = (listed?, changed?);
        let mut unknown: BTreeSet<&[u8]> = records(&changed).collect();
        let mut known = Vec::new();
        for record in records(&listed) {
            if let Some(untracked) = record.strip_prefix(b"? ") {
                unknown.insert(untracked.strip_suffix(b"/").unwrap_or(untracked));
            } else if let Some(tab) = memchr::memchr(b'\t', record) {
                let (entry, path) = (String::from_utf8_lossy(&record[..tab]), &record[tab + 1..]);
                // Any tag but `H` is a conflict, or a file that git has been told not to look at.
                match entry
                    .strip_prefix("H ")
                    .and_then(|entry| entry.strip_suffix(" 0"))
                {
                    Some(entry) if !entry.starts_with(SUBMODULE) && !unknown.contains(path) => {
                        known.push((path.to_vec(), entry.to_owned()));
                    }
                    _ => drop(unknown.insert(path)),
                }
            }
        }
        let mut content = Self(known.into_iter().collect());
        content.read_from_disk(repo, unknown)?;
        Ok(content)
    }

    fn read_from_disk(&mut self, repo: &Repo, names: BTreeSet<&[u8]>) -> Result<()> {
        let mut files = Vec::new();
        for name in names {
            let path = repo.root.join(paths::from_bytes(name));
            if let Ok(target) = path.read_link() {
                let hash = git(repo)
                    .args(["hash-object", "--stdin"])
                    .input(target.as_os_str().as_encoded_bytes());
                self.0
                    .insert(name.to_vec(), format!("{LINK} {}", hash.text()?));
            } else if let Some(inner) = Repo::at(&path) {
                self.0.extend(
                    Self::of(&inner)?
                        .0
                        .into_iter()
                        .map(|(file, id)| ([name, b"/", &file].concat(), id)),
                );
            } else if path.is_file() && File::open(&path).is_ok() {
                files.push((
                    name,
                    if program::is_runnable(&path) {
                        EXECUTABLE
                    } else {
                        FILE
                    },
                ));
            }
        }
        let ids = hash(repo, &[], files.iter().map(|(name, _)| *name))?;
        self.0.extend(
            files
                .iter()
                .zip(ids)
                .map(|((name, mode), id)| (name.to_vec(), format!("{mode} {id}"))),
        );
        Ok(())
    }

    /// Equal for equal content, and for no other.
    pub fn digest(&self) -> String {
        text::digest(
            self.0
                .iter()
                .flat_map(|(path, entry)| [path.as_slice(), entry.as_bytes()]),
        )
    }

    /// The id that git would give this file, or `None` if there is no such file.
    pub fn id(&self, path: &Path) -> Option<&str> {
        Some(
            self.0
                .get(path.as_os_str().as_encoded_bytes())?
                .split_once(' ')?
                .1,
        )
    }

    /// The one file whose path ends in these whole parts.
    pub(super) fn only_file_ending(&self, parts: &str) -> Option<String> {
        let ending = format!("/{parts}");
        let mut found = self
            .0
            .keys()
            .filter(|path| path.ends_with(ending.as_bytes()));
        found
            .next()
            .filter(|_| found.next().is_none())
            .map(|path| String::from_utf8_lossy(path).into_owned())
    }

    /// Whether the working tree did not stay this content from `began` to `now`, even if it was put back afterwards.
    pub(super) fn moved(&self, repo: &Repo, began: SystemTime, now: SystemTime) -> bool {
        let files: Vec<&[u8]> = self.0.keys().map(Vec::as_slice).collect();
        let written = times(&repo.root, &files);
        if written
            .iter()
            .flatten()
            .any(|&time| began < time && time <= now)
        {
            return true;
        }
        // A new or a removed file shows in its folder's time. So does an ignored one, and only git can tell which.
        let above = files
            .iter()
            .flat_map(|&file| memchr::memchr_iter(b'/', file).map(move |end| &file[..end]));
        let folders: HashSet<&[u8]> = above.chain([&b""[..]]).collect();
        let mut all = written
            .into_iter()
            .chain(times(&repo.root, &Vec::from_iter(folders)));
        all.any(|time| time.is_none_or(|time| time >= began)) && !self.is_current(repo)
    }

    pub(super) fn is_current(&self, repo: &Repo) -> bool {
        Self::of(repo).is_ok_and(|now| now == *self)
    }
}

/// Those of the files that are on disk, byte for byte, the object given with them.
pub(super) fn verbatim<'a>(
    repo: &Repo,
    files: &[(&'a Path, Option<&str>)],
) -> Result<HashSet<&'a Path>> {
    let files: Vec<_> = files
        .iter()
        .filter(|(path, _)| files::open(&repo.root.join(path)).is_ok())
        .collect();
    let ids = hash(
        repo,
        &["--no-filters"],
        files
            .iter()
            .map(|(path, _)| path.as_os_str().as_encoded_bytes()),
    )?;
    Ok(files
        .iter()
        .zip(&ids)
        .filter(|((_, id), on_disk)| *id == Some(on_disk.as_str()))
        .map(|((path, _), _)| *path)
        .collect())
}

fn hash<'a>(
    repo: &Repo,
    flags: &[&str],
    names: impl Iterator<Item = &'a [u8]>,
) -> Result<Vec<String>> {
    let lines: String = names.map(quoted_line).collect();
    if lines.is_empty() {
        return Ok(Vec::new());
    }
    let ids = git(repo)
        .args(["hash-object", "--stdin-paths"])
        .args(flags)
        .input(lines)
        .text()?;
    Ok(ids.lines().map(str::to_owned).collect())
}

/// When each of these was last written, looked up on all cores.
fn times(root: &Path, names: &[&[u8]]) -> Vec<Option<SystemTime>> {
    let time =
        |name: &&[u8]| written_at(&fs::symlink_metadata(root.join(paths::from_bytes(name))).ok()?);
    let share = names
        .len()
        .div_ceil(std::thread::available_parallelism().map_or(1, usize::from))
        .max(1000);
    std::thread::scope(|scope| {
        let threads = names
            .chunks(share)
            .map(|names| scope.spawn(move || names.iter().map(time).collect::<Vec<_>>()));
        threads
            .collect::<Vec<_>>()
            .into_iter()
            .flat_map(joined)
            .collect()
    })
}

fn joined<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// On Unix this is the inode's change time, which a program cannot set back.
pub(super) fn written_at(metadata: &Metadata) -> Option<SystemTime> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let since = std::time::Duration::new(
            metadata.ctime().try_into().ok()?,
            metadata.ctime_nsec().try_into().ok()?,
        );
        SystemTime::UNIX_EPOCH.checked_add(since)
    }
    #[cfg(not(unix))]
    metadata.modified().ok()
}

/// git on the worktree's own index: the temporary one of a commit in hand may know nothing of the files' times.
fn git(repo: &Repo) -> Git {
    let git = Git::at(&repo.root)
        .env("GIT_DIR", &repo.git_dir)
        .env("GIT_WORK_TREE", &repo.root);
    git.env("GIT_INDEX_FILE", repo.git_dir.join("index"))
}

fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output
        .split(|&byte| byte == 0)
        .filter(|record| !record.is_empty())
}

/// `--stdin-paths` has no `-z`, but it reads C strings.
fn quoted_line(name: &[u8]) -> String {
    format!(
        "\"{}\"\n",
        name.iter()
            .map(|byte| format!("\\{byte:03o}"))
            .collect::<String>()
    )
}
