//! Python projects: the tools that are configured, run in the project's own environment.

use std::path::PathBuf;

use super::folder::{Folder, Stack};
use crate::config::checks::Stage;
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

struct Tool {
    check_name: &'static str,
    /// The tool is in use if a manifest has this section, or one of these files exists.
    section: &'static str,
    config_files: &'static [&'static str],
    command: &'static str,
}

const TOOLS: &[Tool] = &[
    Tool {
        check_name: "ruff",
        section: "ruff",
        config_files: &["ruff.toml", ".ruff.toml"],
        command: "ruff check .",
    },
    Tool {
        check_name: "format",
        section: "ruff.format",
        config_files: &[],
        command: "ruff format --check .",
    },
    Tool {
        check_name: "black",
        section: "black",
        config_files: &[],
        command: "black --check .",
    },
    Tool {
        check_name: "flake8",
        section: "flake8",
        config_files: &[".flake8"],
        command: "flake8",
    },
    Tool {
        check_name: "mypy",
        section: "mypy",
        config_files: &["mypy.ini", ".mypy.ini"],
        command: "mypy .",
    },
    Tool {
        check_name: "pyright",
        section: "pyright",
        config_files: &["pyrightconfig.json"],
        command: "pyright",
    },
];

/// Where tests are looked for, and how deep.
const TEST_FOLDERS: [(&str, usize); 3] = [("tests", 3), ("test", 3), (".", 1)];

struct Project<'a> {
    folder: &'a Folder<'a>,
    /// The text of all of them, one after another.
    manifests: String,
}

/// One of the project's test files.
struct SampleTest {
    /// The folder in which unittest would discover it.
    start_dir: String,
    source: String,
}

pub fn stack(folder: &Folder<'_>) -> Option<Stack> {
    let mut manifests = Vec::new();
    for name in MANIFESTS {
        manifests.extend(folder.read(name));
    }
    if manifests.is_empty() {
        return None;
    }
    let project = Project {
        folder,
        manifests: manifests.join("\n"),
    };
    Some(project.stack())
}

/// A few modules with their tests.
pub fn without_manifest(folder: &Folder<'_>) -> Option<Stack> {
    let project = Project {
        folder,
        manifests: String::new(),
    };
    let stack = project.stack();
    if stack.checks.is_empty() {
        return None;
    }
    Some(stack)
}

