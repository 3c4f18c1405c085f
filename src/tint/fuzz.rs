//! The fuzzing entry for tint's patterns.

use regex::bytes::Regex;

use super::pattern::{Pattern, Syntax};

/// The shortcuts that avoid compiling a pattern give the answer that compiling it does.
pub fn pattern(source: &str, text: &str) {
    let pattern = Pattern {
        prefix: String::new(),
        rest: source.to_owned(),
        syntax: Syntax::Regex,
    };
    let answer = pattern.matches(text);
    if let Ok(regex) = Regex::new(source) {
        let start = regex.find(text.as_bytes()).map(|found| found.start());
        assert_eq!(answer, start == Some(0));
    }
}
