//! Condenses a failed check's output to the few errors that an agent or a person needs first.

mod formats;
mod location;
mod message;

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use self::message::Message;
use super::content::Content;
use super::diagnostic::{Diagnostic, MAX_ERRORS};
use crate::domain::role;
use crate::domain::text::clipped;
use crate::sys::paths;

/// How many messages are looked through for the best [`MAX_ERRORS`].
const MAX_CANDIDATES: usize = 2000;

/// How many of the output's last lines are shown beside warnings.
const TAIL_BESIDE_WARNINGS: usize = 2;

/// Where a check ran, which the paths in its output are relative to.
pub struct Context<'a> {
    pub root: &'a Path,
    pub dir: &'a Path,
    pub content: &'a Content,
}

/// Errors before warnings, and the project's files before others. Output in no known format gives its last lines.
pub fn errors(source: &str, output: &str, context: &Context<'_>) -> Vec<Diagnostic> {
    let output = anstream::adapter::strip_str(output).to_string();
    let mut messages = formats::read(&output, MAX_CANDIDATES);
    messages.sort_by_cached_key(|message| {
        let is_external = context.is_external(message.location.file);
        (message.is_warning, is_external)
    });

    let mut errors = Vec::new();
    for message in &messages {
        let error = diagnostic(source, message, context);
        if !errors.contains(&error) {
            errors.push(error);
        }
        if errors.len() == MAX_ERRORS {
            break;
        }
    }
    if messages.is_empty() {
        return last_lines(source, &output, MAX_ERRORS);
    }
    // Warnings may not be why it failed.
    if messages.iter().all(|message| message.is_warning) {
        errors.truncate(MAX_ERRORS - TAIL_BESIDE_WARNINGS);
        errors.extend(last_lines(source, &output, TAIL_BESIDE_WARNINGS));
    }
    errors
}

fn diagnostic(source: &str, message: &Message<'_>, context: &Context<'_>) -> Diagnostic {
    let location = message.location;
    Diagnostic {
        file: Some(clipped(&context.display_name(location.file), 300)),
        line: Some(location.line),
        col: location.col,
        code: message.code.map(|code| clipped(code, 60)),
        ..Diagnostic::plain(source, message.text)
    }
}

fn last_lines(source: &str, output: &str, count: usize) -> Vec<Diagnostic> {
    let mut lines = Vec::new();
    for line in output.lines().rev() {
        if lines.len() == count {
            break;
        }
        if !line.trim().is_empty() {
            lines.push(Diagnostic::plain(source, line));
        }
    }
    lines.reverse();
    lines
}

impl Context<'_> {
    /// Whether the file is outside the repository, or in an installed dependency.
    fn is_external(&self, file: &str) -> bool {
        match self.relative_to_root(self.dir, file) {
            Some(path) => role::is_never_work(&path),
            None => true,
        }
    }

    fn display_name(&self, file: &str) -> String {
        match self.resolve(file) {
            Some(path) => path.to_string_lossy().replace(MAIN_SEPARATOR, "/"),
            None => file.to_owned(),
        }
    }

    /// Most tools name a file from where they run, cargo from its workspace and `go test` from the package.
    fn resolve(&self, file: &str) -> Option<PathBuf> {
        for dir in self.dir.ancestors() {
            if let Some(path) = self.relative_to_root(dir, file)
                && self.root.join(&path).exists()
            {
                return Some(path);
            }
        }
        if let Some(path) = self.content.only_file_ending_in(file) {
            return Some(path);
        }
        self.relative_to_root(self.dir, file)
    }

    fn relative_to_root(&self, dir: &Path, file: &str) -> Option<PathBuf> {
        let path = paths::lexical(&dir.join(file));
        Some(path.strip_prefix(self.root).ok()?.to_owned())
    }
}
