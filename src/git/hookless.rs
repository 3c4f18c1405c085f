//! Runs git so that none of the repository's hooks runs.

use std::ffi::OsStr;
use std::path::Path;

use anyhow::Result;

use super::command::Git;
use super::repo::Repo;
use crate::sys::env;

/// git at the top of the worktree, with filters on.
pub(super) fn git<T: AsRef<OsStr>>(repo: &Repo, args: impl IntoIterator<Item = T>) -> Git {
    without_hooks(&repo.root, &[]).args(args)
}

/// The settings go in the environment, after any that are there, since a filter's name may hold `=`.
pub(super) fn without_hooks(dir: &Path, emptied_keys: &[String]) -> Git {
    let mut settings = vec![
        ("core.hooksPath", "/dev/null"),
        ("core.filesRefLockTimeout", "5000"),
    ];
    for key in emptied_keys {
        settings.push((key, ""));
    }
    let inherited = env::text("GIT_CONFIG_COUNT").unwrap_or_default();
    let mut count: usize = inherited.parse().unwrap_or(0);
    let mut git = Git::at(dir);
    for (key, value) in settings {
        git = git
            .env(&format!("GIT_CONFIG_KEY_{count}"), key)
            .env(&format!("GIT_CONFIG_VALUE_{count}"), value);
        count += 1;
    }
    git.env("GIT_CONFIG_COUNT", count.to_string())
        .env("LC_ALL", "C")
}

/// A one-line answer, or `None` if git has none.
pub(super) fn answer(mut git: Git) -> Result<Option<String>> {
    let output = git.output()?;
    if !output.status.success() {
        return Ok(None);
    }
    let text = String::from_utf8_lossy(&output.stdout);
    Ok(Some(text.trim_end().to_owned()))
}
