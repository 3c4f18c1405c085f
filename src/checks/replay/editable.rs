//! Makes a system or conda Python load a copy's code, where it has the project installed as
//! editable. A virtual environment is copied and rewritten instead.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::sys::{child_env, files};

const PRINT_SITES: &str = "import site\n\
    for path in site.getsitepackages() + [site.getusersitepackages()]: print(path)";

/// `PYTHONPATH` for checks in `copy`, if they need more in it than `given`.
pub fn python_path(origin: &Path, copy: &Path, given: Option<OsString>) -> Option<OsString> {
    let mut folders = Vec::new();
    for site in ["python3", "python"]
        .iter()
        .flat_map(|python| sites(python, copy))
    {
        for source in files::entries(&site).flat_map(|file| editable_sources(&file)) {
            if let Ok(inside) = source.strip_prefix(origin) {
                folders.push(copy.join(inside));
            }
        }
    }
    if folders.is_empty() {
        return None;
    }
    if let Some(given) = given {
        folders.splice(..0, std::env::split_paths(&given));
    }
    std::env::join_paths(folders).ok()
}

/// The folders from which this file of `site-packages` makes Python import.
fn editable_sources(file: &Path) -> Vec<PathBuf> {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let is_path_list = name.ends_with(".pth") || name.ends_with(".egg-link");
    if !is_path_list && !name.contains("_editable_") {
        return Vec::new();
    }
    let text = files::read_small(file).unwrap_or_default();
    if is_path_list {
        return text.lines().map(PathBuf::from).collect();
    }
    // A finder maps each package to its folder, or to the `__init__.py` in it.
    let mut folders = Vec::new();
    for quoted in text.split(['\'', '"']) {
        let package = Path::new(quoted.trim_end_matches("__init__.py"));
        folders.extend(package.parent().map(Path::to_owned));
    }
    folders
}

/// Where this Python's packages are. There is no such place if it is not installed.
fn sites(python: &str, dir: &Path) -> Vec<PathBuf> {
    let mut command = Command::new(python);
    command.args(["-I", "-c", PRINT_SITES]).current_dir(dir);
    child_env::apply(&mut command);
    let Ok(output) = command.output() else {
        return Vec::new();
    };
    let text = String::from_utf8_lossy(&output.stdout);
    text.lines().map(PathBuf::from).collect()
}
