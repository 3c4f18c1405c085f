//! A path to this program that hook lines can keep: it survives an upgrade, and the emptying of a package cache.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{env, files, paths, places, program};

/// Where this program is, or where [`secure`] would copy it to.
pub fn path() -> Result<PathBuf> {
    let real = paths::real(&env::this_program()?);
    if is_transient(&real) {
        return Ok(copy_path());
    }
    // A package manager's link outlives the version that it points at.
    for link in program::on_path("gate") {
        if paths::real(&link) == real {
            return Ok(link);
        }
    }
    Ok(real)
}

/// As [`path`], and makes the copy if one is needed.
pub fn secure() -> Result<PathBuf> {
    let real = paths::real(&env::this_program()?);
    if is_transient(&real) {
        let copy = copy_path();
        let content = fs::read(&real).with_context(|| format!("cannot read {}", real.display()))?;
        if fs::read(&copy).ok().as_ref() != Some(&content) {
            files::write_user_file(&copy, &content)?;
        }
        program::make_runnable(&copy)?;
    }
    path()
}

fn copy_path() -> PathBuf {
    let name = format!("gate{}", std::env::consts::EXE_SUFFIX);
    places::data_dir().join("bin").join(name)
}

/// Whether `program` is in the cache of npx, uvx, `pipx run` or the like, or in a folder that is named for its version.
fn is_transient(program: &Path) -> bool {
    const FOLDERS: [&str; 8] = [
        "/_npx/",
        "/archive-v",
        "/environments-v",
        "/dlx/",
        "/dlx-",
        "/bunx-",
        "/.pnpm/",
        "/plugins/cache/",
    ];
    let path = program.to_string_lossy().to_lowercase().replace('\\', "/");
    let is_in_cache = ["/.cache/", "/cache/", "/caches/"]
        .iter()
        .any(|name| path.contains(name));
    FOLDERS.iter().any(|name| path.contains(name)) || is_in_cache && path.contains("/pipx/")
}

/// Whether `command` is the launcher that npm installs for this program.
pub fn is_npm_launcher(command: &Path) -> bool {
    let is_shim = command
        .extension()
        .is_some_and(|extension| extension == "cmd");
    let launcher = if is_shim {
        command
            .with_file_name("node_modules")
            .join("gate-hooks/npm/gate.js")
    } else {
        paths::real(command)
    };
    launcher.ends_with("gate-hooks/npm/gate.js") && launcher.is_file()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_cache_or_a_versioned_folder_is_transient() {
        let cases = [
            (
                "/h/.npm/_npx/1f/node_modules/gate-hooks-linux-x64/bin/gate",
                true,
            ),
            ("/h/.cache/uv/archive-v0/Ab/bin/gate", true),
            ("/h/.cache/pipx/0a/bin/gate", true),
            (
                r"C:\Users\a\AppData\Local\pipx\pipx\Cache\0a\Scripts\gate.exe",
                true,
            ),
            (
                "/h/.claude/plugins/cache/gate/gate/0.1.0/libexec/gate",
                true,
            ),
            ("/h/.local/share/pipx/venvs/gate-hooks/bin/gate", false),
            ("/h/.local/share/uv/tools/gate-hooks/bin/gate", false),
            (
                "/usr/lib/node_modules/gate-hooks/node_modules/gate-hooks-linux-x64/bin/gate",
                false,
            ),
            ("/h/.cargo/bin/gate", false),
        ];
        for (path, expected) in cases {
            assert_eq!(is_transient(Path::new(path)), expected, "{path}");
        }
    }
}
