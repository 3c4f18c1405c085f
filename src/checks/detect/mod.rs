//! Works out a project's checks from its files, running nothing of the project's.

mod cargo;
mod go;
mod make;
mod node;
mod python;

use std::path::{Path, PathBuf};

use super::{Check, Run, Stage};
use crate::sys::files;

/// How far below the top a monorepo's packages are looked for.
const DEPTH: usize = 3;

/// Folders whose manifests are somebody else's, or only samples.
const NOT_PACKAGES: &[&str] = &[
    "node_modules",
    "target",
    "vendor",
    "third_party",
    "venv",
    "dist",
    "build",
    "test",
    "tests",
    "testdata",
    "fixtures",
    "examples",
    "fuzz",
    "templates",
];

/// One package, and what suits it.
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
    covers_nested: bool,
}

/// A folder that may be a package.
struct Folder<'a> {
    root: &'a Path,
    path: PathBuf,
}

/// The checks of every stack under `root`, preflight first.
pub fn detect(root: &Path) -> Vec<Check> {
    let mut checks: Vec<Check> = stacks(root)
        .into_iter()
        .flat_map(|stack| stack.checks)
        .collect();
    checks.sort_by_key(|check| check.stage);
    checks
}

pub fn stacks(root: &Path) -> Vec<Stack> {
    let folders = folders(root);
    let mut stacks: Vec<Stack> = Vec::new();
    for detector in [cargo::stack, go::stack, node::stack, python::stack] {
        let first = stacks.len();
        for folder in &folders {
            if !stacks[first..]
                .iter()
                .any(|outer| outer.covers_nested && folder.dir().starts_with(&outer.dir))
            {
                stacks.extend(detector(folder));
            }
        }
    }
    // A Makefile beside a manifest mostly wraps the same commands, so it only fills a stage that has none.
    if let Some(mut make) = make::stack(&Folder {
        root,
        path: root.to_owned(),
    }) {
        make.checks.retain(|own| {
            stacks
                .iter()
                .flat_map(|stack| &stack.checks)
                .all(|check| check.stage != own.stage)
        });
        stacks.extend((!make.checks.is_empty()).then_some(make));
    }
    if stacks.is_empty() {
        stacks.extend(python::without_manifest(&Folder {
            root,
            path: root.to_owned(),
        }));
    }
    name_apart(&mut stacks);
    stacks
}

/// Outer folders come before inner ones.
fn folders(root: &Path) -> Vec<Folder<'_>> {
    let is_candidate = |entry: &ignore::DirEntry| {
        entry.file_type().is_some_and(|kind| kind.is_dir())
            && !NOT_PACKAGES.iter().any(|name| entry.file_name() == *name)
            && !entry.path().join(".git").exists()
    };
    let mut walk = ignore::WalkBuilder::new(root);
    walk.max_depth(Some(DEPTH))
        .parents(false)
        .filter_entry(is_candidate)
        .sort_by_file_name(Ord::cmp);
    walk.build()
        .flatten()
        .map(|entry| Folder {
            root,
            path: entry.into_path(),
        })
        .collect()
}

/// Two stacks in one folder may both have a `test`.
fn name_apart(stacks: &mut [Stack]) {
    let mut taken = Vec::new();
    for stack in stacks {
        for check in &mut stack.checks {
            if taken.contains(&check.name) {
                check.name = format!(
                    "{}-{}",
                    stack
                        .name
                        .split(' ')
                        .next()
                        .unwrap_or_default()
                        .to_lowercase(),
                    check.name
                );
            }
            taken.push(check.name.clone());
        }
    }
}

impl Folder<'_> {
    fn dir(&self) -> &Path {
        self.path.strip_prefix(self.root).unwrap_or(&self.path)
    }

    fn has(&self, name: &str) -> bool {
        self.path.join(name).exists()
    }

    /// Here or in a folder above, as a workspace's lock file is.
    fn inherits(&self, name: &str) -> bool {
        self.dir()
            .ancestors()
            .any(|dir| self.root.join(dir).join(name).exists())
    }

    fn read(&self, name: &str) -> Option<String> {
        files::read_small(&self.path.join(name))
    }

    /// A check that runs here, and below the top only for a change here.
    fn check(&self, name: &str, stage: Stage, line: impl Into<String>) -> Check {
        let check = Check::new(name, stage, Run::Shell(line.into()));
        let dir = self
            .dir()
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/");
        if dir.is_empty() {
            return check;
        }
        let (name, paths) = (
            format!("{}-{name}", dir.replace('/', "-")),
            vec![format!("/{}/", dir.replace('[', "\\["))],
        );
        Check {
            name,
            paths,
            dir: dir.into(),
            ..check
        }
    }

    fn stack(
        &self,
        name: impl Into<String>,
        checks: Vec<Check>,
        suppressions: &'static [&'static str],
    ) -> Stack {
        Stack {
            name: name.into(),
            dir: self.dir().to_owned(),
            covers_nested: !checks.is_empty(),
            checks,
            suppressions,
        }
    }
}
