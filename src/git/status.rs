//! What is uncommitted.
//!
//! A query takes the [`Git`] to run, with no subcommand yet, so that the caller chooses the
//! folder and the environment: `status::entries(Git::at(&dir), &Query::default())`.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::command::Git;
use crate::sys::paths;

/// The mode that git prints for a side on which the file does not exist.
const NO_MODE: &str = "000000";

/// What to list besides the tracked files that have changed.
#[derive(Debug, Clone, Copy, Default)]
pub struct Query<'a> {
    pub untracked: Untracked,
    /// Also list what git ignores. An ignored folder is one entry.
    pub ignored: bool,
    /// Relative to the folder that git runs in. None means the whole worktree.
    pub pathspecs: &'a [&'a OsStr],
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Untracked {
    /// Every file. A nested repository is still one entry.
    #[default]
    Files,
    /// A folder with no tracked file in it is one entry.
    Folders,
    Omit,
}

/// A path can have two entries: after `git rm --cached` it is both staged and untracked.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    /// From the worktree's top, with no final slash.
    pub path: PathBuf,
    /// An untracked or ignored folder, or a nested repository.
    pub is_folder: bool,
    pub state: State,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum State {
    Changed(Tracked),
    Untracked,
    Ignored,
}

/// For a file with a conflict, the head and index fields hold its base and "our" stages.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tracked {
    /// The index differs from `HEAD`.
    pub is_staged: bool,
    /// The working copy differs from the index.
    pub is_unstaged: bool,
    pub has_conflict: bool,
    pub is_in_head: bool,
    /// Modes are in octal. A mode or an id is all zeros where the file is absent.
    pub index_mode: String,
    pub index_id: String,
    pub worktree_mode: String,
}

impl Entry {
    pub fn is_untracked(&self) -> bool {
        self.state == State::Untracked
    }

    pub fn is_ignored(&self) -> bool {
        self.state == State::Ignored
    }

    pub fn is_staged(&self) -> bool {
        matches!(&self.state, State::Changed(file) if file.is_staged)
    }
}

/// A rename is a deletion and an addition. Submodules are left out, because git would enter them
/// under their own configuration.
pub fn entries(git: Git, query: &Query<'_>) -> Result<Vec<Entry>> {
    let mut git = git
        .args(["status", "--porcelain=v2", "-z", "--no-renames"])
        .arg("--ignore-submodules=all")
        .arg(match query.untracked {
            Untracked::Files => "-uall",
            Untracked::Folders => "-unormal",
            Untracked::Omit => "-uno",
        });
    if query.ignored {
        git = git.arg("--ignored=matching");
    }
    let listing = git.arg("--").args(query.pathspecs).bytes()?;

    let mut entries = Vec::new();
    for record in listing.split(|&byte| byte == 0) {
        // `status.showStash` adds a header.
        if !record.is_empty() && !record.starts_with(b"#") {
            entries.push(parse(record).context("cannot read the output of git status")?);
        }
    }
    Ok(entries)
}

/// The files and whole folders that git ignores in the worktree at `root`.
pub fn ignored(root: &Path) -> Result<Vec<PathBuf>> {
    let query = Query {
        ignored: true,
        untracked: Untracked::Folders,
        pathspecs: &[],
    };
    let mut paths = Vec::new();
    for entry in entries(Git::at(root), &query)? {
        if entry.is_ignored() {
            paths.push(entry.path);
        }
    }
    Ok(paths)
}

pub(super) fn parse(record: &[u8]) -> Result<Entry> {
    let (state, name) = match record {
        [b'?', b' ', name @ ..] => (State::Untracked, name),
        [b'!', b' ', name @ ..] => (State::Ignored, name),
        [b'1', b' ', rest @ ..] => parse_tracked(rest, false)?,
        [b'u', b' ', rest @ ..] => parse_tracked(rest, true)?,
        _ => bail!("unknown kind of record"),
    };
    Ok(Entry {
        path: paths::from_bytes(name.strip_suffix(b"/").unwrap_or(name)),
        is_folder: name.ends_with(b"/"),
        state,
    })
}

fn parse_tracked(record: &[u8], has_conflict: bool) -> Result<(State, &[u8])> {
    let count = if has_conflict { 10 } else { 8 };
    let fields: Vec<&[u8]> = record.splitn(count, |&byte| byte == b' ').collect();
    let (code, head_mode, index_mode, worktree_mode, index_id, name) = match fields[..] {
        [code, _, head, index, worktree, _, id, name] => (code, head, index, worktree, id, name),
        [code, _, base, ours, _, worktree, _, id, _, name] => {
            (code, base, ours, worktree, id, name)
        }
        _ => bail!("a record has too few fields"),
    };
    let file = Tracked {
        is_staged: !code.starts_with(b"."),
        is_unstaged: !code.ends_with(b"."),
        has_conflict,
        is_in_head: head_mode != NO_MODE.as_bytes(),
        index_mode: String::from_utf8_lossy(index_mode).into_owned(),
        index_id: String::from_utf8_lossy(index_id).into_owned(),
        worktree_mode: String::from_utf8_lossy(worktree_mode).into_owned(),
    };
    Ok((State::Changed(file), name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_record_is_read() {
        let edited = parse(b"1 .M N... 100644 100644 100755 aa bb a b.txt").unwrap();
        assert_eq!(edited.path, PathBuf::from("a b.txt"));
        assert!(!edited.is_staged());

        let conflict = parse(b"u AA N... 000000 100644 100644 100755 00 bb cc x y").unwrap();
        assert_eq!(conflict.path, PathBuf::from("x y"));
        let expected = Tracked {
            is_staged: true,
            is_unstaged: true,
            has_conflict: true,
            is_in_head: false,
            index_mode: "100644".into(),
            index_id: "bb".into(),
            worktree_mode: "100755".into(),
        };
        assert_eq!(conflict.state, State::Changed(expected));

        let ignored = parse(b"! target/").unwrap();
        assert!(ignored.is_ignored() && ignored.is_folder);
        assert!(parse(b"? new").unwrap().is_untracked());
        assert!(parse(b"1 .M N...").is_err());
    }
}
