//! What a monorepo's package rests on outside its own folder, so that a change there runs its checks too.
//!
//! It reads manifests as words. A word that is mistaken for a dependency only makes a check run more often.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::folder::{Stack, path_pattern};
use crate::domain::role;
use crate::sys::{files, paths};

/// The files in which a package or a workspace names other packages.
const MANIFESTS: &[&str] = &[
    "Cargo.toml",
    "go.mod",
    "go.work",
    "package.json",
    "pnpm-workspace.yaml",
    "tsconfig.json",
    "pyproject.toml",
    "requirements.txt",
    "requirements-dev.txt",
];

struct Package {
    name: String,
    /// From the repository's top, as every path here is.
    dir: PathBuf,
}

/// Extends the `paths` of each check that has them.
pub fn add_to_paths(root: &Path, stacks: &mut [Stack]) {
    let mut packages = Vec::new();
    for stack in &*stacks {
        for name in package_names(&root.join(&stack.dir)) {
            let dir = stack.dir.clone();
            packages.push(Package { name, dir });
        }
    }
    for stack in stacks {
        if stack.dir.as_os_str().is_empty() {
            continue;
        }
        let mut inputs = all_dependencies(root, &stack.dir, &packages);
        inputs.extend(workspace_files(root, &stack.dir));
        for input in inputs {
            let pattern = path_pattern(&input, root.join(&input).is_dir());
            for check in &mut stack.checks {
                check.paths.push(pattern.clone());
            }
        }
    }
}

fn all_dependencies(root: &Path, dir: &Path, packages: &[Package]) -> BTreeSet<PathBuf> {
    let mut found = BTreeSet::new();
    let mut pending = vec![dir.to_owned()];
    while let Some(next) = pending.pop() {
        for dependency in direct_dependencies(root, &next, packages) {
            let overlaps = dependency.starts_with(dir) || dir.starts_with(&dependency);
            if !overlaps && !found.contains(&dependency) {
                found.insert(dependency.clone());
                pending.push(dependency);
            }
        }
    }
    found
}

/// What the manifests in `dir` name, by a relative path or by a package's name.
fn direct_dependencies(root: &Path, dir: &Path, packages: &[Package]) -> Vec<PathBuf> {
    let folder = root.join(dir);
    let mut dependencies = Vec::new();
    for manifest in MANIFESTS {
        let text = files::read_small(&folder.join(manifest)).unwrap_or_default();
        for word in text.split(ends_word) {
            if word.starts_with("../") {
                let target = paths::lexical(&folder.join(word));
                if let Ok(inside) = target.strip_prefix(root)
                    && target.exists()
                {
                    dependencies.push(inside.to_owned());
                }
            }
            for package in packages {
                if package.name == word {
                    dependencies.push(package.dir.clone());
                }
            }
        }
    }
    dependencies
}

fn ends_word(c: char) -> bool {
    !c.is_alphanumeric() && !"./-_@".contains(c)
}

/// The manifests and lock files in the folders above `dir`.
fn workspace_files(root: &Path, dir: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for folder in dir.ancestors().skip(1) {
        for file in files::entries(&root.join(folder)) {
            let name = file.file_name().unwrap_or_default();
            if role::is_lock_file(&file) || MANIFESTS.iter().any(|manifest| name == *manifest) {
                found.push(folder.join(name));
            }
        }
    }
    found
}

/// The names by which a workspace's packages refer to the one in `folder`. Cargo's always use a path.
fn package_names(folder: &Path) -> Vec<String> {
    let mut names = Vec::new();
    names.extend(node_name(folder));
    names.extend(go_name(folder));
    names.extend(python_name(folder));
    names.retain(|name| !name.is_empty());
    names
}

fn node_name(folder: &Path) -> Option<String> {
    let text = files::read_small(&folder.join("package.json"))?;
    let json: serde_json::Value = serde_json::from_str(&text).ok()?;
    Some(json["name"].as_str()?.to_owned())
}

fn go_name(folder: &Path) -> Option<String> {
    let text = files::read_small(&folder.join("go.mod"))?;
    let declaration = text.lines().find_map(|line| line.strip_prefix("module "))?;
    Some(declaration.split_whitespace().next()?.to_owned())
}

fn python_name(folder: &Path) -> Option<String> {
    let text = files::read_small(&folder.join("pyproject.toml"))?;
    let pyproject: toml::Table = text.parse().ok()?;
    Some(pyproject.get("project")?.get("name")?.as_str()?.to_owned())
}
