//! Stamps: numbers that are different once a file has changed. A stamp is never 0.

use std::ffi::OsStr;
use std::fs::Metadata;
use std::path::Path;

#[cfg(unix)]
pub fn of(metadata: &Metadata) -> u64 {
    use std::os::unix::fs::MetadataExt;
    mixed(&[
        metadata.len(),
        metadata.ino(),
        metadata.mode().into(),
        metadata.ctime() as u64,
        metadata.ctime_nsec() as u64,
        metadata.mtime() as u64,
        metadata.mtime_nsec() as u64,
    ])
}

#[cfg(windows)]
pub fn of(metadata: &Metadata) -> u64 {
    use std::os::windows::fs::MetadataExt;
    mixed(&[metadata.len(), metadata.last_write_time()])
}

fn mixed(parts: &[u64]) -> u64 {
    let mut stamp = 0_u64;
    for part in parts {
        stamp = (stamp.rotate_left(29) ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }
    stamp.max(1)
}

/// Whether the folder's own stamp is sure to change when a name in it comes or goes. On FAT, FUSE or a network it is not.
#[cfg(target_os = "linux")]
pub fn follows_names(folder: &Path) -> bool {
    const EXT4: u32 = 0xef53;
    const XFS: u32 = 0x5846_5342;
    const BTRFS: u32 = 0x9123_683e;
    const TMPFS: u32 = 0x0102_1994;
    const OVERLAYFS: u32 = 0x794c_7630;
    let Ok(file_system) = rustix::fs::statfs(folder) else {
        return false;
    };
    [EXT4, XFS, BTRFS, TMPFS, OVERLAYFS].contains(&(file_system.f_type as u32))
}

/// Whether each name in `folder` has the stamp given for it. The folder itself is `.`.
#[cfg(target_os = "linux")]
pub fn all_match<'a>(folder: &Path, expected: impl IntoIterator<Item = (&'a OsStr, u64)>) -> bool {
    use rustix::fs::{AtFlags, Mode, OFlags, StatxFlags, open, statx};

    // A name is found much faster from an open folder than by its whole path.
    let flags = OFlags::PATH | OFlags::DIRECTORY | OFlags::CLOEXEC;
    let Ok(folder) = open(folder, flags, Mode::empty()) else {
        return false;
    };
    for (name, stamp) in expected {
        let Ok(found) = statx(
            &folder,
            name,
            AtFlags::SYMLINK_NOFOLLOW,
            StatxFlags::BASIC_STATS,
        ) else {
            return false;
        };
        let parts = [
            found.stx_size,
            found.stx_ino,
            found.stx_mode.into(),
            found.stx_ctime.tv_sec as u64,
            found.stx_ctime.tv_nsec.into(),
            found.stx_mtime.tv_sec as u64,
            found.stx_mtime.tv_nsec.into(),
        ];
        if mixed(&parts) != stamp {
            return false;
        }
    }
    true
}

#[cfg(not(target_os = "linux"))]
pub fn follows_names(_folder: &Path) -> bool {
    false
}

#[cfg(not(target_os = "linux"))]
pub fn all_match<'a>(
    _folder: &Path,
    _expected: impl IntoIterator<Item = (&'a OsStr, u64)>,
) -> bool {
    false
}

#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests {
    use std::fs;
    use std::path::Path;

    use super::{all_match, follows_names, of};

    #[test]
    fn a_stamp_matches_until_the_file_changes() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("a");
        fs::write(&file, "one").unwrap();
        let expected = [
            (".".as_ref(), of(&folder.path().metadata().unwrap())),
            ("a".as_ref(), of(&file.metadata().unwrap())),
        ];
        assert!(all_match(folder.path(), expected));
        fs::write(&file, "three").unwrap();
        assert!(!all_match(folder.path(), expected));
    }

    #[test]
    fn an_unknown_file_system_is_not_trusted() {
        assert!(!follows_names(Path::new("/proc")));
    }
}
