//! The tools and dependencies that the feed's result rests on. Nothing watches them, since git ignores them.
//!
//! Without this, "module not found" would stand as the current result after `npm install`. The daemon lists the files,
//! because a reader may have another `PATH`.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::control::Control;
use crate::checks::environment;
use crate::checks::report::{CheckResult, Status};
use crate::config::checks::Check;
use crate::git::Repo;
use crate::store::document::{self, Document};
use crate::sys::{env, paths};

#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Installs {
    files: Vec<PathBuf>,
    /// A digest of when each was written.
    times: String,
}

impl Document for Installs {
    const VERSION: u32 = 1;
}

/// Call it after the checks ran: one may install its dependencies first.
pub fn record(repo: &Repo, checks: &[Check], results: &[CheckResult]) {
    let mut inputs = Vec::new();
    for check in checks {
        inputs.extend(environment::input_files(repo, check));
    }
    // A missing program may turn up in any folder on `PATH`.
    if results
        .iter()
        .any(|result| result.status == Status::Missing)
    {
        let search_path = env::raw("PATH").unwrap_or_default();
        inputs.extend(std::env::split_paths(&search_path).filter(|folder| folder.is_absolute()));
    }
    inputs.sort();
    inputs.dedup();
    // JSON cannot hold a path that is not UTF-8.
    let files: Vec<PathBuf> = inputs.iter().map(|input| paths::lossy(input)).collect();
    let installs = Installs {
        times: environment::times_digest(&files),
        files,
    };
    if installs != document::load_or_default(&file(repo)) {
        let _ = document::save(&file(repo), &installs);
    }
}

/// Whether something was installed, upgraded or removed since the last [`record`].
pub fn have_changed(repo: &Repo) -> bool {
    match document::load::<Installs>(&file(repo)) {
        Ok(Some(installs)) => installs.times != environment::times_digest(&installs.files),
        _ => false,
    }
}

fn file(repo: &Repo) -> PathBuf {
    Control::of(repo).folder.join("installs.json")
}
