//! Copies objects out of a repository and back in, so that they outlive `git gc`.

use anyhow::Result;

use super::hookless::git;
use super::repo::Repo;

/// A pack of what `wanted` leads to and neither `excluded` nor a remote-tracking branch does.
/// `None` if that is nothing, or more than `max_bytes`. Ids that do not exist are passed over.
pub fn create(
    repo: &Repo,
    wanted: &[String],
    excluded: &[String],
    max_bytes: u64,
) -> Result<Option<Vec<u8>>> {
    if wanted.is_empty() {
        return Ok(None);
    }
    let list = |flag: &str| {
        git(repo, ["rev-list", "--objects", "--ignore-missing", flag])
            .args(["--stdin", "--not", "--remotes"])
            .env("GIT_NO_LAZY_FETCH", "1")
            .input_lines(wanted)
            .input_lines(excluded.iter().map(|id| format!("^{id}")))
    };
    let size: u64 = list("--disk-usage").text()?.parse()?;
    if size == 0 || size > max_bytes {
        return Ok(None);
    }
    let pack = git(repo, ["pack-objects", "--quiet", "--stdout", "--window=0"])
        .input(list("--no-object-names").bytes()?)
        .bytes()?;
    Ok(Some(pack))
}

/// Adds those of a pack's objects that the repository lacks.
pub fn unpack(repo: &Repo, pack: Vec<u8>) -> Result<()> {
    git(repo, ["unpack-objects", "-q"]).input(pack).run()
}

/// Whether the repository has these objects and all that they lead to.
pub fn is_complete(repo: &Repo, ids: &[String]) -> Result<bool> {
    if ids.is_empty() {
        return Ok(true);
    }
    git(repo, ["rev-list", "--objects", "--quiet", "--stdin"])
        .args(["--not", "--all"])
        .input_lines(ids)
        .succeeds()
}
