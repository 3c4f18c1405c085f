//! Lists and edits git's index.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::command::{Git, records};
use super::objects::split_record;
use super::repo::Repo;
use crate::domain::change::{FileChange, Version};
use crate::sys::env;

/// Every file that git tracks or would add. Paths are from the top, as git spells them.
#[derive(Debug, Default)]
pub struct Scan {
    /// The files that are on disk as they are in the index.
    pub unchanged: Vec<(Vec<u8>, Version)>,
    /// What only the disk can tell: changed, deleted, untracked and conflicted files, submodules, and files that git
    /// has been told not to look at.
    pub unknown: BTreeSet<Vec<u8>>,
}

/// Compares the working tree with this worktree's own index, under `paths` or, with none, everywhere.
pub fn scan(repo: &Repo, paths: &[PathBuf]) -> Result<Scan> {
    scan_with(&|| repo.on_worktree(Git::at(&repo.root)), paths)
}

/// `git` has no subcommand yet.
pub(super) fn scan_with(git: &dyn Fn() -> Git, paths: &[PathBuf]) -> Result<Scan> {
    let query = |args: &[&str]| git().args(args).literal().arg("--").args(paths);
    let list = query(&[
        "ls-files",
        "-z",
        "-v",
        "--stage",
        "--others",
        "--exclude-standard",
    ]);
    let compare = query(&["diff-files", "-z", "--name-only", "--ignore-submodules"]);
    let (listed, changed) = std::thread::scope(|scope| {
        let comparing = scope.spawn(|| compare.bytes());
        (list.bytes(), comparing.join())
    });
    let changed = changed.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;

    let mut scan = Scan::default();
    scan.unknown.extend(records(&changed).map(<[u8]>::to_vec));
    for record in records(&listed?) {
        let [tag, b' ', entry @ ..] = record else {
            continue;
        };
        if *tag == b'?' {
            // A nested repository is listed as a folder.
            let path = entry.strip_suffix(b"/").unwrap_or(entry);
            scan.unknown.insert(path.to_vec());
            continue;
        }
        let ([mode, id, stage], path) =
            split_record(entry).context("cannot make sense of git's index")?;
        let version = Version::new(mode, id);
        let is_ordinary = *tag == b'H' && stage == "0" && !version.is_submodule();
        if is_ordinary && !scan.unknown.contains(path) {
            scan.unchanged.push((path.to_vec(), version));
        } else {
            scan.unknown.insert(path.to_vec());
        }
    }
    Ok(scan)
}

/// The tracked files at or under `paths`, or with none, all of them.
pub fn tracked<T: AsRef<OsStr>>(repo: &Repo, paths: &[T]) -> Result<Vec<PathBuf>> {
    repo.git(["ls-files", "-z", "--"])
        .literal()
        .args(paths)
        .paths()
}

/// The tracked files that `pathspecs` cover, with git's globs and magic. Both are relative to `folder`.
pub fn tracked_matching(folder: &Path, pathspecs: &[String]) -> Result<Vec<PathBuf>> {
    Git::at(folder)
        .args(["ls-files", "-z", "--"])
        .args(pathspecs)
        .paths()
}

/// The files that `pathspecs` cover from `folder` and that differ between `HEAD` and `revision`, as absolute paths.
pub fn changed_matching(
    folder: &Path,
    revision: &str,
    pathspecs: &[String],
    with_deleted: bool,
) -> Result<Vec<PathBuf>> {
    let repo = Repo::around(folder).context("there is no repository")?;
    let filter = if with_deleted {
        "--diff-filter=ADMT"
    } else {
        "--diff-filter=AMT"
    };
    let files = Git::at(folder)
        .args([
            "diff",
            "--name-only",
            "-z",
            "--no-renames",
            "--no-relative",
            filter,
        ])
        .args(["--end-of-options", "HEAD", revision, "--"])
        .args(pathspecs)
        .paths()?;
    Ok(files.iter().map(|file| repo.root.join(file)).collect())
}

