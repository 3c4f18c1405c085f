//! Asks about working copies with the repository's filters turned off, so that asking runs nothing.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::command::{Git, records};
use super::config;
use super::hookless::without_hooks;
use super::index::{self, Scan};
use super::objects::{self, Filters, split_record};
use super::repo::Repo;
use super::staging::{IndexEntry, Stage};
use super::status::{self, Query, State, Untracked};
use crate::sys::{entry, paths};

/// More paths than this are not put on a command line.
const MAX_PATHSPECS: usize = 100;

pub struct Unfiltered {
    pub repo: Repo,
    filter_keys: Vec<String>,
}

/// A tracked file that differs from `HEAD`.
pub struct Edit {
    pub path: PathBuf,
    /// The index holds content that `HEAD` does not.
    pub has_staged_content: bool,
    pub is_unstaged: bool,
    /// The working copy holds content that the index does not.
    pub has_unstaged_content: bool,
}

/// A mark on an index entry that keeps `git status` from looking at the file.
#[derive(Clone, Copy)]
pub enum Hidden {
    AssumeUnchanged,
    SkipWorktree,
}

impl Unfiltered {
    pub fn open(repo: &Repo) -> Result<Self> {
        let filters = config::matching(repo, r"^filter\.")?;
        Ok(Self {
            repo: repo.clone(),
            filter_keys: filters.into_iter().map(|(key, _)| key).collect(),
        })
    }

    /// git with no subcommand yet, for pathspecs that are relative to `dir`.
    pub fn git_in(&self, dir: &Path) -> Git {
        without_hooks(dir, &self.filter_keys).env("GIT_NO_LAZY_FETCH", "1")
    }

    pub fn git(&self) -> Git {
        self.git_in(&self.repo.root)
    }

    pub fn has_filters(&self) -> bool {
        !self.filter_keys.is_empty()
    }

    /// As [`index::scan`]. A filtered file that git has to read again counts as changed.
    pub fn scan(&self, paths: &[PathBuf]) -> Result<Scan> {
        index::scan_with(&|| self.repo.on_worktree(self.git()), paths)
    }

    /// The ids of these files on disk, with their line ends converted as `git add` would.
    pub fn hash_files(&self, files: &[PathBuf]) -> Result<Vec<String>> {
        objects::hash_files_with(self.repo.on_worktree(self.git()), files, Filters::Apply)
    }

    /// Those of the files that `git add` would put through a filter.
    pub fn filtered(&self, files: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let mut filtered = Vec::new();
        if !self.has_filters() {
            return Ok(filtered);
        }
        let git = self.git().args(["check-attr", "-z", "--stdin", "filter"]);
        let listing = git.input_paths(files).bytes()?;
        let fields: Vec<&[u8]> = listing.split(|&byte| byte == 0).collect();
        for record in fields.chunks(3) {
            if let [path, _, value] = record
                && !matches!(*value, b"unspecified" | b"unset")
            {
                filtered.push(paths::from_bytes(path));
            }
        }
        Ok(filtered)
    }

    /// It includes the edits that `assume-unchanged` hides from `git status` but not from a reset.
    pub fn edits(&self, dir: &Path, pathspecs: &[String]) -> Result<Vec<Edit>> {
        let specs: Vec<&OsStr> = pathspecs.iter().map(OsStr::new).collect();
        let query = Query {
            untracked: Untracked::Omit,
            ignored: false,
            pathspecs: &specs,
        };
        let mut edits = Vec::new();
        for entry in status::entries(self.git_in(dir), &query)? {
            let State::Changed(file) = entry.state else {
                continue;
            };
            edits.push(Edit {
                path: entry.path,
                has_staged_content: file.is_staged && file.index_mode != "000000",
                is_unstaged: file.is_unstaged,
                has_unstaged_content: file.is_unstaged && file.worktree_mode != "000000",
            });
        }
        for path in self.hidden_edits(dir, pathspecs, Hidden::AssumeUnchanged)? {
            edits.push(Edit {
                path,
                has_staged_content: false,
                is_unstaged: true,
                has_unstaged_content: true,
            });
        }
        Ok(edits)
    }

