//! Questions to git about one worktree, asked so that no hook, filter or fetch can run.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::quoting::quote;
use super::snapshot::{Index, Stage};
use crate::git::Git;
use crate::git::Repo;
use crate::sys::{entry, env, paths};

/// More paths than this are not put on a command line; the answer is narrowed afterwards.
const MAX_PATHSPECS: usize = 100;

pub struct Worktree {
    pub repo: Repo,
    /// The settings that turn each configured filter off.
    no_filters: Vec<String>,
}

/// A line of `git status`. Its path is relative to the top.
pub struct Status {
    pub path: PathBuf,
    /// The letter for the index against `HEAD`.
    pub staged: u8,
    /// The letter for the working copy against the index.
    pub unstaged: u8,
}

impl Worktree {
    pub fn open(repo: Repo) -> Result<Self> {
        let keys = repo
            .git(["config", "-z", "--name-only", "--get-regexp", r"^filter\."])
            .output()?
            .stdout;
        let no_filters = records(&keys)
            .map(|key| String::from_utf8_lossy(key).into_owned())
            .collect();
        Ok(Self { repo, no_filters })
    }

    pub fn git<T: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = T>) -> Git {
        self.git_in(&self.repo.root).args(args)
    }

    /// For pathspecs that are relative to `dir`.
    pub fn git_in(&self, dir: &Path) -> Git {
        without_hooks(dir, &self.no_filters)
            .env("GIT_NO_LAZY_FETCH", "1")
            .env("LC_ALL", "C")
    }

    /// With the filters on, for turning committed content into working copies and back. Only restoring needs it.
    pub fn converting_git<T: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = T>) -> Git {
        without_hooks(&self.repo.root, &[]).args(args)
    }

    /// The commit that a revision names, if it names one.
    pub fn commit(&self, revision: &str) -> Result<Option<String>> {
        // In two steps, since `:/text` would take a suffix for part of its text.
        let Some(object) = self.object(revision)? else {
            return Ok(None);
        };
        if revision == "HEAD" {
            Ok(Some(object))
        } else {
            self.object(&format!("{object}^{{commit}}"))
        }
    }

    fn object(&self, name: &str) -> Result<Option<String>> {
        answer(self.git(["rev-parse", "-q", "--verify", "--end-of-options", name]))
    }

    /// `None` when `HEAD` is detached.
    pub fn branch(&self) -> Result<Option<String>> {
        let name = answer(self.git(["symbolic-ref", "-q", "HEAD"]))?;
        Ok(name.and_then(|name| Some(name.strip_prefix("refs/heads/")?.to_owned())))
    }

    /// Changes to tracked files, with those that `assume-unchanged` hides from `git status` and not from a reset.
    pub fn changes(&self, dir: &Path, pathspecs: &[String]) -> Result<Vec<Status>> {
        let mut changes = status(
            self.git_in(dir)
                .args(STATUS)
                .args(["-uno", "--"])
                .args(pathspecs),
        )?;
        let hidden = self.hidden_edits(dir, pathspecs, b"h")?;
        changes.extend(hidden.into_iter().map(|path| Status {
            path,
            staged: b' ',
            unstaged: b'M',
        }));
        Ok(changes)
    }

    /// The files that differ from the index, among those that `git ls-files -v` marks with one of `tags`.
    pub fn hidden_edits(
        &self,
        dir: &Path,
        pathspecs: &[String],
        tags: &[u8],
    ) -> Result<Vec<PathBuf>> {
        let from = if pathspecs.is_empty() {
            &self.repo.root
        } else {
            dir
        };
        let listing =
            self.git_in(from)
                .args(["ls-files", "-z", "-v", "--stage", "--full-name", "--"]);
        let listing = listing.args(pathspecs).bytes()?;
        let marked = records(&listing)
            .filter(|record| tags.contains(&record[0]))
            .filter_map(|it| fields(it.get(2..)?));
        let is_file =
            |path: &Path| entry::look(&self.repo.root, path).is_some_and(|found| found.is_file());
        let marked: Vec<_> = marked.filter(|(_, path)| is_file(path)).collect();
        let objects = hash(
            self.git(HASH),
            marked.iter().map(|(_, path)| path.as_path()),
        )?;
        let differing = marked
            .into_iter()
            .zip(objects)
            .filter(|(([_, staged, _], _), object)| staged != object);
        Ok(differing.map(|((_, path), _)| path).collect())
    }

    /// The blobs that adding these files would make. It runs their filters.
    pub fn blobs_of<'a>(&self, files: impl Iterator<Item = &'a Path>) -> Result<Vec<String>> {
        hash(self.converting_git(HASH), files)
    }

    /// Changed, untracked and ignored paths, at least those at or below `paths`. An ignored folder is not entered.
    pub fn all_but_clean(&self, paths: &[PathBuf]) -> Result<Vec<Status>> {
        status(narrowed(
            self.git(STATUS).args(["-uall", "--ignored=matching"]),
            paths,
        ))
    }

    /// The index, at least the part at or below `paths`.
    pub fn index(&self, paths: &[PathBuf]) -> Result<BTreeMap<PathBuf, Index>> {
        let mut index = BTreeMap::<PathBuf, Index>::new();
        for record in records(&narrowed(self.git(["ls-files", "-z", "--stage"]), paths).bytes()?) {
            let Some(([mode, object, number], path)) = fields(record) else {
                continue;
            };
            index.entry(path).or_default().stages.push(Stage {
                number: number.parse()?,
                mode,
                object,
            });
        }
        let promised = self.git([
            "diff-files",
            "-z",
            "--name-only",
            "--diff-filter=A",
            "--ignore-submodules",
        ]);
        for path in narrowed(promised, paths).paths()? {
            index.insert(
                path,
                Index {
                    stages: Vec::new(),
                    intent_to_add: true,
                },
            );
        }
        Ok(index)
    }

    /// Each file of a commit, with its blob.
    pub fn tree(&self, commit: &str) -> Result<BTreeMap<PathBuf, String>> {
        let listing = self.git(["ls-tree", "-r", "-z", commit]).bytes()?;
        Ok(records(&listing)
            .filter_map(fields)
            .map(|([_, _, object], path)| (path, object))
            .collect())
    }
}

