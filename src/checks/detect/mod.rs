//! Works out a project's checks from its files, running nothing of the project's.

mod cargo;
mod folder;
mod go;
mod monorepo;
mod node;
mod python;
mod python_env;
mod recipe;
mod runners;
mod tasks;

use std::path::Path;

pub use self::folder::Stack;

use self::folder::{Folder, candidate_folders};
use self::tasks::Tasks;
use crate::config::checks::Check;

type Detector = fn(&Folder<'_>) -> Option<Stack>;

const DETECTORS: [Detector; 4] = [cargo::stack, go::stack, node::stack, python::stack];

/// The checks of every stack under `root`, preflight first.
pub fn detect(root: &Path) -> Vec<Check> {
    let mut checks = Vec::new();
    for stack in stacks(root, &[]) {
        checks.extend(stack.checks);
    }
    checks.sort_by_key(|check| check.stage);
    checks
}

/// A task among `unrunnable` is passed over, so that gate's guess takes its place.
pub fn stacks(root: &Path, unrunnable: &[Check]) -> Vec<Stack> {
    let folders = candidate_folders(root);
    let mut stacks = Vec::new();
    for detector in DETECTORS {
        stacks.extend(stacks_of_kind(detector, &folders));
    }

    let top = Folder::new(root, root.to_owned());
    if stacks.is_empty() {
        stacks.extend(python::without_manifest(&top));
    }
    for folder in &folders {
        let mut here: Vec<&mut Stack> = stacks.iter_mut().collect();
        here.retain(|stack| stack.dir == folder.dir());
        if !here.is_empty() {
            Tasks::of(folder, unrunnable).replace_guesses(&mut here);
        }
    }
    stacks.extend(Tasks::of(&top, unrunnable).for_empty_stages(&stacks));
    monorepo::add_to_paths(root, &mut stacks);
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

/// Two stacks in one folder may both have a `test`. The later one gets its stack's name in front.
fn make_names_unique(stacks: &mut [Stack]) {
    let mut taken = Vec::new();
    for stack in stacks {
        let prefix = stack.name.split(' ').next().unwrap_or_default();
        for check in &mut stack.checks {
            while taken.contains(&check.name) {
                check.name = format!("{}-{}", prefix.to_lowercase(), check.name);
            }
            taken.push(check.name.clone());
        }
    }
}
