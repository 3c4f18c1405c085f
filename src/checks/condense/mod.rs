//! Condenses a failed check's output to the few errors that an agent or a person needs first.

mod formats;

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::content::Content;
use crate::domain::text::clipped;
use crate::sys::paths;

pub const MAX_ERRORS: usize = 8;

/// How many located lines are looked through for the best [`MAX_ERRORS`].
const MAX_CANDIDATES: usize = 2000;

/// Its text is one line each, and safe to print.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostic {
    /// The check's name.
    pub source: String,
    /// From the repository's top, if it is inside.
    pub file: Option<String>,
    pub line: Option<u32>,
    pub col: Option<u32>,
    pub code: Option<String>,
    pub message: String,
}

/// Where a check ran, which its paths are relative to.
pub struct Place<'a> {
    pub root: &'a Path,
    pub dir: &'a Path,
    pub content: &'a Content,
}

/// Errors before warnings, and the project's files before others. Output in no known format gives its last lines.
pub fn errors(source: &str, output: &str, place: &Place<'_>) -> Vec<Diagnostic> {
    let output = anstream::adapter::strip_str(output).to_string();
    let mut found = formats::read(&output, MAX_CANDIDATES);
    found.sort_by_key(|found| (found.is_warning, place.is_foreign(found.at.file)));
    let only_warnings = found.iter().all(|found| found.is_warning);
    let mut errors = Vec::new();
    for found in found {
        let error = Diagnostic {
            file: Some(clipped(&place.name(found.at.file), 300)),
            line: Some(found.at.line),
            col: found.at.col,
            code: found.code.map(|code| clipped(code, 60)),
            ..Diagnostic::plain(source, found.message)
        };
        if !errors.contains(&error) {
            errors.push(error);
        }
        if errors.len() == MAX_ERRORS {
            break;
        }
    }
    // Warnings may not be why it failed, so the closing words get a place beside them.
    if only_warnings {
        errors.truncate(MAX_ERRORS - 2);
        let room = if errors.is_empty() { MAX_ERRORS } else { 2 };
        let last: Vec<&str> = output
            .lines()
            .rev()
            .filter(|line| !line.trim().is_empty())
            .take(room)
            .collect();
        errors.extend(
            last.into_iter()
                .rev()
                .map(|line| Diagnostic::plain(source, line)),
        );
    }
    errors
}

impl Place<'_> {
    fn is_foreign(&self, file: &str) -> bool {
        !paths::lexical(&self.dir.join(file)).starts_with(self.root)
            || file.contains("node_modules/")
    }

    /// Most tools name a file from where they run, cargo from its workspace and `go test` from the package.
    fn name(&self, file: &str) -> String {
        let from = |dir: &Path| {
            Some(
                paths::lexical(&dir.join(file))
                    .strip_prefix(self.root)
                    .ok()?
                    .to_owned(),
            )
        };
        let existing = self
            .dir
            .ancestors()
            .filter_map(from)
            .find(|path| self.root.join(path).exists());
        let path = existing
            .or_else(|| self.content.only_file_ending(file).map(Into::into))
            .or_else(|| from(self.dir));
        path.map_or_else(
            || file.to_owned(),
            |path| {
                path.to_string_lossy()
                    .replace(std::path::MAIN_SEPARATOR, "/")
            },
        )
    }
}

impl Diagnostic {
    /// One that is about no file.
    pub fn plain(source: &str, message: &str) -> Self {
        let (source, message) = (
            clipped(source, 100),
            clipped(&message.trim().replace('\t', " "), 300),
        );
        Self {
            source,
            file: None,
            line: None,
            col: None,
            code: None,
            message,
        }
    }
}

/// `file:line:col: code message`, without the parts that it lacks.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            let numbers: String = self
                .line
                .iter()
                .chain(&self.col)
                .map(|number| format!(":{number}"))
                .collect();
            write!(f, "{file}{numbers}: ")?;
        }
        self.code.iter().try_for_each(|code| write!(f, "{code} "))?;
        f.write_str(&self.message)
    }
}
