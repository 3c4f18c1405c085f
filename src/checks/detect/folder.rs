//! What every detector is given, a folder, and what it gives back, a stack.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use crate::config::checks::{Check, Run, Stage};
use crate::domain::role;
use crate::sys::files;

/// Folders whose manifests are only samples, or another project's.
const SAMPLE_FOLDERS: &[&str] = &[
    "fixtures",
    "__fixtures__",
    "examples",
    "samples",
    "fuzz",
    "templates",
    "third_party",
];

/// One package, and the checks that suit it.
#[derive(Debug, Clone)]
pub struct Stack {
    /// Such as `Node (pnpm)`.
    pub name: String,
    /// From the repository's top.
    pub dir: PathBuf,
    pub checks: Vec<Check>,
    /// The comments and attributes that silence its tools.
    pub suppressions: &'static [&'static str],
    /// The command that installs its dependencies.
    pub install: Option<String>,
    /// What was passed over, and why.
    pub notes: Vec<String>,
    /// The checks that gate made up, rather than found.
    guesses: Vec<Guess>,
    /// What the package's own scripts check.
    scripted: Vec<Purpose>,
    /// Whether its checks reach packages of its kind in the folders below.
    pub(super) covers_nested: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Format,
    Lint,
    Types,
    Build,
    Test,
}

#[derive(Debug, Clone)]
pub(super) struct Guess {
    run: Run,
    pub purpose: Purpose,
    /// The words by which a task that runs the same tool is known, such as `go vet`.
    pub tool: &'static str,
}

impl Purpose {
    pub fn name(self) -> &'static str {
        match self {
            Self::Format => "format",
            Self::Lint => "lint",
            Self::Types => "types",
            Self::Build => "build",
            Self::Test => "test",
        }
    }

    pub fn stage(self) -> Stage {
        match self {
            Self::Format | Self::Lint | Self::Types => Stage::Preflight,
            Self::Build | Self::Test => Stage::Full,
        }
    }
}

impl Stack {
    /// With no checks yet.
    pub(super) fn new(
        name: impl Into<String>,
        folder: &Folder<'_>,
        suppressions: &'static [&'static str],
    ) -> Self {
        Self {
            name: name.into(),
            dir: folder.dir().to_owned(),
            checks: Vec::new(),
            suppressions,
            install: None,
            notes: Vec::new(),
            guesses: Vec::new(),
            scripted: Vec::new(),
            covers_nested: false,
        }
    }

    /// Adds a check that runs in the package's folder. Below the top, it runs only for a change in that folder.
    pub(super) fn add(
        &mut self,
        name: &str,
        purpose: Purpose,
        line: impl Into<String>,
    ) -> &mut Check {
        let mut check = Check::new(name, purpose.stage(), Run::Shell(line.into()));
        let dir = self.dir.to_string_lossy().replace(MAIN_SEPARATOR, "/");
        if !dir.is_empty() {
            check.name = format!("{}-{name}", dir.replace('/', "-"));
            check.paths = vec![path_pattern(&self.dir, true)];
            check.dir = dir.into();
        }
        let position = self.checks.len();
        self.checks.push(check);
        &mut self.checks[position]
    }

    /// As [`Self::add`], for one of the package's own scripts, which no task replaces.
    pub(super) fn add_script(&mut self, purpose: Purpose, line: String) {
        self.scripted.push(purpose);
        self.add(purpose.name(), purpose, line);
    }

    /// As [`Self::add`], for a command that gives way to a task of the project's.
    pub(super) fn guess(
        &mut self,
        name: &str,
        purpose: Purpose,
        tool: &'static str,
        line: impl Into<String>,
    ) -> &mut Check {
        let line = line.into();
        let run = Run::Shell(line.clone());
        self.guesses.push(Guess { run, purpose, tool });
        self.add(name, purpose, line)
    }

    pub(super) fn has_script_for(&self, purpose: Purpose) -> bool {
        self.scripted.contains(&purpose)
    }

    pub(super) fn remove_guesses(&mut self, is_replaced: impl Fn(&Guess) -> bool) {
        for guess in &self.guesses {
            if is_replaced(guess) {
                self.checks.retain(|check| check.run != guess.run);
            }
        }
    }

    pub(super) fn covers(&self, folder: &Folder<'_>) -> bool {
        self.covers_nested && folder.dir().starts_with(&self.dir)
    }
}

/// A pattern that matches only this path from the repository's top.
pub(super) fn path_pattern(path: &Path, is_folder: bool) -> String {
    let mut pattern = String::from("/");
    for c in path.to_string_lossy().replace(MAIN_SEPARATOR, "/").chars() {
        if matches!(c, '[' | '{' | '*' | '?' | '\\') {
            pattern.push('\\');
        }
        pattern.push(c);
    }
    if is_folder {
        pattern.push('/');
    }
    pattern
}

/// A folder that may be a package.
pub(super) struct Folder<'a> {
    root: &'a Path,
    pub path: PathBuf,
}

impl<'a> Folder<'a> {
    pub fn new(root: &'a Path, path: PathBuf) -> Self {
        Self { root, path }
    }

    /// From the repository's top.
    pub fn dir(&self) -> &Path {
        self.path.strip_prefix(self.root).unwrap_or(&self.path)
    }

    pub fn has(&self, name: &str) -> bool {
        self.path.join(name).exists()
    }

    /// Here or in a folder above, as a workspace's lock file is.
    pub fn inherits(&self, name: &str) -> bool {
        self.dir()
            .ancestors()
            .any(|dir| self.root.join(dir).join(name).exists())
    }

    pub fn read(&self, name: &str) -> Option<String> {
        files::read_small(&self.path.join(name))
    }

    /// The text of the first of these files that exists, or no text.
    pub fn read_first(&self, names: &[&str]) -> String {
        names
            .iter()
            .find_map(|name| self.read(name))
            .unwrap_or_default()
    }

    /// Empty if there is no such file, or it does not parse.
    pub fn read_toml(&self, name: &str) -> toml::Table {
        self.read_first(&[name]).parse().unwrap_or_default()
    }
}

/// Outer folders come before inner ones.
pub(super) fn candidate_folders(root: &Path) -> Vec<Folder<'_>> {
    let walk = ignore::WalkBuilder::new(root)
        .parents(false)
        .filter_entry(may_hold_packages)
        .sort_by_file_name(Ord::cmp)
        .build();
    walk.flatten()
        .map(|entry| Folder::new(root, entry.into_path()))
        .collect()
}

fn may_hold_packages(entry: &ignore::DirEntry) -> bool {
    if !matches!(entry.file_type(), Some(kind) if kind.is_dir()) {
        return false;
    }
    let name = entry.file_name().to_string_lossy();
    let is_excluded = role::is_dependency_or_build_folder(&name)
        || role::is_test_folder(&name)
        || SAMPLE_FOLDERS.contains(&name.as_ref());
    !is_excluded && !entry.path().join(".git").exists()
}

pub(super) fn value_at<'a>(table: &'a toml::Table, keys: &[&str]) -> Option<&'a toml::Value> {
    let (first, rest) = keys.split_first()?;
    let mut value = table.get(*first)?;
    for key in rest {
        value = value.get(key)?;
    }
    Some(value)
}
