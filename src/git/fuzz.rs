//! Fuzzing entries for git's output and its config files.

use super::command::records;
use super::{config_file, diff_parser, objects, status};

/// As a diff, a status, an index or a tree, and a batch of objects.
pub fn output(mut output: &[u8]) {
    diff_parser::parse(output);
    for record in records(output) {
        drop(status::parse(record));
        objects::split_record(record);
    }
    while objects::take_object(&mut output).is_ok() {}
}

/// Line ends change no setting.
pub fn config(text: &str) {
    let settings = config_file::parse(text);
    if !text.contains('\r') {
        assert_eq!(config_file::parse(&text.replace('\n', "\r\n")), settings);
    }
}