    /// The files with this mark that differ from the index.
    pub fn hidden_edits(
        &self,
        dir: &Path,
        pathspecs: &[String],
        mark: Hidden,
    ) -> Result<Vec<PathBuf>> {
        let tags: &[u8] = match mark {
            Hidden::AssumeUnchanged => b"h",
            Hidden::SkipWorktree => b"Ss",
        };
        let git = if pathspecs.is_empty() {
            self.git()
        } else {
            self.git_in(dir)
        };
        let listing = git
            .args(["ls-files", "-z", "-v", "--stage", "--full-name", "--"])
            .args(pathspecs)
            .bytes()?;
        let mut files = Vec::new();
        let mut staged_ids = Vec::new();
        for record in records(&listing) {
            if let [tag, b' ', rest @ ..] = record
                && tags.contains(tag)
                && let Some(([_, id, _], path)) = split_record(rest)
            {
                let path = paths::from_bytes(path);
                if entry::look(&self.repo.root, &path).is_some_and(|found| found.is_file()) {
                    files.push(path);
                    staged_ids.push(id);
                }
            }
        }
        if files.is_empty() {
            return Ok(files);
        }
        // With no filter configured, git may still convert line ends.
        let filters = if self.filter_keys.is_empty() {
            Filters::Apply
        } else {
            Filters::Skip
        };
        let ids = objects::hash_files(&self.repo, &files, filters)?;
        let mut edited = Vec::new();
        for ((file, staged_id), id) in files.into_iter().zip(staged_ids).zip(ids) {
            if staged_id != id {
                edited.push(file);
            }
        }
        Ok(edited)
    }

    /// Changed, untracked and ignored paths: at least those at or below `paths`.
    pub fn status_with_ignored(&self, paths: &[PathBuf]) -> Result<Vec<status::Entry>> {
        let query = Query {
            untracked: Untracked::Files,
            ignored: true,
            pathspecs: &pathspecs(paths),
        };
        status::entries(self.git().literal(), &query)
    }

    /// The files that git tracks or would add: at least those at or below `paths`.
    pub fn unignored_files(&self, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let command = "ls-files -z --cached --others --exclude-standard";
        self.limited_to(command, paths).paths()
    }

    /// The index: at least the part at or below `paths`, and with none, all of it.
    pub fn index(&self, paths: &[PathBuf]) -> Result<BTreeMap<PathBuf, IndexEntry>> {
        let listing = self.limited_to("ls-files -z --stage", paths).bytes()?;
        let mut index = BTreeMap::<PathBuf, IndexEntry>::new();
        let mut has_empty_file = false;
        for record in records(&listing) {
            let ([mode, object, number], path) =
                split_record(record).context("cannot make sense of git's index")?;
            has_empty_file |= is_empty_blob(object);
            let entry = index.entry(paths::from_bytes(path)).or_default();
            entry.stages.push(Stage {
                number: number.parse()?,
                mode: mode.to_owned(),
                object: object.to_owned(),
            });
        }
        // `git add -N` is listed as an empty file.
        if has_empty_file {
            let command = "diff-files -z --name-only --diff-filter=A --ignore-submodules";
            for path in self.limited_to(command, paths).paths()? {
                let entry = IndexEntry {
                    stages: Vec::new(),
                    intent_to_add: true,
                };
                index.insert(path, entry);
            }
        }
        Ok(index)
    }

    /// The files of `commit` that the index lacks.
    pub fn missing_from_index(
        &self,
        dir: &Path,
        commit: &str,
        pathspecs: &[String],
    ) -> Result<Vec<PathBuf>> {
        self.git_in(dir)
            .args(["diff-index", "--cached", "-z", "--name-only"])
            .args(["--diff-filter=D", commit, "--"])
            .args(pathspecs)
            .paths()
    }

    fn limited_to(&self, command: &str, paths: &[PathBuf]) -> Git {
        let git = self.git().args(command.split(' ')).literal();
        git.arg("--").args(pathspecs(paths))
    }
}

/// Its id in SHA-1 and in SHA-256 repositories.
fn is_empty_blob(id: &str) -> bool {
    id.starts_with("e69de29bb2d1") || id.starts_with("473a0f4c3be8")
}

/// None, which means everything, for the top or for more paths than a command line holds.
fn pathspecs(paths: &[PathBuf]) -> Vec<&OsStr> {
    let specs: Vec<&OsStr> = paths.iter().map(|path| path.as_os_str()).collect();
    if specs.len() > MAX_PATHSPECS || specs.iter().any(|spec| spec.is_empty()) {
        return Vec::new();
    }
    specs
}
