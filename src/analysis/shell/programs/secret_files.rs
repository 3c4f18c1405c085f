//! The secret files that a recursive search would print a line of.
//!
//! Searches are common, so this lists few folders: the nearest first, and none that holds source, tests or build output.

use std::collections::VecDeque;
use std::path::Path;

use crate::analysis::shell::effect::Act;
use crate::analysis::shell::interpret::{Search, Shell, Test};
use crate::analysis::shell::limit::MAX_SETTINGS_FILE;
use crate::analysis::shell::value::{base_name, setting};
use crate::analysis::shell::world::Kind;
use crate::domain::masking::is_secret_name;
use crate::domain::patterns::PathPatterns;
use crate::domain::role;
use crate::domain::secrets::{SECRETS, may_be_secret_file};

/// How many folders below those that the command names are listed.
const MAX_SUBFOLDERS: usize = 32;
const MAX_ENTRIES_PER_FOLDER: usize = 2_000;

const SOURCE_FOLDERS: &str = "src lib doc docs";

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
    let mut folders = VecDeque::new();
    for root in search.roots.iter() {
        if shell.is_folder(root) {
            folders.push_back((root.clone(), 1));
        }
    }
    let mut subfolders = 0;
    let mut files = Vec::new();
    while let Some((folder, depth)) = folders.pop_front() {
        let absolute = shell.absolute(&folder);
        let mut entries = shell
            .world
            .entries(Path::new(&absolute), MAX_ENTRIES_PER_FOLDER);
        if !shell.spend(entries.len()) {
            break;
        }
        entries.sort_by(|left, right| left.0.cmp(&right.0));
        // A project may itself be called `src` or `docs`.
        let descends = may_hold_settings(base_name(&folder));
        for (name, kind) in entries {
            let is_wanted = match kind {
                Kind::File => may_be_secret_file(&name),
                Kind::Folder => descends && subfolders < MAX_SUBFOLDERS && may_hold_settings(&name),
            };
            if !is_wanted {
                continue;
            }
            let path = format!("{}/{name}", folder.trim_end_matches('/'));
            let visit = search.visit(&path, kind, depth);
            if visit.is_selected {
                files.push(path);
            } else if kind == Kind::Folder && !visit.is_pruned {
                subfolders += 1;
                folders.push_back((path, depth + 1));
            }
        }
    }
    if !files.is_empty() {
        let secrets = PathPatterns::new(SECRETS);
        files.retain(|file| secrets.covers(Path::new(file)));
    }
    files
}

fn may_hold_settings(folder: &str) -> bool {
    !role::is_listed(SOURCE_FOLDERS, folder)
        && !role::is_test_folder(folder)
        && !role::is_dependency_or_build_folder(folder)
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
