//! Makefiles with the customary targets.

use super::folder::{Folder, Stack};
use crate::config::checks::Stage;

/// In the order in which make looks for them.
const MAKEFILES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];

/// Each stage gets the first of its targets that exists.
const TARGETS: [(Stage, &[&str]); 2] = [
    (Stage::Preflight, &["lint"]),
    (Stage::Full, &["test", "check", "all", "build"]),
];

pub fn stack(folder: &Folder<'_>) -> Option<Stack> {
    let makefile = MAKEFILES.iter().find_map(|name| folder.read(name))?;
    let defined = defined_targets(&makefile);
    let mut stack = Stack::new("Make", folder, &[]);
    for (stage, targets) in TARGETS {
        if let Some(target) = targets.iter().find(|target| defined.contains(target)) {
            stack.add(target, stage, format!("make {target}"));
        }
    }
    Some(stack)
}

fn defined_targets(makefile: &str) -> Vec<&str> {
    let mut targets = Vec::new();
    for line in makefile.lines() {
        if line.starts_with(['\t', '#']) {
            continue;
        }
        let Some((names, rest)) = line.split_once(':') else {
            continue;
        };
        let is_assignment = names.contains('=') || rest.starts_with('=');
        if !is_assignment {
            targets.extend(names.split_whitespace());
        }
    }
    targets
}
