//! Runs checks in a temporary copy of a tree. The person's own files are only read, so a kill at
//! any moment leaves them as they were.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};

use super::editable;
use super::ignored::Ignored;
use crate::checks::{self, Options, Report, dependencies};
use crate::config::checks::{Check, Run};
use crate::domain::text::digest;
use crate::git::{Repo, objects, refs, trees};
use crate::sys::lock::Lock;
use crate::sys::{child_env, files, links, paths};

/// An ignored file that would take the copies past this is linked instead.
const MAX_COPIED_BYTES: u64 = 256 << 20;

/// Cargo goes by file times, so a copy must not share the working tree's own build.
const BUILD_CACHE: &str = "gate-copy";

/// Runs `options.checks` on `tree`, with the project's installed dependencies, and without what has
/// been written into ignored files after `since`.
pub fn run_on_tree(
    repo: &Repo,
    tree: &str,
    since: SystemTime,
    options: &Options<'_>,
) -> Result<Report> {
    // A push may come while a loop has a copy, which must not be taken for a killed run's.
    let lock = Lock::try_at(&repo.state_dir().join("copy.lock")).unwrap_or(None);
    let prefix = folder_prefix(repo);
    if lock.is_some() {
        remove_old_folders(&prefix);
    }
    let holder = new_folder(&prefix)?;
    let name = repo.root.file_name().unwrap_or("project".as_ref());
    let copy = paths::real(holder.path()).join(name);
    let ignored = Ignored::read(repo, since)?;
    fill(repo, tree, &ignored, &copy).context("cannot copy the project for the checks")?;

    let mut checks = options.checks.to_vec();
    for check in &mut checks {
        relocate(check, &repo.root, &copy);
    }
    let options = Options {
        checks: &checks,
        dir: Some(&copy),
        env: &environment(repo, tree, &ignored, &copy)?,
        ..*options
    };
    checks::run(repo, &options)
}

fn folder_prefix(repo: &Repo) -> String {
    let worktree = digest([repo.git_dir.as_os_str().as_encoded_bytes()]);
    format!("gate-copy-{worktree:.12}-")
}

fn remove_old_folders(prefix: &str) {
    for old in files::entries(&std::env::temp_dir()) {
        let name = old.file_name().unwrap_or_default();
        if name.as_encoded_bytes().starts_with(prefix.as_bytes()) {
            let _ = fs::remove_dir_all(old);
        }
    }
}

/// It is outside the project, because tools look for settings in the folders above them.
fn new_folder(prefix: &str) -> Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder
        .prefix(prefix)
        .tempdir()
        .context("cannot make a temp folder")
}

fn fill(repo: &Repo, tree: &str, ignored: &Ignored, copy: &Path) -> Result<()> {
    fs::create_dir(copy)?;
    trees::check_out(repo, tree, refs::head(repo)?.as_deref(), copy)?;
    link_siblings(&repo.root, copy);
    dependencies::copy(&ignored.dependencies, &repo.root, copy)?;
    let committed = objects::files_in(repo, tree)?;
    for path in &ignored.changed {
        if !committed.contains_key(path) {
            let _ = fs::remove_file(copy.join(path));
        }
    }

    let mut copied_bytes = 0;
    for path in ignored.unchanged.iter().chain(&ignored.repositories) {
        let source = repo.root.join(path);
        let Some(destination) = vacant_place(copy, path)? else {
            continue;
        };
        let metadata = source.symlink_metadata()?;
        let has_room = copied_bytes + metadata.len() <= MAX_COPIED_BYTES;
        // A container may have left a file that only root can read.
        if metadata.is_file() && has_room && files::open(&source).is_ok() {
            copied_bytes += fs::copy(source, destination)?;
        } else {
            links::create(&source, &destination, source.is_dir())?;
        }
    }
    for path in &ignored.build_caches {
        let cache = repo.root.join(path).join(BUILD_CACHE);
        if let Some(destination) = vacant_place(copy, path)? {
            fs::create_dir_all(&cache)?;
            links::create(&cache, &destination, true)?;
        }
    }
    Ok(())
}

/// Where this path goes in the copy, unless the tree has something there.
fn vacant_place(copy: &Path, path: &Path) -> Result<Option<PathBuf>> {
    let destination = copy.join(path);
    if destination.symlink_metadata().is_ok() {
        return Ok(None);
    }
    fs::create_dir_all(destination.with_file_name(""))?;
    Ok(Some(destination))
}

/// A project may depend on `../library`.
fn link_siblings(root: &Path, copy: &Path) {
    let Some(parent) = root.parent() else {
        return;
    };
    for sibling in files::entries(parent) {
        let name = sibling.file_name().unwrap_or_default();
        if !name.as_encoded_bytes().starts_with(b".") {
            // This fails for the project's own name, which the copy has.
            let _ = links::create(&sibling, &copy.with_file_name(name), sibling.is_dir());
        }
    }
}

/// A command that names the project by its full path must get the copy too.
fn relocate(check: &mut Check, root: &Path, copy: &Path) {
    let words = match &mut check.run {
        Run::Shell(line) => std::slice::from_mut(line),
        Run::Argv(words) => words.as_mut_slice(),
    };
    for word in words {
        *word = dependencies::replace_path(word, &root.to_string_lossy(), &copy.to_string_lossy());
    }
}

/// A later entry wins over an earlier one of the same name.
fn environment(
    repo: &Repo,
    tree: &str,
    ignored: &Ignored,
    copy: &Path,
) -> Result<Vec<(OsString, OsString)>> {
    let mut variables = Vec::new();
    let mut python_path = None;
    for (name, value) in dependencies::redirected_variables(&ignored.dependencies, &repo.root, copy)
    {
        if name == "PYTHONPATH" {
            python_path = Some(value.clone());
        }
        variables.push((name.into(), value));
    }
    if let Some(shared) = child_env::get("CARGO_TARGET_DIR") {
        let own = repo.root.join(shared).join(BUILD_CACHE);
        variables.push(("CARGO_TARGET_DIR".into(), own.into()));
    } else if ignored.build_caches.is_empty() {
        // Cargo's own configuration may name a shared folder.
        variables.push(("CARGO_TARGET_DIR".into(), copy.join("target").into()));
    }

    let files = objects::files_in(repo, tree)?;
    let is_installable =
        |path: &PathBuf| path.ends_with("pyproject.toml") || path.ends_with("setup.py");
    if files.keys().any(is_installable) {
        let redirected = editable::python_path(&repo.root, copy, python_path);
        variables.extend(redirected.map(|value| ("PYTHONPATH".into(), value)));
    }
    Ok(variables)
}
