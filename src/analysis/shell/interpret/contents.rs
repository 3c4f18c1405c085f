//! What files hold: on the disk, or because an earlier step of the command wrote it.

use std::path::Path;

use super::state::Shell;
use crate::analysis::shell::effect::Effect;
use crate::analysis::shell::limit::{MAX_STEPS, STEPS_PER_LOOKUP};
use crate::analysis::shell::value::{Stream, shown};

impl Shell<'_> {
    /// What reading the file `value` gives.
    pub fn content(&mut self, value: &str) -> Stream {
        let path = self.absolute(value);
        let content = match self.contents.get(&path) {
            Some(content) => content.clone(),
            None => Stream::File(path),
        };
        if !self.spend(content.text().len()) {
            return Stream::EMPTY;
        }
        content
    }

    /// As [`Self::content`], for a program that takes `-` to mean its input.
    pub fn content_or_input(&mut self, value: &str, input: &Stream) -> Stream {
        match value {
            "-" | "/dev/stdin" => input.clone(),
            _ => self.content(value),
        }
    }

    /// The text of a stream, read from the disk if need be. A file that is too long to read uses up the steps.
    pub fn open(&mut self, stream: &Stream) -> Option<String> {
        if self.is_spent() {
            return None;
        }
        let text = match stream {
            Stream::Text(text) => text.clone(),
            Stream::File(path) => self.world.text(Path::new(path), MAX_STEPS)?,
            Stream::Committed(_) | Stream::Edits { .. } => return None,
        };
        if !self.spend(text.len() + STEPS_PER_LOOKUP) {
            return None;
        }
        Some(text)
    }

    /// Notes what the command writes to the file `value`, for a later step that runs or applies it.
    pub fn store(&mut self, value: &str, mut content: Stream, appends: bool) {
        let path = self.absolute(value);
        if path == "/dev/null" || !self.spend(content.text().len()) {
            return;
        }
        match &content {
            Stream::Committed(original) if !appends && *original == path => self.revert(&[&path]),
            // Edits that are saved as a patch are safe.
            Stream::Edits { .. } => content = content.transformed(),
            _ => {}
        }
        if !appends {
            self.overwrite(&path);
            self.replaced.insert(path.clone());
        }
        let stored = self.contents.entry(path).or_insert(Stream::EMPTY);
        if appends {
            stored.append(content);
        } else {
            *stored = content;
        }
    }

    /// Notes that the file `value` loses all that it held. Only hidden files and those in hidden folders are of interest.
    pub fn overwrite(&mut self, value: &str) {
        let path = self.absolute(value);
        if path.contains("/.") {
            self.record(Effect::Overwrite(shown(&path).into()));
        }
    }

    /// Notes that the command makes `link` another name for the absolute path `target`.
    pub fn link(&mut self, link: &str, target: String) {
        self.links.insert(self.absolute(link), target);
    }
}
