//! Recognises the places where saved files are kept.

use std::path::Path;

use super::calls::stores_folder;
use crate::sys::paths;

/// Whether reading this real path, or everything below it, would read saved files.
pub fn holds_saved_files(path: &Path) -> bool {
    let stores = stores_folder();
    let state = stores.parent().unwrap_or(&stores);
    // Most paths are told by their names alone.
    let may_be_in_stores = path.iter().any(|part| Some(part) == stores.file_name());
    if may_be_in_stores && path.starts_with(paths::real(&stores)) {
        return true;
    }
    if path.file_name() == state.file_name() && path == paths::real(state) {
        return true;
    }
    path.ends_with(".git/gate")
        || path
            .ancestors()
            .any(|it| it.ends_with(".git/gate/snapshots"))
}
