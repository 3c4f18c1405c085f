//! Keeps a check from running Python code that is no longer there.
//!
//! Python and pytest trust cached bytecode while its source has the same size and the same time, in whole seconds. So they
//! miss a quick edit, or a quick rollback.

use std::collections::BTreeSet;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::content::Content;
use super::file_times;
use crate::sys::{files, paths};

/// Deletes the bytecode that Python would wrongly trust. The rest stays, so that checks are no slower.
pub fn remove_stale(root: &Path, content: &Content) {
    for folder in python_folders(content) {
        let folder = root.join(folder);
        for cached in files::entries(&folder.join("__pycache__")) {
            if is_wrongly_trusted(&cached, &folder) == Some(true) {
                let _ = fs::remove_file(cached);
            }
        }
    }
}

fn python_folders(content: &Content) -> BTreeSet<PathBuf> {
    let mut folders = BTreeSet::new();
    for (name, _id) in content.ids() {
        if name.ends_with(b".py") {
            let mut path = paths::from_bytes(name);
            path.pop();
            folders.insert(path);
        }
    }
    folders
}

/// `None` if it is not the bytecode of a file in `folder`.
fn is_wrongly_trusted(cached: &Path, folder: &Path) -> Option<bool> {
    // Such as `cart.cpython-312.pyc`.
    let name = cached.file_name()?.to_str()?.strip_suffix(".pyc")?;
    let (module, _interpreter) = name.split_once('.')?;
    let source = folder.join(format!("{module}.py")).metadata().ok()?;
    if file_times::written_at(&source)? < file_times::of(cached)? {
        return Some(false);
    }

    // The header ends with the low 32 bits of the source's time and of its size.
    let mut header = [0; 16];
    files::open(cached).ok()?.0.read_exact(&mut header).ok()?;
    let modified = source.modified().ok()?;
    let seconds = modified.duration_since(SystemTime::UNIX_EPOCH).ok()?;
    let has_same_time = header[8..12] == (seconds.as_secs() as u32).to_le_bytes();
    let has_same_size = header[12..] == (source.len() as u32).to_le_bytes();
    Some(has_same_time && has_same_size)
}