impl Project<'_> {
    fn stack(&self) -> Stack {
        let name = format!("Python ({})", self.manager().unwrap_or("pip"));
        let mut stack = Stack::new(name, self.folder, SUPPRESSIONS);
        for tool in TOOLS {
            if self.uses(tool) {
                let program = tool.command.split(' ').next().unwrap_or_default();
                let line = self.run_prefix(program) + tool.command;
                stack.add(tool.check_name, Stage::Preflight, line);
            }
        }
        if let Some(line) = self.test_command() {
            stack.add("test", Stage::Full, line);
        }
        stack.covers_nested = !stack.checks.is_empty();
        stack
    }

    fn uses(&self, tool: &Tool) -> bool {
        self.has_section(tool.section) || tool.config_files.iter().any(|file| self.folder.has(file))
    }

    /// Whether a manifest has `[name]` or `[tool.name]`, or a table inside one.
    fn has_section(&self, name: &str) -> bool {
        for line in self.manifests.lines() {
            let Some(heading) = line.trim_start().strip_prefix('[') else {
                continue;
            };
            let heading = heading
                .trim_start_matches(['[', ' '])
                .trim_start_matches("tool.");
            if let Some(rest) = heading.strip_prefix(name)
                && rest.starts_with([']', '.', ' '])
            {
                return true;
            }
        }
        false
    }

    fn manager(&self) -> Option<&'static str> {
        ["uv", "poetry"]
            .into_iter()
            .find(|name| self.folder.inherits(&format!("{name}.lock")) || self.has_section(name))
    }

    /// What goes before `program` to run it in the project's environment.
    fn run_prefix(&self, program: &str) -> String {
        if let Some(manager) = self.manager() {
            // uv leaves optional dependencies out unless they are asked for.
            if manager == "uv"
                && let Some(extra) = self.extra_with(program)
            {
                return format!("uv run --extra {} ", shell_word(&extra));
            }
            return format!("{manager} run ");
        }
        for venv in [".venv", "venv"] {
            if self.folder.has(&format!("{venv}/bin/python")) {
                // By `PATH`, since the tool may be installed elsewhere, and CI or another worktree has no such folder.
                return format!("PATH=\"$PWD/{venv}/bin:$PATH\" ");
            }
        }
        String::new()
    }

    /// The group of optional dependencies that has this package.
    fn extra_with(&self, package: &str) -> Option<String> {
        let pyproject: toml::Table = self.folder.read("pyproject.toml")?.parse().ok()?;
        let extras = pyproject.get("project")?.get("optional-dependencies")?;
        for (extra, requirements) in extras.as_table()? {
            for requirement in requirements.as_array()? {
                if requirement.as_str()?.starts_with(package) {
                    return Some(extra.clone());
                }
            }
        }
        None
    }

    fn test_command(&self) -> Option<String> {
        let names_pytest = self.manifests.contains("pytest")
            || self.folder.has("conftest.py")
            || self.folder.has("tests/conftest.py");
        if names_pytest {
            return Some(self.pytest_command());
        }
        let test = TEST_FOLDERS
            .into_iter()
            .find_map(|(top, depth)| sample_test(self.folder, top, depth))?;
        if test.source.contains("unittest") && !test.source.contains("pytest") {
            Some(self.unittest_command(&test.start_dir))
        } else {
            Some(self.pytest_command())
        }
    }

    fn unittest_command(&self, start_dir: &str) -> String {
        let path = if self.needs_src_on_path() {
            "PYTHONPATH=src "
        } else {
            ""
        };
        format!(
            "{path}{}{} -m unittest discover -s {}",
            self.run_prefix("pytest"),
            self.python(),
            shell_word(start_dir)
        )
    }

    fn pytest_command(&self) -> String {
        let prefix = self.run_prefix("pytest");
        let mut import_paths = Vec::new();
        if self.needs_src_on_path() {
            import_paths.push("src");
        }
        let mut line = format!("{prefix}{} -m pytest", self.python());
        if prefix.is_empty() && is_pytest_installed_separately() {
            line = "pytest".to_owned();
            // Unlike `python -m`, that does not let tests import from the current folder.
            if !self.sets_pythonpath() {
                import_paths.push(".");
            }
        }
        match import_paths[..] {
            [] => line,
            [only] => format!("{line} -o pythonpath={only}"),
            _ => format!("{line} -o 'pythonpath={}'", import_paths.join(" ")),
        }
    }

    fn python(&self) -> &'static str {
        match self.manager() {
            Some(_) => "python",
            None => "python3",
        }
    }

    /// A manager installs the project. Without one, nothing may have put `src` within the tests' reach.
    fn needs_src_on_path(&self) -> bool {
        self.manager().is_none() && self.folder.has("src") && !self.sets_pythonpath()
    }

    fn sets_pythonpath(&self) -> bool {
        self.manifests.contains("pythonpath")
    }
}

/// The test file that is nearest to `top`.
fn sample_test(folder: &Folder<'_>, top: &str, max_depth: usize) -> Option<SampleTest> {
    let walk = ignore::WalkBuilder::new(folder.path.join(top))
        .max_depth(Some(max_depth))
        .sort_by_file_name(Ord::cmp)
        .build();
    let test = walk
        .flatten()
        .filter(is_test_module)
        .min_by_key(ignore::DirEntry::depth)?;
    let name = test.path().strip_prefix(&folder.path).ok()?;
    // Discovery goes down only into packages.
    let is_found_from_top = test.depth() == 1 || test.path().with_file_name("__init__.py").exists();
    let start_dir = if is_found_from_top {
        top
    } else {
        name.parent()?.to_str()?
    };
    Some(SampleTest {
        start_dir: start_dir.to_owned(),
        source: folder.read(name.to_str()?)?,
    })
}

/// The names that pytest and unittest collect by default.
fn is_test_module(entry: &ignore::DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    name.ends_with("_test.py") || (name.starts_with("test") && name.ends_with(".py"))
}

/// `python3 -m pytest` cannot reach a pytest that pipx or the like installed.
fn is_pytest_installed_separately() -> bool {
    let pytest = folder_on_path("pytest");
    pytest.is_some() && pytest != folder_on_path("python3")
}

fn folder_on_path(name: &str) -> Option<PathBuf> {
    let found = program::on_path(name);
    Some(found.first()?.parent()?.to_owned())
}
