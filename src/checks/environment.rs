//! What a check's result depends on outside the content: its programs, the installed dependencies and tool options.
//!
//! The whole environment would not do, because it differs between a terminal and a git hook.

use std::path::{Path, PathBuf};

use super::dependencies::VIRTUAL_ENV_NAMES;
use super::file_times;
use crate::config::checks::{Check, Run};
use crate::domain::text;
use crate::git::Repo;
use crate::sys::{env, files, program};

/// Variables that change what the common tools run, or what they accept.
const VARIABLES: &[&str] = &[
    "GOFLAGS",
    "MAKEFLAGS",
    "NODE_ENV",
    "NODE_OPTIONS",
    "PYTEST_ADDOPTS",
    "PYTHONOPTIMIZE",
    "PYTHONPATH",
    "RUSTFLAGS",
    "RUSTUP_TOOLCHAIN",
];

/// Ignored files that a package manager rewrites at each install, and those that tools load their settings from.
const LOCAL_FILES: &[&str] = &[
    "node_modules/.package-lock.json",
    "node_modules/.modules.yaml",
    "node_modules/.yarn-integrity",
    "node_modules/.yarn-state.yml",
    ".env",
    ".env.local",
    ".env.test",
];

/// It starts no process.
pub fn digest(repo: &Repo, check: &Check) -> String {
    let mut facts = Vec::new();
    for name in VARIABLES {
        if let Some(value) = env::text(name) {
            facts.push(format!("{name}={value}"));
        }
    }
    facts.push(times_digest(&input_files(repo, check)));
    text::digest(facts)
}

/// The files whose times change when the check's programs or dependencies do. Some may not exist.
pub fn input_files(repo: &Repo, check: &Check) -> Vec<PathBuf> {
    let mut inputs = programs(&check.run);
    for dir in check.dir.ancestors() {
        inputs.extend(local_inputs(&repo.root.join(dir)));
    }
    if let Some(active) = env::path("VIRTUAL_ENV") {
        inputs.extend(site_packages(&active));
    }
    // An active environment is often the project's own, which is listed already.
    inputs.sort();
    inputs.dedup();
    inputs
}

/// Changes when one of the files is written, created or removed.
pub fn times_digest(files: &[PathBuf]) -> String {
    let mut facts = Vec::new();
    for file in files {
        if let Some(time) = file_times::of(file) {
            facts.push(format!("{} {time:?}", file.display()));
        }
    }
    text::digest(facts)
}

/// The file that each word of the command would run. An argument that happens to name a program does no harm.
fn programs(run: &Run) -> Vec<PathBuf> {
    let words: Vec<&str> = match run {
        Run::Shell(line) => line.split(ends_word).collect(),
        Run::Argv(words) => words.iter().map(String::as_str).collect(),
    };
    let mut programs = Vec::new();
    for word in words {
        // git puts a copy of itself first on its hooks' PATH.
        if word.is_empty() || word.contains('/') || word == "git" {
            continue;
        }
        if let Some(found) = program::on_path(word).first()
            && let Ok(real) = found.canonicalize()
        {
            programs.push(real);
        }
    }
    programs
}

fn ends_word(c: char) -> bool {
    c.is_whitespace() || ";&|()'\"".contains(c)
}

fn local_inputs(dir: &Path) -> Vec<PathBuf> {
    let mut inputs: Vec<PathBuf> = LOCAL_FILES.iter().map(|name| dir.join(name)).collect();
    for name in VIRTUAL_ENV_NAMES {
        inputs.push(dir.join(name).join("pyvenv.cfg"));
        inputs.extend(site_packages(&dir.join(name)));
    }
    inputs
}

/// Installing, upgrading or removing a package changes this folder's time.
fn site_packages(virtual_env: &Path) -> Vec<PathBuf> {
    files::entries(&virtual_env.join("lib"))
        .map(|python| python.join("site-packages"))
        .collect()
}
