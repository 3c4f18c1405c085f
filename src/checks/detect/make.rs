//! Makefiles with the customary targets.

use super::{Folder, Stack, Stage};

pub fn stack(folder: &Folder<'_>) -> Option<Stack> {
    let makefile = ["GNUmakefile", "makefile", "Makefile"]
        .iter()
        .find_map(|name| folder.read(name))?;
    let rules = makefile
        .lines()
        .filter(|line| !line.starts_with(['\t', '#']))
        .filter_map(|line| line.split_once(':'));
    let rules = rules.filter(|(names, rest)| !names.contains('=') && !rest.starts_with('='));
    let targets: Vec<&str> = rules
        .flat_map(|(names, _)| names.split_whitespace())
        .collect();
    let first_of = |stage, names: &[&str]| {
        let name = names.iter().find(|name| targets.contains(name))?;
        Some(folder.check(name, stage, format!("make {name}")))
    };
    let checks = [
        first_of(Stage::Preflight, &["lint"]),
        first_of(Stage::Full, &["test", "check", "all", "build"]),
    ];
    Some(folder.stack("Make", checks.into_iter().flatten().collect(), &[]))
}
