//! A tool's message about one place, split into its level, its code and its text.

use super::location::{Location, split_number};

#[derive(Debug)]
pub struct Message<'a> {
    pub location: Location<'a>,
    pub code: Option<&'a str>,
    pub text: &'a str,
    pub is_warning: bool,
}

impl<'a> Message<'a> {
    /// Takes the level and the code out of the text. A note on another error gives `None`.
    pub fn parse(location: Location<'a>, text: &'a str) -> Option<Self> {
        let mut text = text.trim();
        // Such as `error[E0308]: `, `error TS2322: ` or `fatal error: `.
        let (label, after_label) = text.split_once(": ").unwrap_or_default();
        let label = label.strip_prefix("fatal ").unwrap_or(label);
        let (level, label_code) = label.split_once(['[', ' ']).unwrap_or((label, ""));
        if matches!(level, "note" | "help" | "information") {
            return None;
        }
        let mut code = "";
        if matches!(level, "error" | "warning") && !label_code.contains(' ') {
            code = label_code.trim_end_matches(']');
            text = after_label;
        }
        if code.is_empty()
            && let Some(parts) = split_code(text)
        {
            (code, text) = parts;
        }
        if text.is_empty() {
            return None;
        }
        Some(Self {
            location,
            code: if code.is_empty() { None } else { Some(code) },
            text,
            // Python's own end in that word, as `DeprecationWarning` does.
            is_warning: level == "warning" || level.ends_with("Warning"),
        })
    }
}

/// A message's code, and the rest of it.
pub fn split_code(text: &str) -> Option<(&str, &str)> {
    let (first, rest) = text.split_once(' ')?;
    let first = first.trim_end_matches(':');
    if is_numbered_code(first) {
        return Some((first, rest.trim_start_matches("[*] ")));
    }
    let (rest, last) = text.rsplit_once(' ')?;
    Some((trailing_code(last)?, rest))
}

/// Such as ruff's `F401`.
fn is_numbered_code(word: &str) -> bool {
    let digits = word.trim_start_matches(|c: char| c.is_ascii_uppercase());
    digits.len() < word.len() && matches!(split_number(digits), Some((_, "")))
}

/// mypy's `[arg-type]`, gcc's `[-Wall]` or pyright's `(reportX)`.
fn trailing_code(word: &str) -> Option<&str> {
    if word.starts_with("(report") {
        return word[1..].strip_suffix(')');
    }
    let code = word.strip_prefix('[')?.strip_suffix(']')?;
    if code.len() > 2 && code.starts_with(|c: char| c == '-' || c.is_ascii_lowercase()) {
        Some(code)
    } else {
        None
    }
}
