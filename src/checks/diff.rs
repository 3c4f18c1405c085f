//! Reads a change from git with one process, which looks at no file in the working tree.

use std::collections::HashMap;

use anyhow::{Context, Result};

use crate::domain::change::{Change, FileChange, Version};
use crate::git::Repo;
use crate::sys::paths;

const FORMAT: [&str; 8] = [
    "--raw",
    "-z",
    "--patch",
    "--unified=0",
    "-M",
    "--no-ext-diff",
    "--no-textconv",
    "--ignore-submodules=none",
];

/// What a change leads to.
#[derive(Debug, Clone, Copy)]
pub enum Target<'a> {
    /// The index, which inside a git hook is the one that `GIT_INDEX_FILE` names.
    Staged,
    /// A tree or a commit.
    Tree(&'a str),
}

/// `base` is a tree or a commit, or `None` before the first commit.
pub fn between(repo: &Repo, base: Option<&str>, target: Target<'_>) -> Result<Change> {
    let empty_tree = || repo.git(["hash-object", "-t", "tree", "--stdin"]).text();
    let base = base.map_or_else(empty_tree, |base| Ok(base.to_owned()))?;
    let git = match target {
        Target::Staged => repo
            .git(["diff-index", "--cached", "--ita-invisible-in-index"])
            .args(FORMAT)
            .arg(&base),
        Target::Tree(tree) => repo
            .git(["diff-tree", "-r"])
            .args(FORMAT)
            .args([&base, tree]),
    };
    // The base's attributes, so that a new `-diff` line cannot pass text off as binary.
    parse(&git.arg("--").env("GIT_ATTR_SOURCE", &base).bytes()?)
        .context("cannot make sense of git's diff")
}

/// What the target has that none of `bases` has: in a merge or a rebase, the committer's own work.
pub fn beyond(repo: &Repo, bases: &[String], target: Target<'_>) -> Result<Change> {
    let mut own = between(repo, bases.first().map(String::as_str), target)?;
    for base in bases.iter().skip(1) {
        if own.files.is_empty() {
            break;
        }
        let other = between(repo, Some(base), target)?;
        let mut other: HashMap<_, _> = other
            .files
            .into_iter()
            .map(|file| (file.path.clone(), file))
            .collect();
        own.files = own
            .files
            .into_iter()
            .filter_map(|file| Some(in_both(other.remove(&file.path)?, file)))
            .collect();
    }
    Ok(own)
}

/// A line is new only if it is new to both bases, and no more were removed than from the nearer one.
fn in_both(other: FileChange, mut file: FileChange) -> FileChange {
    file.added.retain(|(number, _)| {
        other
            .added
            .binary_search_by_key(number, |(number, _)| *number)
            .is_ok()
    });
    FileChange {
        removed: std::cmp::min_by_key(file.removed, other.removed, Vec::len),
        ..file
    }
}

/// The raw records name the files exactly. The patches that follow come in the same order, so their quoted names are
/// never read.
fn parse(mut output: &[u8]) -> Option<Change> {
    let (mut files, mut owners) = (Vec::new(), Vec::new());
    while output.starts_with(b":") {
        let record = std::str::from_utf8(&field(&mut output)?[1..]).ok()?;
        let [old_mode, new_mode, old_id, new_id, status] =
            record.split(' ').collect::<Vec<_>>().try_into().ok()?;
        let renamed_from = if status.starts_with('R') {
            Some(paths::from_bytes(field(&mut output)?))
        } else {
            None
        };
        let path = paths::from_bytes(field(&mut output)?);
        // A conflict has no patch, and a file that became a link has two.
        if status != "U" {
            owners.extend(std::iter::repeat_n(
                files.len(),
                if status == "T" { 2 } else { 1 },
            ));
            let version = |mode: &str, id: &str| Version {
                mode: mode.to_owned(),
                id: id.to_owned(),
            };
            let (old, new) = (version(old_mode, old_id), version(new_mode, new_id));
            files.push(FileChange {
                path,
                renamed_from,
                old,
                new,
                ..FileChange::default()
            });
        }
    }
    let (mut owners, mut owner, mut next_line) = (owners.into_iter(), 0, None);
    for line in output
        .strip_prefix(b"\0")
        .unwrap_or(output)
        .split(|&byte| byte == b'\n')
    {
        let text = || String::from_utf8_lossy(&line[1..]).into_owned();
        match (line.first(), &mut next_line) {
            _ if line.starts_with(b"diff --git ") => (owner, next_line) = (owners.next()?, None),
            (Some(b'@'), _) => {
                next_line = Some(
                    text()
                        .split_once('+')?
                        .1
                        .split([',', ' '])
                        .next()?
                        .parse::<u32>()
                        .ok()?,
                )
            }
            (Some(b'+'), Some(number)) => {
                files.get_mut(owner)?.added.push((*number, text()));
                *number += 1;
            }
            (Some(b'-'), Some(_)) => files.get_mut(owner)?.removed.push(text()),
            // `GIT_DIFF_OPTS` can bring context back.
            (Some(b' '), Some(number)) => *number += 1,
            _ => {}
        }
    }
    owners.next().is_none().then_some(Change { files })
}

fn field<'a>(output: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (field, rest) = output.split_at(memchr::memchr(0, output)?);
    *output = &rest[1..];
    Some(field)
}
