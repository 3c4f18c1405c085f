//! When files were last written, by the file system's own clock.

use std::fs::{self, Metadata};
use std::path::Path;
use std::thread;
use std::time::SystemTime;

use crate::sys::paths;

/// A thread costs more than looking up fewer files than this.
const MIN_FILES_PER_THREAD: usize = 1000;

/// On Unix this is the inode's change time, which a program cannot set back.
pub fn written_at(metadata: &Metadata) -> Option<SystemTime> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let seconds = metadata.ctime().try_into().ok()?;
        let nanoseconds = metadata.ctime_nsec().try_into().ok()?;
        SystemTime::UNIX_EPOCH.checked_add(std::time::Duration::new(seconds, nanoseconds))
    }
    #[cfg(not(unix))]
    metadata.modified().ok()
}

/// `None` if there is no such file. A link gives its own time.
pub fn of(path: &Path) -> Option<SystemTime> {
    written_at(&fs::symlink_metadata(path).ok()?)
}

/// The times of these files under `root`, in order, looked up on all cores.
pub fn of_all(root: &Path, names: &[&[u8]]) -> Vec<Option<SystemTime>> {
    let cores = match thread::available_parallelism() {
        Ok(cores) => cores.get(),
        Err(_) => 1,
    };
    let share = names.len().div_ceil(cores).max(MIN_FILES_PER_THREAD);
    let mut times = vec![None; names.len()];
    thread::scope(|scope| {
        for (names, times) in names.chunks(share).zip(times.chunks_mut(share)) {
            scope.spawn(move || {
                for (name, time) in names.iter().zip(times) {
                    *time = of(&root.join(paths::from_bytes(name)));
                }
            });
        }
    });
    times
}

/// The time that a file written in `dir` gets now, or `None` if nothing can be written there.
/// File times come from a coarser clock than the system's, so only this can be compared with them.
pub fn now_in(dir: &Path) -> Option<SystemTime> {
    fs::create_dir_all(dir).ok()?;
    let file = tempfile::tempfile_in(dir).ok()?;
    written_at(&file.metadata().ok()?)
}
