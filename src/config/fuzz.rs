//! The fuzzing entry for a config file.

use super::Owner;
use super::parse::parse;

/// Line ends do not decide whether a file is valid.
pub fn config(text: &str) {
    parse(text, Owner::Project);
    let is_valid = parse(text, Owner::User).is_valid();
    if !text.contains('\r') {
        let with_crlf = parse(&text.replace('\n', "\r\n"), Owner::User);
        assert_eq!(with_crlf.is_valid(), is_valid);
    }
}
