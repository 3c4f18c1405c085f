//! The fuzzing entry for a project's tree and log.

#![expect(clippy::unwrap_used, reason = "a panic is how an entry fails")]

use std::fs;
use std::path::Path;

use super::log;
use super::project::Store;
use super::tree::Tree;

pub fn store(bytes: &[u8], folder: &Path) {
    let store = Store::at(folder.to_owned());
    fs::write(Tree::file(&store), bytes).unwrap();
    fs::write(folder.join("log.jsonl"), bytes).unwrap();

    let mut tree = Tree::load(&store);
    tree.save(&store).unwrap();
    assert_eq!(Tree::load(&store), tree);
    drop(tree.catch_up(&store));

    for mut entry in log::read_from(&store, 0).unwrap_or_default() {
        entry.summary(Path::new("/app"));
        entry.bytes();
        entry.lost();
        entry.merge(entry.clone());
    }
}