/// The files that are tracked although an ignore rule matches them.
pub fn tracked_but_ignored(repo: &Repo) -> Result<Vec<PathBuf>> {
    repo.git(["ls-files", "-z", "--cached"])
        .args(["--ignored", "--exclude-standard"])
        .paths()
}

/// The files in `folder` that git tracks or would add, sorted and relative to it. It must exist inside a repository.
pub fn unignored_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Git::at(folder)
        .args(["ls-files", "-z", "--cached"])
        .args(["--others", "--exclude-standard"])
        .paths()?;
    files.sort();
    files.dedup();
    Ok(files)
}

/// The untracked files that no `.gitignore` covers, whatever `.git/info/exclude` and the user's own list say.
pub fn untracked_outside_gitignore(repo: &Repo) -> Result<Vec<PathBuf>> {
    repo.git(["ls-files", "-z", "--others"])
        .arg("--exclude-per-directory=.gitignore")
        .paths()
}

/// Takes these files out of the index, and leaves them on disk.
pub fn remove<T: AsRef<Path>>(repo: &Repo, files: impl IntoIterator<Item = T>) -> Result<()> {
    repo.git(["update-index", "--force-remove", "-z", "--stdin"])
        .input_paths(files)
        .run()
}

/// Puts these files' entries back to their old versions. The files on disk are not touched.
pub fn unstage(repo: &Repo, files: &[FileChange]) -> Result<()> {
    let mut entries = Vec::new();
    for file in files {
        let old_path = file.renamed_from.as_ref().unwrap_or(&file.path);
        // Mode 0 removes an entry.
        for (mode, path) in [("0", &file.path), (&file.old.mode, old_path)] {
            entries.extend(format!("{mode} {}\t", file.old.id).bytes());
            entries.extend(path.as_os_str().as_encoded_bytes());
            entries.push(0);
        }
    }
    let update = ["update-index", "-z", "--index-info"];
    repo.git(update).input(entries.clone()).run()?;

    // `git commit <paths>` commits from one index, and has a second ready to become the real one.
    let next_index = repo.git_dir.join("index.lock");
    if is_partial_commit() && next_index.exists() {
        repo.git(update)
            .input(entries)
            .env("GIT_INDEX_FILE", next_index)
            .run()?;
    }
    Ok(())
}

fn is_partial_commit() -> bool {
    let Some(index) = env::path("GIT_INDEX_FILE") else {
        return false;
    };
    let name = index.file_name().unwrap_or_default();
    name.as_encoded_bytes().starts_with(b"next-index-")
}

/// Builds an index at `index_file` from `base` and these files as they are on disk, and gives its tree's id.
/// `base` is `None` before the first commit. The real index is not touched.
pub fn write_tree<T: AsRef<Path>>(
    repo: &Repo,
    index_file: &Path,
    base: Option<&str>,
    files: impl IntoIterator<Item = T>,
) -> Result<String> {
    copy_index(repo, index_file).context("cannot copy git's index")?;
    let git = |args: &[&str]| repo.git(args).env("GIT_INDEX_FILE", index_file);
    match base {
        Some(base) => git(&["read-tree", "--reset", base]).run()?,
        None => git(&["read-tree", "--empty"]).run()?,
    }
    git(&["update-index", "--add", "--remove", "--replace"])
        .args(["-z", "--stdin"])
        .input_paths(files)
        .run()?;
    git(&["write-tree"]).text()
}

/// A copy knows the files' times, which saves reading every file. It keeps its own time too: by that, git knows to
/// distrust a file that was edited in the second in which the index was written.
pub(super) fn copy_index(repo: &Repo, copy: &Path) -> std::io::Result<()> {
    let index = repo.git_dir.join("index");
    let Ok(metadata) = index.metadata() else {
        return Ok(());
    };
    fs::copy(index, copy)?;
    let copy = File::options().write(true).open(copy)?;
    copy.set_modified(metadata.modified()?)
}
