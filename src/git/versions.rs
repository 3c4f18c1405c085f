//! A file's committed versions, for a hook. In a partial clone these never make git download anything.

use std::path::PathBuf;

use anyhow::Result;

use super::repo::Repo;
use crate::sys::files;

/// Whether this worktree leaves committed files out. The usual case costs one `stat`, and git is never started.
pub fn is_sparse(repo: &Repo) -> bool {
    if !repo.git_dir.join("info/sparse-checkout").exists() {
        return false;
    }
    // `git sparse-checkout disable` leaves the patterns behind.
    let config = files::read_small(&repo.git_dir.join("config.worktree")).unwrap_or_default();
    !config.contains("sparseCheckout = false")
}

/// Those of these absolute paths that `HEAD` has.
pub fn committed(repo: &Repo, files: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let names = repo
        .git(["ls-tree", "-z", "--name-only", "HEAD", "--"])
        .env("GIT_NO_LAZY_FETCH", "1")
        .literal()
        .args(files)
        .paths()?;
    Ok(names.iter().map(|name| repo.root.join(name)).collect())
}

/// The text of `path` in `commit`, if the file is in it and its content is in this clone.
pub fn local_text(repo: &Repo, commit: &str, path: &str) -> Option<String> {
    let output = repo
        .git(["cat-file", "--batch=%(objecttype)", "--follow-symlinks"])
        .env("GIT_NO_LAZY_FETCH", "1")
        .input_lines([format!("{commit}:{path}")])
        .bytes()
        .ok()?;
    let content = output.strip_prefix(b"blob\n")?.strip_suffix(b"\n")?;
    Some(files::decode(content).into_owned())
}
