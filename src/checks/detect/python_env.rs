//! How to run a command in a Python project's own environment.

use toml::Value;

use super::folder::{Folder, value_at};
use super::recipe;
use crate::checks::dependencies::VIRTUAL_ENV_NAMES;
use crate::domain::text::shell_word;
use crate::sys::program;

/// Each manager, and its lock file.
const MANAGERS: [(&str, &str); 4] = [
    ("uv", "uv.lock"),
    ("poetry", "poetry.lock"),
    ("pdm", "pdm.lock"),
    ("pipenv", "Pipfile.lock"),
];

/// The tools that a task may need from a group that uv does not install by default.
const COMMON_TOOLS: [&str; 5] = ["pytest", "ruff", "mypy", "flake8", "black"];

/// `None` also if the manager is not installed and the project has an environment all the same.
pub fn manager(folder: &Folder<'_>) -> Option<&'static str> {
    let name = declared_manager(folder)?;
    if program::on_path(name).is_empty() && find(folder).is_some() {
        return None;
    }
    Some(name)
}

fn declared_manager(folder: &Folder<'_>) -> Option<&'static str> {
    for (name, lock_file) in MANAGERS {
        if folder.inherits(lock_file) {
            return Some(name);
        }
    }
    let pyproject = folder.read_toml("pyproject.toml");
    ["uv", "poetry"]
        .into_iter()
        .find(|name| value_at(&pyproject, &["tool", name]).is_some())
}

/// The nearest virtual environment, here or above, as a path from this folder.
pub fn find(folder: &Folder<'_>) -> Option<String> {
    for depth in 0..=folder.dir().components().count() {
        for name in VIRTUAL_ENV_NAMES {
            let path = "../".repeat(depth) + name;
            if folder.has(&format!("{path}/bin/python")) {
                return Some(path);
            }
        }
    }
    None
}

/// What goes before a command that needs the package `tool`.
pub fn prefix(folder: &Folder<'_>, tool: &str) -> String {
    match (manager(folder), find(folder)) {
        (Some("uv"), _) => format!("uv run {}", uv_option(folder, tool).unwrap_or_default()),
        (Some(manager), _) => format!("{manager} run "),
        // By `PATH`, since the tool may be installed elsewhere, and CI or another worktree has no such folder.
        (None, Some(path)) => format!("PATH=\"$PWD/{path}/bin:$PATH\" "),
        (None, None) => String::new(),
    }
}

/// Nothing, outside a Python project.
pub fn prefix_for_task(folder: &Folder<'_>, text: &str) -> String {
    let tool = COMMON_TOOLS
        .into_iter()
        .find(|tool| recipe::runs(text, tool));
    if tool.is_none() && !folder.has("pyproject.toml") && !folder.has("setup.py") {
        return String::new();
    }
    prefix(folder, tool.unwrap_or_default())
}

/// uv installs only the `dev` group unless it is asked for more.
fn uv_option(folder: &Folder<'_>, package: &str) -> Option<String> {
    let pyproject = folder.read_toml("pyproject.toml");
    if let Some(dev) = value_at(&pyproject, &["dependency-groups", "dev"])
        && lists(dev, package)
    {
        return None;
    }
    let tables: [(&str, &[&str]); 2] = [
        ("--group", &["dependency-groups"]),
        ("--extra", &["project", "optional-dependencies"]),
    ];
    for (option, keys) in tables {
        let Some(Value::Table(groups)) = value_at(&pyproject, keys) else {
            continue;
        };
        for (name, requirements) in groups {
            if lists(requirements, package) {
                return Some(format!("{option} {} ", shell_word(name)));
            }
        }
    }
    None
}

/// A plugin, such as `pytest-cov`, brings its tool.
fn lists(requirements: &Value, package: &str) -> bool {
    let Value::Array(requirements) = requirements else {
        return false;
    };
    let mut names = requirements.iter().filter_map(Value::as_str);
    !package.is_empty() && names.any(|name| name.starts_with(package))
}
