//! Asks git for its configuration, so that includes, scopes and the environment count as they do for git.

use std::ffi::OsStr;
use std::path::PathBuf;

use anyhow::Result;

use super::command::records;
use super::repo::Repo;
use crate::sys::paths;

/// A key's value in the repository's own configuration.
pub fn get_local(repo: &Repo, key: &str) -> Option<String> {
    repo.git(["config", "--local", "--get", key]).text().ok()
}

pub fn set_local(repo: &Repo, key: &str, value: impl AsRef<OsStr>) -> Result<()> {
    repo.git(["config", "--local", "--replace-all", key])
        .arg(value)
        .run()
}

/// A key that is not set is no error.
pub fn unset_local(repo: &Repo, key: &str) -> Result<()> {
    if get_local(repo, key).is_none() {
        return Ok(());
    }
    repo.git(["config", "--local", "--unset-all", key]).run()
}

/// The keys that match a regular expression, in every scope, each with its value. A key with no value gives "".
pub fn matching(repo: &Repo, pattern: &str) -> Result<Vec<(String, String)>> {
    // It exits with 1 when nothing matches.
    let output = repo
        .git(["config", "-z", "--get-regexp", pattern])
        .output()?;
    let mut settings = Vec::new();
    for record in records(&output.stdout) {
        let record = String::from_utf8_lossy(record);
        let (key, value) = record.split_once('\n').unwrap_or((&record, ""));
        settings.push((key.to_owned(), value.to_owned()));
    }
    Ok(settings)
}

/// The folder whose hooks git runs here.
pub fn hooks_dir(repo: &Repo) -> Result<PathBuf> {
    // With an empty `core.hooksPath`, git names the current folder for `hooks` but looks for each hook in `/`.
    let printed = repo
        .git(["rev-parse", "--git-path", "hooks/pre-commit"])
        .bytes()?;
    let hook = paths::from_bytes(printed.strip_suffix(b"\n").unwrap_or(&printed));
    let mut dir = paths::lexical(&repo.root.join(hook));
    dir.pop();
    Ok(dir)
}

/// Whether git knows a name and an email address to commit with.
pub fn has_identity(repo: &Repo) -> Result<bool> {
    repo.git(["var", "GIT_COMMITTER_IDENT"]).succeeds()
}

/// Whether redoing a merge could run a merge driver or a filter.
pub fn merging_runs_commands(repo: &Repo) -> Result<bool> {
    Ok(!matching(repo, r"^merge\.(.*\.driver|renormalize)$")?.is_empty())
}
