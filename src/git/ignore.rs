//! Which paths git ignores.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::command::Git;
use crate::sys::paths;

/// Those of `candidates` that git ignores. A tracked file never is.
///
/// `git` has no subcommand yet, and the paths are relative to its folder. They need not exist, but
/// a pattern such as `target/` matches a missing folder only if the path ends in a slash too.
pub fn ignored<T: AsRef<Path>>(
    git: Git,
    candidates: impl IntoIterator<Item = T>,
) -> Result<BTreeSet<PathBuf>> {
    // `./` keeps a name that starts with a colon from being read as pathspec magic.
    let mut dotted = Vec::new();
    for path in candidates {
        dotted.push(Path::new(".").join(path));
    }
    let mut ignored = BTreeSet::new();
    if dotted.is_empty() {
        return Ok(ignored);
    }
    let output = git
        .args(["check-ignore", "-z", "--stdin"])
        .input_paths(&dotted)
        .output()?;
    // 1 means that none is ignored.
    if !matches!(output.status.code(), Some(0 | 1)) {
        let reason = String::from_utf8_lossy(&output.stderr);
        bail!("git check-ignore failed: {}", reason.trim());
    }
    for name in output.stdout.split(|&byte| byte == 0) {
        if !name.is_empty() {
            let path = paths::from_bytes(name);
            ignored.insert(path.strip_prefix(".").unwrap_or(&path).to_owned());
        }
    }
    Ok(ignored)
}

/// What git ignores below `folder`, relative to it. An ignored folder stands for all that it holds.
pub fn ignored_below(folder: &Path) -> Result<Vec<PathBuf>> {
    Git::at(folder)
        .args(["ls-files", "-z", "--others", "--directory"])
        .args(["--ignored", "--exclude-standard"])
        .paths()
}
