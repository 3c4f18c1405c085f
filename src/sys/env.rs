//! The process's environment. A variable that is set to nothing counts as unset.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result};

#[expect(
    clippy::disallowed_methods,
    reason = "this is the one place that reads the environment"
)]
pub fn raw(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

pub fn names() -> Vec<String> {
    std::env::vars_os()
        .map(|(name, _)| name.to_string_lossy().into_owned())
        .collect()
}

pub fn text(name: &str) -> Option<String> {
    raw(name).map(|value| value.to_string_lossy().into_owned())
}

/// Whether the variable is set to something other than `0` or `false`.
pub fn flag(name: &str) -> bool {
    raw(name).is_some_and(|value| value != "0" && !value.eq_ignore_ascii_case("false"))
}

/// A variable that names a file or folder, with a leading `~` expanded.
pub fn path(name: &str) -> Option<PathBuf> {
    raw(name).map(|value| expand_home(value.into()))
}

pub fn expand_home(path: PathBuf) -> PathBuf {
    if let Ok(rest) = path.strip_prefix("~")
        && let Some(home) = home()
    {
        return home.join(rest);
    }
    path
}

/// Only the environment is asked, so that a process with a cleared one never reaches the real user's files.
pub fn home() -> Option<PathBuf> {
    let variable = if cfg!(windows) { "USERPROFILE" } else { "HOME" };
    raw(variable).map(PathBuf::from)
}

pub fn cwd() -> Result<PathBuf> {
    let cwd = std::env::current_dir()
        .context("cannot read the current folder; change to one that exists")?;
    // Windows gives it as it was typed.
    if cfg!(windows) {
        return Ok(super::paths::real(&cwd));
    }
    Ok(cwd)
}

pub fn this_program() -> Result<PathBuf> {
    std::env::current_exe().context("cannot find gate's own executable")
}
