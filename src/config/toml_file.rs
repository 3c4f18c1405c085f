//! Reads other TOML files that users write, where a mistake fails the whole file.

use std::path::Path;

use serde::de::value::StringDeserializer;
use serde::de::{Deserialize, DeserializeOwned, Deserializer};
use toml::de::ValueDeserializer;

use super::problem::{Problem, line_at};
use super::syntax;
use super::tree::Reading;
use crate::domain::limits::MAX_TEXT;
use crate::sys::files;

/// A missing file gives the defaults.
pub fn read_toml<T: Default + DeserializeOwned>(file: &Path) -> Result<T, Problem> {
    match files::read_text(file, MAX_TEXT) {
        Ok(Some(text)) => parse_toml(&text, file),
        Ok(None) => Ok(T::default()),
        Err(error) => Err(Problem {
            file: file.to_owned(),
            line: None,
            message: error.root_cause().to_string(),
        }),
    }
}

/// What can still be read of a file that [`read_toml`] rejects.
pub fn recover_toml(file: &Path) -> toml::Table {
    let text = with_unix_line_ends(&files::read_small(file).unwrap_or_default());
    let repaired = syntax::repair(&text, Reading::Main);
    let document = syntax::recover(&repaired, Reading::Main);
    toml::Table::deserialize(ValueDeserializer::from(document)).unwrap_or_default()
}

fn parse_toml<T: DeserializeOwned>(text: &str, file: &Path) -> Result<T, Problem> {
    let text = with_unix_line_ends(text);
    toml::from_str(&text).map_err(|error| Problem {
        file: file.to_owned(),
        line: error.span().map(|span| line_at(&text, span.start)),
        message: error.message().trim().to_owned(),
    })
}

/// A string of several lines would keep its carriage returns, which a shell takes for part of a word.
pub fn with_unix_line_ends(text: &str) -> String {
    if !text.contains('\r') {
        return text.to_owned();
    }
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Reads a keyword such as `deny`.
pub fn in_any_case<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    word: D,
) -> Result<Option<T>, D::Error> {
    let word = String::deserialize(word)?.trim().to_lowercase();
    T::deserialize(StringDeserializer::new(word)).map(Some)
}
