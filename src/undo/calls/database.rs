//! A database and its journal files, which only make sense together.

use std::io::Read;
use std::path::{Path, PathBuf};

use crate::sys::{files, paths};

/// SQLite's and DuckDB's.
const JOURNAL_SUFFIXES: [&str; 4] = ["-wal", "-shm", "-journal", ".wal"];
const EXTENSIONS: [&str; 6] = ["db", "db3", "sqlite", "sqlite3", "duckdb", "mdb"];
const SQLITE_HEADER: &[u8; 16] = b"SQLite format 3\0";

/// The database's own file and then its journals, if `path` is one of them. They need not exist.
pub fn files_of(path: &Path) -> Option<Vec<PathBuf>> {
    let name = path.as_os_str().as_encoded_bytes();
    let mut stems = JOURNAL_SUFFIXES
        .iter()
        .flat_map(|it| name.strip_suffix(it.as_bytes()));
    let main = match stems.next() {
        Some(stem) => stem,
        None if is_database(path) => name,
        None => return None,
    };
    let mut group = vec![paths::from_bytes(main)];
    for suffix in JOURNAL_SUFFIXES {
        group.push(paths::from_bytes(&[main, suffix.as_bytes()].concat()));
    }
    Some(group)
}

fn is_database(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    if EXTENSIONS
        .iter()
        .any(|it| extension.eq_ignore_ascii_case(it))
    {
        return true;
    }
    let Ok((mut file, _)) = files::open(path) else {
        return false;
    };
    let mut header = [0; 16];
    file.read_exact(&mut header).is_ok() && header == *SQLITE_HEADER
}

/// Whether another process has one of these files open.
#[cfg(target_os = "linux")]
pub fn is_open(group: &[PathBuf]) -> bool {
    for process in files::entries(Path::new("/proc")) {
        for descriptor in files::entries(&process.join("fd")) {
            if descriptor
                .read_link()
                .is_ok_and(|file| group.contains(&file))
            {
                return true;
            }
        }
    }
    false
}

/// On Windows there is no `lsof`, and the system itself refuses to replace an open database.
#[cfg(not(target_os = "linux"))]
pub fn is_open(group: &[PathBuf]) -> bool {
    let mut lsof = std::process::Command::new("lsof");
    let output = lsof.args(["-t", "--"]).args(group).output();
    output.is_ok_and(|output| !output.stdout.is_empty())
}
