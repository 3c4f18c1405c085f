//! Python projects: the tools that are configured, run in the project's own environment.

use super::{Folder, Stack, Stage};
use crate::sys::program;

const SUPPRESSIONS: &[&str] = &[
    "# noqa",
    "# ruff: noqa",
    "# type: ignore",
    "# pyright: ignore",
    "# pylint: disable",
    "# pragma: no cover",
    "# nosec",
    "pytest.mark.skip",
    "pytest.mark.xfail",
    "unittest.skip",
];

const MANIFESTS: &[&str] =
    &["pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "pytest.ini", "requirements.txt", "requirements-dev.txt"];

/// Each tool, its arguments, and the files that configure it beside a section in a manifest.
const TOOLS: &[(&str, &str, &[&str])] = &[
    ("ruff", " check .", &["ruff.toml", ".ruff.toml"]),
    ("black", " --check .", &[]),
    ("flake8", "", &[".flake8"]),
    ("mypy", " .", &["mypy.ini", ".mypy.ini"]),
    ("pyright", "", &["pyrightconfig.json"]),
];

pub fn stack(folder: &Folder<'_>) -> Option<Stack> {
    let manifests = MANIFESTS.iter().filter_map(|name| folder.read(name)).reduce(|all, one| all + "\n" + &one)?;
    let has_section = |tool: &str| [format!("[tool.{tool}"), format!("[{tool}]")].iter().any(|s| manifests.contains(s));
    let manager =
        ["uv", "poetry"].into_iter().find(|name| folder.inherits(&format!("{name}.lock")) || has_section(name));
    let has_venv = folder.has(".venv/bin/python");
    let prefix = match manager {
        Some(manager) => format!("{manager} run "),
        None => if has_venv { ".venv/bin/" } else { "" }.to_owned(),
    };

    let configured = TOOLS.iter().filter(|(tool, _, files)| has_section(tool) || files.iter().any(|f| folder.has(f)));
    let mut checks: Vec<_> = configured
        .map(|(tool, args, _)| folder.check(tool, Stage::Preflight, format!("{prefix}{tool}{args}")))
        .collect();

    let python = if prefix.is_empty() { "python3".to_owned() } else { format!("{prefix}python") };
    let names_pytest = manifests.contains("pytest") || folder.has("conftest.py") || folder.has("tests/conftest.py");
    let test = match first_test(folder) {
        Some((dir, source)) if !names_pytest && source.contains("unittest") && !source.contains("pytest") => {
            Some(format!("{python} -m unittest discover -s {dir}"))
        }
        None if !names_pytest => None,
        _ if prefix.is_empty() && has_pytest_of_its_own() => Some("pytest".to_owned()),
        _ => Some(format!("{python} -m pytest")),
    };
    checks.extend(test.map(|line| folder.check("test", Stage::Full, line)));
    Some(folder.stack(format!("Python ({})", manager.unwrap_or("pip")), checks, SUPPRESSIONS))
}

/// The folder that holds the tests, and the source of one of them.
fn first_test(folder: &Folder<'_>) -> Option<(&'static str, String)> {
    ["tests", "test", "."].into_iter().find_map(|dir| {
        let names = folder.path.join(dir).read_dir().ok()?.flatten().filter_map(|e| e.file_name().into_string().ok());
        let name = names
            .filter(|name| name.ends_with("_test.py") || name.starts_with("test") && name.ends_with(".py"))
            .min()?;
        Some((dir, folder.read(&format!("{dir}/{name}"))?))
    })
}

/// `python3 -m pytest` lets tests import the project, but cannot reach a pytest that pipx or the like installed.
fn has_pytest_of_its_own() -> bool {
    let home_of = |name| program::on_path(name).first().and_then(|file| Some(file.parent()?.to_owned()));
    home_of("pytest").is_some_and(|home| home_of("python3") != Some(home))
}