impl Status {
    pub fn is_untracked(&self) -> bool {
        self.staged == b'?'
    }

    pub fn is_ignored(&self) -> bool {
        self.staged == b'!'
    }
}

/// A submodule is left out because git would enter it, under that repository's configuration.
const STATUS: [&str; 5] = [
    "status",
    "--porcelain",
    "-z",
    "--no-renames",
    "--ignore-submodules=all",
];

fn status(git: Git) -> Result<Vec<Status>> {
    let parse = |record: &[u8]| match record {
        &[staged, unstaged, b' ', ref path @ ..] => Some(Status {
            path: paths::from_bytes(path.strip_suffix(b"/").unwrap_or(path)),
            staged,
            unstaged,
        }),
        _ => None,
    };
    Ok(records(&git.bytes()?).filter_map(parse).collect())
}

const HASH: [&str; 2] = ["hash-object", "--stdin-paths"];

fn hash<'a>(git: Git, files: impl Iterator<Item = &'a Path>) -> Result<Vec<String>> {
    let names: String = files.map(|file| quote(file) + "\n").collect();
    Ok(if names.is_empty() {
        Vec::new()
    } else {
        git.input(names).text()?.lines().map(String::from).collect()
    })
}

/// Limits a command to `paths` where a command line can hold them. The empty path is the top.
pub fn narrowed(git: Git, paths: &[PathBuf]) -> Git {
    let is_whole =
        paths.len() > MAX_PATHSPECS || paths.iter().any(|path| path.as_os_str().is_empty());
    if is_whole {
        git
    } else {
        git.literal().arg("--").args(paths)
    }
}

/// The settings go in the environment, after any that are there, since a filter's name may hold a `=`.
fn without_hooks(dir: &Path, emptied: &[String]) -> Git {
    let fixed = [
        ("core.hooksPath", "/dev/null"),
        ("core.filesRefLockTimeout", "5000"),
    ];
    let mut count: usize = env::text("GIT_CONFIG_COUNT")
        .and_then(|count| count.parse().ok())
        .unwrap_or(0);
    let mut git = Git::at(dir);
    for (key, value) in fixed
        .into_iter()
        .chain(emptied.iter().map(|key| (key.as_str(), "")))
    {
        git = git
            .env(&format!("GIT_CONFIG_KEY_{count}"), key)
            .env(&format!("GIT_CONFIG_VALUE_{count}"), value);
        count += 1;
    }
    git.env("GIT_CONFIG_COUNT", count.to_string())
}

/// A one-line answer, or `None` if git says that there is none.
pub fn answer(mut git: Git) -> Result<Option<String>> {
    let output = git.output()?;
    Ok(output.status.success().then(|| {
        String::from_utf8_lossy(&output.stdout)
            .trim_end()
            .to_owned()
    }))
}

fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output
        .split(|&byte| byte == 0)
        .filter(|record| !record.is_empty())
}

/// Three words, a tab and a path.
fn fields(record: &[u8]) -> Option<([String; 3], PathBuf)> {
    let tab = memchr::memchr(b'\t', record)?;
    let words: Vec<String> = String::from_utf8_lossy(&record[..tab])
        .split(' ')
        .map(String::from)
        .collect();
    Some((
        words.try_into().ok()?,
        paths::from_bytes(&record[tab + 1..]),
    ))
}
