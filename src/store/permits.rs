//! The paths that a person's grant or approval let an agent change, so that the change may also be committed.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::mark::Mark;
use crate::sys::{paths, places};

const GOOD_FOR: Duration = Duration::from_secs(7 * 86_400);

pub fn record(path: &Path) {
    mark(&paths::real_entry(path)).set();
}

/// Whether this absolute path, or a folder above it, was permitted lately.
pub fn covers(path: &Path) -> bool {
    paths::real_entry(path)
        .ancestors()
        .any(|path| mark(path).is_within(GOOD_FOR))
}

fn mark(path: &Path) -> Mark {
    Mark::named(&folder(), path.as_os_str().as_encoded_bytes())
}

pub(super) fn folder() -> PathBuf {
    places::state_dir().join("permits")
}
