//! Python projects: the tools that are configured, run in the project's own environment.

use super::{Folder, Stack, Stage};
use crate::domain::text::shell_word;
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

const MANIFESTS: &[&str] = &[
    "pyproject.toml",
    "setup.cfg",
    "setup.py",
    "tox.ini",
    "pytest.ini",
    "requirements.txt",
    "requirements-dev.txt",
];

/// Each check's name, the section of a manifest and the files that configure it, and its command.
const TOOLS: &[(&str, &str, &[&str], &str)] = &[
    ("ruff", "ruff", &["ruff.toml", ".ruff.toml"], "ruff check ."),
    ("format", "ruff.format", &[], "ruff format --check ."),
    ("black", "black", &[], "black --check ."),
    ("flake8", "flake8", &[".flake8"], "flake8"),
    ("mypy", "mypy", &["mypy.ini", ".mypy.ini"], "mypy ."),
    ("pyright", "pyright", &["pyrightconfig.json"], "pyright"),
];

struct Project<'a> {
    folder: &'a Folder<'a>,
    /// All of them, one after another.
    manifests: String,
}

pub fn stack(folder: &Folder<'_>) -> Option<Stack> {
    let manifests = MANIFESTS
        .iter()
        .filter_map(|name| folder.read(name))
        .reduce(|all, one| all + "\n" + &one)?;
    Some(Project { folder, manifests }.stack())
}

/// A few modules with their tests.
pub fn without_manifest(folder: &Folder<'_>) -> Option<Stack> {
    Some(
        Project {
            folder,
            manifests: String::new(),
        }
        .stack(),
    )
    .filter(|stack| !stack.checks.is_empty())
}

impl Project<'_> {
    fn stack(&self) -> Stack {
        let is_configured = |section, files: &[&str]| {
            self.has_section(section) || files.iter().any(|file| self.folder.has(file))
        };
        let tools = TOOLS
            .iter()
            .filter(|(_, section, files, _)| is_configured(section, files));
        let tools = tools.map(|(name, _, _, line)| {
            let tool = line.split(' ').next().unwrap_or(line);
            self.folder.check(
                name,
                Stage::Preflight,
                format!("{}{line}", self.prefix(tool)),
            )
        });
        let checks = tools
            .chain(
                self.test()
                    .map(|line| self.folder.check("test", Stage::Full, line)),
            )
            .collect();
        self.folder.stack(
            format!("Python ({})", self.manager().unwrap_or("pip")),
            checks,
            SUPPRESSIONS,
        )
    }

    fn has_section(&self, name: &str) -> bool {
        let headings = self
            .manifests
            .lines()
            .filter_map(|line| line.trim_start().strip_prefix('['));
        let mut names = headings.map(|heading| {
            heading
                .trim_start_matches(['[', ' '])
                .trim_start_matches("tool.")
        });
        names.any(|heading| {
            heading
                .strip_prefix(name)
                .is_some_and(|rest| rest.starts_with([']', '.', ' ']))
        })
    }

    fn manager(&self) -> Option<&'static str> {
        let is_used =
            |name: &&str| self.folder.inherits(&format!("{name}.lock")) || self.has_section(name);
        ["uv", "poetry"].into_iter().find(is_used)
    }

    /// What runs `tool` in the project's environment.
    fn prefix(&self, tool: &str) -> String {
        match (self.manager(), self.extra_with(tool)) {
            (Some("uv"), Some(extra)) => format!("uv run --extra {} ", shell_word(&extra)),
            (Some(manager), _) => format!("{manager} run "),
            // By `PATH`, since the tool may be installed elsewhere, and CI or another worktree has no such folder.
            (None, _) => {
                let venv = [".venv", "venv"]
                    .into_iter()
                    .find(|venv| self.folder.has(&format!("{venv}/bin/python")));
                venv.map(|venv| format!("PATH=\"$PWD/{venv}/bin:$PATH\" "))
                    .unwrap_or_default()
            }
        }
    }

    /// uv leaves optional dependencies out unless they are asked for.
    fn extra_with(&self, tool: &str) -> Option<String> {
        let pyproject: toml::Table = self.folder.read("pyproject.toml")?.parse().ok()?;
        let extras = pyproject
            .get("project")?
            .get("optional-dependencies")?
            .as_table()?;
        let lists = |list: &toml::Value| {
            list.as_array()
                .into_iter()
                .flatten()
                .filter_map(toml::Value::as_str)
                .any(|name| name.starts_with(tool))
        };
        extras
            .iter()
            .find(|(_, list)| lists(list))
            .map(|(extra, _)| extra.clone())
    }

    fn test(&self) -> Option<String> {
        let (folder, prefix) = (self.folder, self.prefix("pytest"));
        let python = if self.manager().is_some() {
            "python"
        } else {
            "python3"
        };
        let names_pytest = self.manifests.contains("pytest")
            || folder.has("conftest.py")
            || folder.has("tests/conftest.py");
        // A manager installs the project. Without one, nothing may have put `src` within the tests' reach.
        let needs_src =
            self.manager().is_none() && folder.has("src") && !self.manifests.contains("pythonpath");
        match first_test(folder) {
            Some((dir, source))
                if !names_pytest && source.contains("unittest") && !source.contains("pytest") =>
            {
                let path = if needs_src { "PYTHONPATH=src " } else { "" };
                Some(format!(
                    "{path}{prefix}{python} -m unittest discover -s {}",
                    shell_word(&dir)
                ))
            }
            None if !names_pytest => None,
            _ => {
                let stands_alone = prefix.is_empty() && has_pytest_of_its_own();
                let run = if stands_alone {
                    "pytest".to_owned()
                } else {
                    format!("{prefix}{python} -m pytest")
                };
                let path = match (
                    needs_src,
                    stands_alone && !self.manifests.contains("pythonpath"),
                ) {
                    (true, true) => " -o 'pythonpath=src .'",
                    (true, false) => " -o pythonpath=src",
                    (false, true) => " -o pythonpath=.",
                    (false, false) => "",
                };
                Some(run + path)
            }
        }
    }
}

/// The folder in which unittest would discover the tests, and the source of one of them.
fn first_test(folder: &Folder<'_>) -> Option<(String, String)> {
    let is_test = |name: &str| {
        name.ends_with("_test.py") || name.starts_with("test") && name.ends_with(".py")
    };
    [("tests", 3), ("test", 3), (".", 1)]
        .into_iter()
        .find_map(|(top, depth)| {
            let mut walk = ignore::WalkBuilder::new(folder.path.join(top));
            let files = walk
                .max_depth(Some(depth))
                .sort_by_file_name(Ord::cmp)
                .build()
                .flatten();
            let tests = files.filter(|file| file.file_name().to_str().is_some_and(is_test));
            let test = tests.min_by_key(ignore::DirEntry::depth)?;
            let name = test.path().strip_prefix(&folder.path).ok()?;
            let is_reached =
                test.depth() == 1 || test.path().with_file_name("__init__.py").exists();
            let dir = if is_reached {
                top
            } else {
                name.parent()?.to_str()?
            };
            Some((dir.to_owned(), folder.read(name.to_str()?)?))
        })
}

/// `python3 -m pytest` lets tests import the project, but cannot reach a pytest that pipx or the like installed.
fn has_pytest_of_its_own() -> bool {
    let home_of = |name| {
        program::on_path(name)
            .first()
            .and_then(|file| Some(file.parent()?.to_owned()))
    };
    home_of("pytest").is_some_and(|home| home_of("python3") != Some(home))
}
