//! Works out a project's checks from its files, running nothing of the project's.

mod cargo;
mod dependencies;
mod folder;
mod go;
mod make;
mod node;
mod python;

use std::path::Path;

pub use self::folder::Stack;

use self::folder::Folder;
use crate::config::checks::{Check, Stage};
use crate::domain::role;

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

type Detector = fn(&Folder<'_>) -> Option<Stack>;

const DETECTORS: [Detector; 4] = [cargo::stack, go::stack, node::stack, python::stack];

/// The checks of every stack under `root`, preflight first.
pub fn detect(root: &Path) -> Vec<Check> {
    let mut checks = Vec::new();
    for stack in stacks(root) {
        checks.extend(stack.checks);
    }
    checks.sort_by_key(|check| check.stage);
    checks
}

pub fn stacks(root: &Path) -> Vec<Stack> {
    let folders = candidate_folders(root);
    let mut stacks = Vec::new();
    for detector in DETECTORS {
        stacks.extend(stacks_of_kind(detector, &folders));
    }

    let top = Folder::new(root, root.to_owned());
    // A Makefile beside a manifest mostly wraps the same commands, so it only fills a stage that has no check.
    if let Some(mut make) = make::stack(&top) {
        make.checks.retain(|check| !has_stage(&stacks, check.stage));
        if !make.checks.is_empty() {
            stacks.push(make);
        }
    }
    if stacks.is_empty() {
        stacks.extend(python::without_manifest(&top));
    }
    dependencies::add_to_paths(root, &mut stacks);
    make_names_unique(&mut stacks);
    stacks
}

/// Leaves out the packages that an outer one covers.
fn stacks_of_kind(detector: Detector, folders: &[Folder<'_>]) -> Vec<Stack> {
    let mut stacks: Vec<Stack> = Vec::new();
    for folder in folders {
        if !stacks.iter().any(|outer| outer.covers(folder)) {
            stacks.extend(detector(folder));
        }
    }
    stacks
}

fn has_stage(stacks: &[Stack], stage: Stage) -> bool {
    let mut checks = stacks.iter().flat_map(|stack| &stack.checks);
    checks.any(|check| check.stage == stage)
}

/// Outer folders come before inner ones.
fn candidate_folders(root: &Path) -> Vec<Folder<'_>> {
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

/// Two stacks in one folder may both have a `test`. The later one gets its stack's name in front.
fn make_names_unique(stacks: &mut [Stack]) {
    let mut taken = Vec::new();
    for stack in stacks {
        let prefix = stack.name.split(' ').next().unwrap_or_default();
        for check in &mut stack.checks {
            if taken.contains(&check.name) {
                check.name = format!("{}-{}", prefix.to_lowercase(), check.name);
            }
            taken.push(check.name.clone());
        }
    }
}
