//! Programs as files: finding one on `PATH`, and making one runnable.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::env;

/// What a shell adds to a program's name. On Windows, npm and its packages are `.cmd` files.
const SUFFIXES: &[&str] = if cfg!(windows) {
    &[".exe", ".cmd", ".bat"]
} else {
    &[""]
};

/// Every program of this name on `PATH`, in the order that a shell tries them.
pub fn on_path(name: &str) -> Vec<PathBuf> {
    let path = env::raw("PATH").unwrap_or_default();
    let mut programs = Vec::new();
    for folder in std::env::split_paths(&path) {
        for suffix in SUFFIXES {
            let program = folder.join(format!("{name}{suffix}"));
            if folder.is_absolute() && is_runnable(&program) {
                programs.push(program);
            }
        }
    }
    programs
}

/// A command for the program `name`. By itself, Windows finds only an `.exe`.
pub fn command(name: &str) -> Command {
    if cfg!(windows)
        && let Some(found) = on_path(name).first()
    {
        return Command::new(found);
    }
    Command::new(name)
}

/// A POSIX shell. On Windows it is the one that comes with git, which is seldom on `PATH`.
pub fn sh() -> Command {
    if cfg!(windows)
        && let Some(git) = on_path("git").first()
    {
        for folder in git.ancestors().skip(1).take(3) {
            let sh = folder.join("bin").join("sh.exe");
            if sh.is_file() {
                return Command::new(sh);
            }
        }
    }
    Command::new("sh")
}

pub fn is_runnable(path: &Path) -> bool {
    #[cfg(unix)]
    return path.is_file() && rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok();
    #[cfg(not(unix))]
    path.is_file()
}

#[cfg(unix)]
pub fn make_runnable(path: &Path) -> Result<()> {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::PermissionsExt;

    use anyhow::Context;

    fs::set_permissions(path, Permissions::from_mode(0o755))
        .with_context(|| format!("cannot make {} executable", path.display()))
}

#[cfg(not(unix))]
pub fn make_runnable(_path: &Path) -> Result<()> {
    Ok(())
}
