//! Records that uncommitted work is thrown away. Whether any work is there is measured later.

use super::git_state::{Extent, GitState};
use super::state::Shell;
use crate::analysis::shell::effect::Effect;
use crate::analysis::shell::value::{is_known, is_open, is_wildcard, shown};
use crate::domain::discard::{Discard, Head, Selection, Target};

impl Shell<'_> {
    /// What the command has done so far in the repository of the current folder.
    pub fn git_state(&mut self) -> &mut GitState {
        if self.git.folder != self.scope.folder {
            self.git = GitState {
                folder: self.scope.folder.clone(),
                ..GitState::default()
            };
        }
        &mut self.git
    }

    pub fn discard(&mut self, target: &Target) {
        let folder = self.scope.folder.clone();
        if folder.contains(is_open) {
            self.record(Effect::DiscardSomewhere);
            return;
        }
        // A folder that `mktemp` has just made holds no work.
        if !is_known(&folder) {
            return;
        }
        let folders = if folder.contains(is_wildcard) {
            self.glob(&folder)
        } else {
            vec![folder]
        };
        for folder in folders {
            self.record(Effect::Discard(Discard {
                dir: folder.into(),
                target: target.clone(),
            }));
        }
    }

    /// Discards the edits in `paths`, and leaves `HEAD` where it is.
    pub fn discard_edits(&mut self, paths: &[&str], staged: bool, source: Option<&str>) {
        let spares_edits = self.git_state().saved() >= Extent::Edits;
        self.discard(&Target::Changes {
            paths: selection(paths),
            staged,
            source: known(source),
            head: Head::Stays,
            spares_edits,
        });
    }

    /// Writing a file's committed text over it, or applying its edits in reverse, is `git restore` by another name.
    pub fn revert(&mut self, paths: &[&str]) {
        self.discard_edits(paths, false, None);
    }
}

pub fn selection(operands: &[&str]) -> Selection {
    if operands.is_empty() || !operands.iter().all(|operand| is_known(operand)) {
        return Selection::All;
    }
    Selection::Only(operands.iter().map(|operand| shown(operand)).collect())
}

/// The word, if it is given and known.
pub fn known(word: Option<&str>) -> Option<String> {
    match word {
        Some(word) if is_known(word) => Some(shown(word)),
        _ => None,
    }
}
