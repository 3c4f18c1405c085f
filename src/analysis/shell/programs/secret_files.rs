//! The secret files that a recursive search would print a line of.

use std::path::Path;

use crate::analysis::shell::effect::Act;
use crate::analysis::shell::interpret::{Search, Shell, Test};
use crate::analysis::shell::limit::MAX_SETTINGS_FILE;
use crate::analysis::shell::value::{base_name, setting};
use crate::domain::masking::is_secret_name;
use crate::domain::patterns::PathPatterns;
use crate::domain::role;
use crate::domain::secrets::{SECRETS, may_be_secret_file};

/// Values that give nothing away, as short numbers do not.
const PLAIN_VALUES: &str = "true false development production test localhost debug info";

/// Which lines of a file a search prints.
pub struct Printing {
    pub lines: Test,
    /// Whether it also prints the lines around those.
    pub has_context: bool,
}

pub fn read_printed(shell: &mut Shell, search: &Search, printing: &Printing) {
    for file in secret_files(shell, search) {
        let path = shell.absolute(&file);
        let text = shell.world.text(Path::new(&path), MAX_SETTINGS_FILE);
        let text = text.unwrap_or_default();
        if shell.spend(text.len()) && printing.shows_a_secret(&text) {
            shell.touch(Act::Read, &file);
        }
    }
}

impl Printing {
    fn shows_a_secret(&self, text: &str) -> bool {
        let is_match = |line: &str| self.lines.on_text(line) == Some(true);
        if self.has_context {
            return text.lines().any(may_be_secret) && text.lines().any(is_match);
        }
        text.lines()
            .any(|line| may_be_secret(line) && is_match(line))
    }
}

/// The files that `search` opens and that are secret by their names.
fn secret_files(shell: &mut Shell, search: &Search) -> Vec<String> {
    let mut files = Vec::new();
    for root in search.roots.iter() {
        if shell.is_folder(root) {
            files.extend(shell.walk(search, root, usize::MAX));
        }
    }
    let secrets = PathPatterns::relevant_to(SECRETS, &files);
    files.retain(|file| secrets.covers(Path::new(file)) && may_be_secret_file(base_name(file)));
    files
}

/// The keys in these are fixtures, or other projects' examples.
pub fn holds_only_samples(folder: &str) -> bool {
    role::is_test_folder(folder) || role::is_dependency_or_build_folder(folder)
}

/// A comment may be a setting that is switched off.
fn may_be_secret(line: &str) -> bool {
    let line = line.trim_start_matches('\u{FEFF}').trim();
    if let Some((name, value)) = setting(line) {
        let is_plain = value.parse::<u16>().is_ok() || role::is_listed(PLAIN_VALUES, value);
        return !value.is_empty() && (!is_plain || is_secret_name(name));
    }
    line.contains('=') || !(line.is_empty() || line.starts_with('#'))
}
