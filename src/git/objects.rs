//! Reads and names git's objects.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::command::{Git, records};
use super::repo::Repo;
use crate::domain::change::Version;
use crate::sys::paths;

const UNREADABLE: &str = "cannot make sense of git's objects";

#[derive(Debug, Clone)]
pub struct Object {
    pub id: String,
    pub body: Vec<u8>,
}

/// Whether a file's content goes through the repository's line-end and `filter` settings, as in `git add`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Filters {
    Apply,
    Skip,
}

/// Looks several objects up with one process. A name that leads nowhere gives `None`.
pub fn read_all<T: AsRef<str>>(repo: &Repo, names: &[T]) -> Result<Vec<Option<Object>>> {
    if names.is_empty() {
        return Ok(Vec::new());
    }
    let output = repo
        .git(["cat-file", "--batch", "--follow-symlinks"])
        .input_lines(names)
        .bytes()?;
    let mut rest = output.as_slice();
    let mut objects = Vec::new();
    while !rest.is_empty() {
        objects.push(take_object(&mut rest)?);
    }
    ensure!(objects.len() == names.len(), UNREADABLE);
    Ok(objects)
}

/// [`read_all`], for a fixed number of names.
pub fn read<const N: usize>(repo: &Repo, names: [&str; N]) -> Result<[Option<Object>; N]> {
    read_all(repo, &names)?.try_into().ok().context(UNREADABLE)
}

/// A file's content in a commit, with links inside that commit followed. `path` is from the top, with `/`.
pub fn file_at(repo: &Repo, commit: &str, path: &str) -> Result<Option<Object>> {
    let [file] = read(repo, [&format!("{commit}:{path}")])?;
    Ok(file)
}

/// The id of the commit that a branch, a tag or any other revision names.
pub fn commit_id(repo: &Repo, revision: &str) -> Result<Option<String>> {
    if revision.contains('\n') {
        return Ok(None);
    }
    let [commit] = read(repo, [&format!("{revision}^{{commit}}")])?;
    Ok(commit.map(|commit| commit.id))
}

/// Every file and submodule of a tree or a commit.
pub fn files_in(repo: &Repo, tree: &str) -> Result<BTreeMap<PathBuf, Version>> {
    let listing = repo.git(["ls-tree", "-r", "-z", tree]).bytes()?;
    let mut files = BTreeMap::new();
    for record in records(&listing) {
        let ([mode, _kind, id], path) = split_record(record).context(UNREADABLE)?;
        files.insert(paths::from_bytes(path), Version::new(mode, id));
    }
    Ok(files)
}

/// Its id depends on the repository's hash function.
pub fn empty_tree(repo: &Repo) -> Result<String> {
    repo.git(["hash-object", "-t", "tree", "--stdin"]).text()
}

/// The id of a blob with this content. Nothing is stored.
pub fn hash_bytes(repo: &Repo, content: &[u8]) -> Result<String> {
    repo.worktree_git(["hash-object", "--stdin"])
        .input(content)
        .text()
}

/// The ids that these files on disk would get, in order. Nothing is stored.
pub fn hash_files<T: AsRef<Path>>(
    repo: &Repo,
    files: &[T],
    filters: Filters,
) -> Result<Vec<String>> {
    hash_files_with(repo.on_worktree(Git::at(&repo.root)), files, filters)
}

/// `git` has no subcommand yet.
pub(super) fn hash_files_with<T: AsRef<Path>>(
    git: Git,
    files: &[T],
    filters: Filters,
) -> Result<Vec<String>> {
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let mut git = git.args(["hash-object", "--stdin-paths"]);
    if filters == Filters::Skip {
        git = git.arg("--no-filters");
    }
    git.input_lines(files.iter().map(|file| c_string(file.as_ref())))
        .lines()
}

/// Splits the `word word word<TAB>path` that `ls-tree` and `ls-files --stage` print.
pub(super) fn split_record(record: &[u8]) -> Option<([&str; 3], &[u8])> {
    let tab = memchr::memchr(b'\t', record)?;
    let mut words = std::str::from_utf8(&record[..tab]).ok()?.split(' ');
    let words = [words.next()?, words.next()?, words.next()?];
    Some((words, &record[tab + 1..]))
}

/// A header is `id type size`, or `name missing`, or for a link that leads nowhere `problem size`.
pub(super) fn take_object(rest: &mut &[u8]) -> Result<Option<Object>> {
    let end = memchr::memchr(b'\n', rest).context(UNREADABLE)?;
    let header = String::from_utf8_lossy(rest.split_off(..=end).context(UNREADABLE)?);
    let words: Vec<&str> = header.split_whitespace().collect();
    let Ok(size) = words.last().context(UNREADABLE)?.parse::<usize>() else {
        return Ok(None);
    };
    let body_and_line_break = rest.split_off(..=size).context(UNREADABLE)?;
    let [id, _kind, _size] = words[..] else {
        return Ok(None);
    };
    Ok(Some(Object {
        id: id.to_owned(),
        body: body_and_line_break[..size].to_vec(),
    }))
}

/// `--stdin-paths` has no `-z`, but it reads quoted C strings.
fn c_string(path: &Path) -> String {
    let mut quoted = String::from("\"");
    for byte in path.as_os_str().as_encoded_bytes() {
        let _ = write!(quoted, "\\{byte:03o}");
    }
    quoted.push('"');
    quoted
}
