//! Settings under which git cannot push.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;

use super::config;
use super::repo::Repo;
use crate::sys::{files, paths};

/// Gives a value for `GIT_CONFIG_PARAMETERS`, with which a push fails and git prints `reason`.
///
/// In this repository, its worktrees and its submodules, no push starts at all. Any other
/// repository, such as a test suite's own, can push to everything but this one's remotes. Fetching
/// is not affected.
pub fn forbid_pushes(repo: &Repo, reason: &str) -> Result<OsString> {
    // Only `git push` and `git send-pack` read these keys. Both stop at a bad value before they
    // look at an address, a flag or a later setting.
    let file = repo.state_dir().join("no-push.config");
    let content = format!("[push]\nrecurseSubmodules = {reason}\ngpgSign = {reason}\n");
    files::write_state(&file, content.as_bytes())?;

    let mut settings = Vec::new();
    let git_dir = as_pattern(&paths::real(&repo.common_dir));
    for below in ["", "/"] {
        let key = format!("includeIf.gitdir:{git_dir}{below}.path");
        push_setting(&mut settings, &key, file.as_os_str().as_encoded_bytes());
    }
    for address in addresses(repo)? {
        let key = format!("url./{reason}/.pushInsteadOf");
        push_setting(&mut settings, &key, address.as_bytes());
    }
    Ok(paths::from_bytes(&settings).into_os_string())
}

/// Each remote's addresses, as configured and as `insteadOf` and `pushInsteadOf` rewrite them.
fn addresses(repo: &Repo) -> Result<BTreeSet<String>> {
    let mut addresses = BTreeSet::new();
    for (_, address) in config::matching(repo, r"^remote\..*\.(push)?url$")? {
        addresses.insert(address);
    }
    for remote in repo.git(["remote"]).lines()? {
        for flags in [&["--all"][..], &["--all", "--push"]] {
            let git = repo.git(["remote", "get-url"]).args(flags);
            // It fails for a remote that is not in the repository's own config.
            addresses.extend(git.args(["--", &remote]).lines().unwrap_or_default());
        }
    }
    addresses.remove("");
    Ok(addresses)
}

/// A character that would mean something in a glob or a key becomes a wildcard.
fn as_pattern(path: &Path) -> String {
    let path = path.to_string_lossy();
    path.trim_start_matches(r"\\?\")
        .replace(std::path::MAIN_SEPARATOR, "/")
        .replace(['*', '[', '\\', '=', '\n'], "?")
        .replace(char::REPLACEMENT_CHARACTER, "*")
}

/// Appends `'key=value'`, quoted as for a shell.
fn push_setting(settings: &mut Vec<u8>, key: &str, value: &[u8]) {
    if !settings.is_empty() {
        settings.push(b' ');
    }
    settings.push(b'\'');
    for byte in [key.as_bytes(), b"=", value].concat() {
        if byte == b'\'' {
            settings.extend(br"'\''");
        } else {
            settings.push(byte);
        }
    }
    settings.push(b'\'');
}
