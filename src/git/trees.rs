//! Builds trees, and checks them out elsewhere. The index and the working tree are never touched.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::command::Git;
use super::objects;
use super::repo::Repo;
use crate::domain::change::Version;

/// Otherwise a temporary index would hold only a part of the tree, or need a second file.
const WHOLE_INDEX: [&str; 6] = [
    "-c",
    "core.sparseCheckout=false",
    "-c",
    "index.sparse=false",
    "-c",
    "core.splitIndex=false",
];

/// A path, and what is to be there. `None` removes it.
pub type Edit = (PathBuf, Option<Version>);

/// The id of the tree that a commit or a tree names, if the repository still has it.
pub fn id_of(repo: &Repo, revision: &str) -> Result<Option<String>> {
    let [tree] = objects::read(repo, [&format!("{revision}^{{tree}}")])?;
    Ok(tree.map(|tree| tree.id))
}

/// Stores a file's content, and gives its id.
pub fn write_blob(repo: &Repo, content: &[u8]) -> Result<String> {
    repo.git(["hash-object", "-w", "--stdin"])
        .input(content)
        .text()
}

/// The id of `tree` after these edits.
pub fn edited(repo: &Repo, tree: &str, edits: &[Edit]) -> Result<String> {
    if edits.is_empty() {
        return Ok(tree.to_owned());
    }
    let mut entries = Vec::new();
    for (path, version) in edits {
        match version {
            Some(version) => entries.extend(format!("{} {}\t", version.mode, version.id).bytes()),
            None => entries.extend(format!("0 {}\t", "0".repeat(tree.len())).bytes()),
        }
        entries.extend(path.as_os_str().as_encoded_bytes());
        entries.push(0);
    }
    let folder = tempfile::tempdir().context("cannot make a temp folder")?;
    let git = || {
        repo.git(WHOLE_INDEX)
            .env("GIT_INDEX_FILE", folder.path().join("index"))
    };
    git().args(["read-tree", tree]).run()?;
    git()
        .args(["update-index", "--add", "--replace", "-z", "--index-info"])
        .input(entries)
        .run()?;
    git().arg("write-tree").text()
}

/// Makes the empty folder `dir` a repository of its own with `tree` checked out and committed, so
/// that a command that asks git about it gets an answer. It borrows this repository's objects.
pub fn check_out(repo: &Repo, tree: &str, parent: Option<&str>, dir: &Path) -> Result<()> {
    let git_dir = dir.join(".git");
    let own = || {
        Git::at(dir)
            .env("GIT_DIR", &git_dir)
            .env("GIT_WORK_TREE", dir)
    };
    let mut init = own().args(["init", "-q", "--template="]);
    if tree.len() == 64 {
        init = init.arg("--object-format=sha256");
    }
    init.run()?;
    let objects_dir = repo.common_dir.join("objects");
    let alternates = git_dir.join("objects/info/alternates");
    fs::write(&alternates, objects_dir.as_os_str().as_encoded_bytes())
        .with_context(|| format!("cannot write {}", alternates.display()))?;
    for name in ["shallow", "packed-refs"] {
        // Most repositories have no `shallow`, and a copy does without the tags of `packed-refs`.
        let _ = fs::copy(repo.common_dir.join(name), git_dir.join(name));
    }

    // The original repository does the checkout, since its configuration has the filters.
    Git::at(dir)
        .args(WHOLE_INDEX)
        .args(["read-tree", "--reset", "-u"])
        .args(["--no-recurse-submodules", tree])
        .env("GIT_DIR", &repo.git_dir)
        .env("GIT_WORK_TREE", dir)
        .env("GIT_INDEX_FILE", git_dir.join("index"))
        .run()?;
    let mut commit = own()
        .args(["-c", "user.name=gate", "-c", "user.email=gate@localhost"])
        .args([
            "commit-tree",
            "--no-gpg-sign",
            "-m",
            "A copy for the checks",
        ]);
    if let Some(parent) = parent {
        commit = commit.args(["-p", parent]);
    }
    let commit = commit.arg(tree).text()?;
    own()
        .args(["update-ref", "--no-deref", "HEAD", &commit])
        .run()?;

    for (path, version) in objects::files_in(repo, tree)? {
        if version.is_submodule()
            && let Some(submodule) = Repo::at(&repo.root.join(&path))
            && let Some(tree) = id_of(&submodule, &version.id)?
        {
            check_out(&submodule, &tree, Some(&version.id), &dir.join(&path))?;
        }
    }
    Ok(())
}
