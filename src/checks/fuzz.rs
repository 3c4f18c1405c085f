//! Fuzzing entries for a check's output, and for the files that checks are detected from.

#![expect(clippy::unwrap_used, reason = "a panic is how an entry fails")]

use std::fs;
use std::path::Path;

use super::condense::{self, Context};
use super::content::Content;
use super::{MAX_ERRORS, missing};

const PROJECT_FILES: [&str; 7] = [
    "package.json",
    "pyproject.toml",
    "tox.ini",
    "go.mod",
    "Makefile",
    "justfile",
    "Taskfile.yml",
];

pub fn output(output: &[u8], folder: &Path) {
    let output = String::from_utf8_lossy(output);
    let context = Context {
        root: folder,
        dir: folder,
        content: &Content::default(),
    };
    assert!(condense::errors("test", &output, &context).len() <= MAX_ERRORS);
    missing::program(&output);
    missing::program_after_shell_error(&output);
}

/// `Cargo.toml` is left out, since it makes gate run rustup.
pub fn detect(text: &[u8], folder: &Path) {
    for name in PROJECT_FILES {
        fs::write(folder.join(name), text).unwrap();
    }
    super::detect(folder);
}
