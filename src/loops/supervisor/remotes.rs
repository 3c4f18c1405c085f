//! Keeps a worker's `git push` from the repository's remotes, also where no hook of gate's runs. A push cannot be
//! rolled back.

use anyhow::Result;

use crate::git::Repo;

/// How git hands `-c` settings to its children. Unlike `GIT_CONFIG_KEY_n`, no host takes it for a secret and drops it.
pub const VARIABLE: &str = "GIT_CONFIG_PARAMETERS";

/// git names it in its error.
const NOWHERE: &str = "/gate run never pushes/";

/// The settings that send those pushes nowhere. They go by address, so a test suite's own `origin` still works.
pub fn without_push(repo: &Repo) -> Result<Option<String>> {
    let listing = repo
        .git(["config", "-z", "--get-regexp", r"^remote\..*\.(push)?url$"])
        .output()?
        .stdout;
    let listing = String::from_utf8_lossy(&listing);
    let addresses = listing
        .split('\0')
        .filter_map(|entry| entry.split_once('\n'))
        .filter(|(_, url)| !url.is_empty());
    let (for_push, for_both): (Vec<_>, Vec<_>) =
        addresses.partition(|(key, _)| key.ends_with(".pushurl"));
    // git applies only `insteadOf` to a `pushurl`, and that must not catch a fetch.
    let for_push = for_push
        .iter()
        .filter(|(_, url)| !for_both.iter().any(|(_, other)| other.starts_with(url)));
    let rules = for_both
        .iter()
        .map(|(_, url)| ("pushInsteadOf", url))
        .chain(for_push.map(|(_, url)| ("insteadOf", url)));
    let settings: Vec<_> = rules
        .map(|(rule, url)| format!("'url.{NOWHERE}.{rule}={}'", url.replace('\'', r"'\''")))
        .collect();
    Ok((!settings.is_empty()).then(|| settings.join(" ")))
}
