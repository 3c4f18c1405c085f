use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::{Scope, Tree, walk};
use crate::sys::stamp;

fn walked(old: &Tree, root: &Path) -> Tree {
    let scope = Scope {
        root,
        git_folders: Vec::new(),
        max_entries: 1_000,
        recheck_left_out: false,
    };
    Tree {
        folders: walk(old, &scope).unwrap().folders,
        ..Tree::default()
    }
}

/// A stamp that is too recent is not kept.
fn let_stamps_age() {
    std::thread::sleep(Duration::from_millis(30));
}

/// Then it puts back the folder's time of modification, as `tar` and `rsync` do.
fn change_something(folder: &Path, random: &mut fastrand::Rng) {
    let modified = folder.metadata().unwrap().modified().unwrap();
    let path = folder.join(random.u8(..3).to_string());
    let other = folder.join(random.u8(..3).to_string());
    let mode = Permissions::from_mode(0o700 | random.u32(..0o100));
    // A step that does not fit what is there changes nothing.
    drop(match random.u8(..7) {
        0 | 1 => fs::write(path, [random.u8(..)]),
        2 => fs::remove_file(path),
        3 => fs::rename(path, other),
        4 => fs::create_dir(path),
        5 => fs::set_permissions(path, mode),
        _ => fs::set_permissions(folder, mode),
    });
    File::open(folder).unwrap().set_modified(modified).unwrap();
}

#[test]
fn a_walk_that_builds_on_the_last_finds_what_a_first_one_does() {
    let scratch = tempfile::tempdir().unwrap();
    let root = scratch.path();
    let folders = ["", "a", "a/b", "c", "still"].map(|name| root.join(name));
    for folder in &folders {
        fs::create_dir_all(folder).unwrap();
        fs::write(folder.join("0"), "x").unwrap();
    }
    let (still, changing) = folders.split_last().unwrap();
    let_stamps_age();
    let mut tree = walked(&Tree::default(), root);
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..40 {
        for _ in 0..2 {
            change_something(random.choice(changing).unwrap(), &mut random);
        }
        let_stamps_age();
        let next = walked(&tree, root);
        assert_eq!(next, walked(&Tree::default(), root), "round {round}");

        let is_shared = Arc::ptr_eq(&next.folders[still].nodes, &tree.folders[still].nodes);
        assert_eq!(is_shared, stamp::follows_names(still));
        tree = next;
    }
}
