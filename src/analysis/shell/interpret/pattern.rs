//! The regular expressions of `grep`, `sed` and `find`.

use std::cell::OnceCell;

use regex::{Regex, RegexBuilder};

use crate::analysis::shell::value::is_known;

/// A regular expression, compiled only if some text is ever tested against it.
#[derive(Debug)]
pub struct Pattern {
    source: String,
    compiled: OnceCell<Option<Regex>>,
}

impl Pattern {
    /// The basic syntax has the opposite idea of which of `operators` need a backslash.
    pub fn new(source: &str, operators: &str) -> Self {
        let mut extended = String::new();
        let mut characters = source.chars();
        while let Some(character) = characters.next() {
            if character == '\\'
                && let Some(escaped) = characters.next()
            {
                if !operators.contains(escaped) {
                    extended.push('\\');
                }
                extended.push(escaped);
                continue;
            }
            if operators.contains(character) {
                extended.push('\\');
            }
            extended.push(character);
        }
        Self {
            source: extended,
            compiled: OnceCell::new(),
        }
    }

    pub fn wrapped(mut self, before: &str, after: &str) -> Self {
        self.source = format!("{before}(?:{}){after}", self.source);
        self
    }

    /// `None` if the expression is not known, or is not valid here.
    pub fn is_in(&self, text: &str) -> Option<bool> {
        let regex = self.compiled.get_or_init(|| self.compile()).as_ref()?;
        Some(regex.is_match(text))
    }

    /// `text` with the first match replaced. `None` as for [`Self::is_in`].
    pub fn replace(&self, text: &str, replacement: &str) -> Option<String> {
        let regex = self.compiled.get_or_init(|| self.compile()).as_ref()?;
        Some(regex.replace(text, replacement).into_owned())
    }

    fn compile(&self) -> Option<Regex> {
        if !is_known(&self.source) {
            return None;
        }
        RegexBuilder::new(&self.source)
            .size_limit(1 << 18)
            .build()
            .ok()
    }
}
