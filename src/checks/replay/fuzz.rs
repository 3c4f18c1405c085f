//! Fuzzing entries for the files that replay puts back in part. A file that has not changed must stay as it is.

use std::collections::BTreeSet;

use super::manifests::Manifest;
use super::{commands, doctests, inline_tests, rust_items};

pub fn sources(old: &str, new: &str) {
    commands::split(old);
    rust_items::test_text(old);
    rust_items::declared_modules(old);
    rust_items::with_old_tests(old, new);
    rust_items::without_new_exclusions(old, new);
    assert_eq!(rust_items::without_new_exclusions(old, old), old);
    inline_tests::with_old_tests(old, new);
    for is_rust in [true, false] {
        doctests::with_old_examples(old, new, is_rust);
        assert_eq!(doctests::with_old_examples(old, old, is_rust), old);
    }
}

pub fn manifest(old: &str, new: &str) {
    for name in ["package.json", "pyproject.toml", "Cargo.toml", "setup.cfg"] {
        let mut manifest = Manifest {
            name,
            old,
            new,
            scripts: &BTreeSet::from(["test".to_owned()]),
            has_folder: &|_| true,
        };
        manifest.with_old_settings();
        manifest.new = old;
        assert_eq!(manifest.with_old_settings(), None, "{name}");
    }
}
