//! Programs as files: finding one on `PATH`, and making one runnable.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::env;

/// Every program of this name on `PATH`, in the order that a shell tries them.
pub fn on_path(name: &str) -> Vec<PathBuf> {
    let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    let path = env::raw("PATH").unwrap_or_default();
    let mut programs = Vec::new();
    for folder in std::env::split_paths(&path) {
        let program = folder.join(&file);
        if folder.is_absolute() && is_runnable(&program) {
            programs.push(program);
        }
    }
    programs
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
