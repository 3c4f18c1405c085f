//! Python projects: the tools that are configured, run in the project's own environment.

use std::path::PathBuf;

use super::folder::{Folder, Purpose, Stack, value_at};
use super::{python_env, recipe, runners};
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
    "Pipfile",
];

struct Tool {
    check_name: &'static str,
    /// The tool is in use if a manifest has this section, or one of these files exists.
    section: &'static str,
    config_files: &'static [&'static str],
    purpose: Purpose,
    /// The words that start it.
    program: &'static str,
    /// For a project that has not written down its own.
    arguments: &'static str,
}

const TOOLS: &[Tool] = &[
    Tool {
        check_name: "ruff",
        section: "ruff",
        config_files: &["ruff.toml", ".ruff.toml"],
        purpose: Purpose::Lint,
        program: "ruff check",
        arguments: " .",
    },
    Tool {
        check_name: "format",
        section: "ruff.format",
        config_files: &[],
        purpose: Purpose::Format,
        program: "ruff format",
        arguments: " --check .",
    },
    Tool {
        check_name: "black",
        section: "black",
        config_files: &[],
        purpose: Purpose::Format,
        program: "black",
        arguments: " --check .",
    },
    Tool {
        check_name: "flake8",
        section: "flake8",
        config_files: &[".flake8"],
        purpose: Purpose::Lint,
        program: "flake8",
        arguments: "",
    },
    Tool {
        check_name: "mypy",
        section: "mypy",
        config_files: &["mypy.ini", ".mypy.ini"],
        purpose: Purpose::Types,
        program: "mypy",
        arguments: " .",
    },
    Tool {
        check_name: "pyright",
        section: "pyright",
        config_files: &["pyrightconfig.json"],
        purpose: Purpose::Types,
        program: "pyright",
        arguments: "",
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
        stack.install = match self.manager() {
            Some("uv") => Some("uv sync".to_owned()),
            Some(manager) => Some(format!("{manager} install")),
            None => None,
        };
        for tool in TOOLS {
            if self.uses(tool) {
                let package = tool.program.split(' ').next().unwrap_or_default();
                let line = self.run_prefix(package) + &self.tool_command(tool);
                stack.guess(tool.check_name, tool.purpose, tool.program, line);
            }
        }
        if let Some(line) = self.test_command() {
            stack.guess("test", Purpose::Test, "pytest", line);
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
        python_env::manager(self.folder)
    }

    fn run_prefix(&self, package: &str) -> String {
        python_env::prefix(self.folder, package)
    }

    /// As the project's scripts run it, or else with the arguments that leave its settings in force.
    fn tool_command(&self, tool: &Tool) -> String {
        let scripts = runners::scripts_text(self.folder);
        let own = scripts
            .iter()
            .find_map(|script| recipe::own_command(script, tool.program));
        let guess = match tool.program {
            "mypy" if self.has_setting(tool, &["files", "packages", "modules"]) => {
                "mypy".to_owned()
            }
            "mypy" if self.folder.has("src") => "mypy src".to_owned(),
            "flake8" => self.flake8_command(tool),
            _ => format!("{}{}", tool.program, tool.arguments),
        };
        let command = own.unwrap_or(guess);
        if tool.program == "ruff check"
            && self.has_setting(tool, &["fix"])
            && !command.contains("--no-fix")
        {
            return command.replacen("ruff check", "ruff check --no-fix", 1);
        }
        command
    }

    /// Unlike the other tools, flake8 walks into a virtual environment.
    fn flake8_command(&self, tool: &Tool) -> String {
        // The option would replace the project's own.
        if self.has_setting(tool, &["extend-exclude", "extend_exclude"]) {
            return "flake8".to_owned();
        }
        match python_env::find(self.folder) {
            Some(path) => format!("flake8 --extend-exclude {path}"),
            None if self.manager().is_some() => "flake8 --extend-exclude .venv".to_owned(),
            None => "flake8".to_owned(),
        }
    }

    /// Whether one of these keys is in the tool's section, or at the top of its own file.
    fn has_setting(&self, tool: &Tool, keys: &[&str]) -> bool {
        let pyproject = self.folder.read_toml("pyproject.toml");
        if keys
            .iter()
            .any(|key| value_at(&pyproject, &["tool", tool.section, key]).is_some())
        {
            return true;
        }
        for file in tool.config_files.iter().chain(&["setup.cfg", "tox.ini"]) {
            let mut is_in_section = true;
            for line in self.folder.read_first(&[file]).lines() {
                if line.starts_with('[') {
                    is_in_section = line.trim_end() == format!("[{}]", tool.section);
                }
                let key = line.split(['=', ':']).next().unwrap_or_default();
                if is_in_section && keys.contains(&key.trim_end()) {
                    return true;
                }
            }
        }
        false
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
