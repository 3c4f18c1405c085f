//! The fuzzing entry for a file that gets gate's block.

#![expect(clippy::unwrap_used, reason = "a panic is how an entry fails")]

use std::fs;
use std::path::Path;

use super::block::{BEGIN, END, MarkedFile, Position};

/// Taking the block out gives back every byte.
pub fn block(text: &[u8], folder: &Path) {
    let path = folder.join("file");
    fs::write(&path, text).unwrap();
    let Ok(before) = MarkedFile::read(&path) else {
        return;
    };
    let block = format!("# {BEGIN}\ngate\n# {END}\n");
    for position in [Position::Script, Position::End] {
        fs::write(&path, before.text_with(&block, position)).unwrap();
        let during = MarkedFile::read(&path).unwrap();
        let after = during.text_without(position).unwrap();
        // An empty script gains a `#!` line, and is deleted with the block.
        if before.block().is_none() && !text.is_empty() {
            assert_eq!(after, before.text(), "{position:?}");
        }
    }
}
