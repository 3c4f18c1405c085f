//! What every detector is given, a folder, and what it gives back, a stack.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use crate::config::checks::{Check, Run, Stage};
use crate::sys::files;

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
    /// Whether its checks reach packages of its kind in the folders below.
    pub(super) covers_nested: bool,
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
            covers_nested: false,
        }
    }

    /// Adds a check that runs in the package's folder. Below the top, it runs only for a change in that folder.
    pub(super) fn add(&mut self, name: &str, stage: Stage, line: impl Into<String>) -> &mut Check {
        let mut check = Check::new(name, stage, Run::Shell(line.into()));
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
}
