//! Keeps gate's own folders in order.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::activity::Busy;
use super::mark::Mark;
use super::{approvals, journal, permits, session};
use crate::sys::{clock, files, places};

const DAY: Duration = Duration::from_secs(86_400);

/// Takes over the folder that my-gate had under its first name, unless there is one under the present name.
pub fn adopt_former_config() {
    let folder = places::config_dir();
    if folder.symlink_metadata().is_err() {
        let _ = fs::rename(folder.with_file_name("superheavy-gate"), folder);
    }
}

/// Deletes state that nothing will ask for again. It does its work at most once a day.
pub fn tidy() {
    if !Mark(places::state_dir().join("tidied")).is_first_within(DAY) {
        return;
    }
    journal::prune();
    for folder in [session::folder(), approvals::folder(), permits::folder()] {
        delete_older(&folder, 30 * DAY);
    }
    // A total outlives the cursors that say what is already in it.
    delete_older(&cursors_folder(), 90 * DAY);
    delete_older(&tallies_folder(), 120 * DAY);
    for busy in [Busy::HeavyAgent, Busy::Workflow, Busy::Loop] {
        delete_older(&busy.folder(), DAY);
    }
}

/// How far the meter has read each file of usage records.
pub fn cursors_folder() -> PathBuf {
    places::state_dir().join("meter/cursors")
}

/// The meter's totals for sessions and days.
pub fn tallies_folder() -> PathBuf {
    places::state_dir().join("meter/totals")
}

fn delete_older(folder: &Path, age: Duration) {
    let now = clock::now();
    for path in files::entries(folder) {
        let Some(modified) = files::modified(&path) else {
            continue;
        };
        if now.since(modified) <= age {
            continue;
        }
        if path.is_dir() {
            let _ = fs::remove_dir_all(&path);
        } else {
            let _ = fs::remove_file(&path);
        }
    }
}
