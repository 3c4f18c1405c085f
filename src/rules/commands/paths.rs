//! What one command does to files: every path goes to the path policy, and removals to their own rules as well.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::removal::{self, DeletionRoots};
use crate::analysis::shell::{Act, Effect, PLACEHOLDER, Place};
use crate::domain::role::is_in_cache;
use crate::domain::verdict::Finding;
use crate::rules::files;
use crate::rules::judge::Judge;

/// Listing what a folder holds costs a git process. Past this many, their common parent is listed once.
const MAX_LISTED_FOLDERS: usize = 32;

/// A pattern that picks more files than this is not narrow.
const MAX_NARROW_MATCHES: usize = 10;

const DELETE_TREE: Act = Act::Delete { recursive: true };

#[derive(Default)]
pub struct FileEffects {
    pub findings: Vec<Finding>,
    /// What goes from the project wholesale, and so may hold uncommitted work.
    pub deleted: Vec<PathBuf>,
}

pub fn judge(judge: &Judge<'_>, effects: &[Effect]) -> FileEffects {
    let mut walk = Walk {
        judge,
        found: FileEffects::default(),
        judged: HashSet::new(),
        listed_folders: 0,
        unlisted_folders: Vec::new(),
        picked: Vec::new(),
    };
    for effect in effects {
        match effect {
            Effect::File(act, place) => walk.judge_place(*act, place),
            Effect::Copy(source, destination) => walk.judge_copy(source, destination),
            _ => {}
        }
    }
    walk.finish()
}

struct Walk<'a> {
    judge: &'a Judge<'a>,
    found: FileEffects,
    judged: HashSet<(Act, &'a Place)>,
    listed_folders: usize,
    unlisted_folders: Vec<PathBuf>,
    /// The project's files that a pattern picks for deletion.
    picked: Vec<PathBuf>,
}

impl<'a> Walk<'a> {
    fn finish(mut self) -> FileEffects {
        let finding = files::judge_contents(self.judge, &self.unlisted_folders);
        self.found.findings.extend(finding);
        // A pattern is how litter is cleared, so untracked matches alone raise no question.
        if !self.picked.is_empty() && self.judge.facts.any_edited(&self.picked) {
            self.found.deleted.append(&mut self.picked);
        }
        self.found
    }

    fn judge_place(&mut self, act: Act, place: &'a Place) {
        if !self.judged.insert((act, place)) {
            return;
        }
        match place {
            Place::Path(path) => match self.wipe(act, path) {
                Some(wipe) => self.found.findings.push(wipe),
                None => self.judge_whole(act, path),
            },
            Place::Matches {
                under,
                everything,
                paths,
            } => {
                // The final slash leads through a link, as the glob does.
                self.judge_matches(act, &under.join(""), *everything, paths);
            }
            Place::Within(_) if act == Act::Read => {}
            Place::Within(folder) => {
                self.judge_path(Act::Write, &any_file_in(folder));
                if act == DELETE_TREE {
                    self.judge_delete_within(&self.judge.facts.real(folder));
                }
            }
            Place::Unknown if act == DELETE_TREE => {
                self.found.findings.push(removal::unknown_delete());
            }
            Place::Unknown => {}
        }
    }

    /// A secret that is copied to another of the project's secret files is no more exposed than it was.
    fn judge_copy(&mut self, source: &'a Place, destination: &Path) {
        if let Place::Path(path) = source
            && self.is_own_secret(&self.judge.facts.real(path))
            && self.is_own_secret(&self.judge.facts.real(destination))
        {
            return;
        }
        self.judge_place(Act::Read, source);
    }

    fn judge_matches(&mut self, act: Act, under: &Path, everything: bool, matches: &[PathBuf]) {
        let mut wipe = None;
        if everything {
            wipe = self.wipe(act, under);
        }
        if wipe.is_none() {
            wipe = matches.iter().find_map(|path| self.wipe(act, path));
        }
        if let Some(wipe) = wipe {
            self.found.findings.push(wipe);
            // If a person lets `rm -rf *` through, the project's work is saved first.
            for path in matches {
                if self.roots().is_in_project(path) {
                    self.found.deleted.push(path.clone());
                }
            }
            return;
        }
        if everything && act == DELETE_TREE && matches.len() > MAX_LISTED_FOLDERS {
            self.judge_whole(act, under);
            return;
        }
        for path in matches {
            self.judge_path(act, path);
        }
        if let Act::Delete { .. } = act
            && (act == DELETE_TREE || !self.is_saved_outside(under, everything, matches))
        {
            self.judge_pattern_delete(under, everything, matches);
        }
    }

    fn judge_whole(&mut self, act: Act, path: &Path) {
        self.judge_path(act, path);
        if act == DELETE_TREE {
            self.judge_broad_delete(path, false);
        }
    }

    fn judge_path(&mut self, act: Act, path: &Path) {
        let finding = match act {
            Act::Read => files::judge_read_all(self.judge, path),
            Act::Write | Act::Mode { recursive: false } => files::judge_write(self.judge, path),
            Act::WriteTree | Act::Mode { recursive: true } | Act::Move => {
                self.judge_tree(act, path)
            }
            Act::Delete { .. } => self.judge_delete(act, path),
        };
        self.found.findings.extend(finding);
    }

    fn judge_delete(&mut self, act: Act, path: &Path) -> Option<Finding> {
        if is_in_cache(path) && self.roots().is_in_project(&self.entry(path)) {
            return None;
        }
        self.judge_tree(act, path)
    }

    /// An act that reaches everything below `path`.
    fn judge_tree(&mut self, act: Act, path: &Path) -> Option<Finding> {
        let entry = self.entry(path);
        if !files::is_real_folder(self.judge, &entry) {
            return files::judge_removal(self.judge, path);
        }
        // `rmdir` and a plain `rm` cannot take a folder's files with it.
        let leaves_contents = act == Act::Delete { recursive: false };
        // Deleting a system folder is a person's call already, whatever happens to be installed in it.
        let is_asked_about = act == DELETE_TREE
            && removal::is_system(path)
            && self.judge.first_that_counts(self.outside(&entry)).is_some();
        if leaves_contents || is_asked_about {
            return files::judge_write(self.judge, path);
        }
        let finding = if self.listed_folders < MAX_LISTED_FOLDERS {
            self.listed_folders += 1;
            files::judge_removal(self.judge, &entry)
        } else {
            self.unlisted_folders.push(entry);
            files::judge_write(self.judge, path)
        };
        // A pattern such as `docs/**` covers a folder's content, whether or not there is any today.
        finding.or_else(|| files::judge_write(self.judge, &any_file_in(path)))
    }

    /// A wipe says it all, so nothing in it is judged path by path, unless the user has turned that rule off.
    fn wipe(&self, act: Act, path: &Path) -> Option<Finding> {
        if act != Act::Move && act != DELETE_TREE {
            return None;
        }
        let wipe = self.roots().judge_wipe(&self.entry(path));
        self.judge.first_that_counts(wipe)
    }

    /// A checkpoint saves the few files that a narrow pattern picks from one folder outside the project.
    fn is_saved_outside(&self, under: &Path, everything: bool, matches: &[PathBuf]) -> bool {
        if everything
            || matches.len() > MAX_NARROW_MATCHES
            || matches.is_empty()
            || removal::is_system(under)
        {
            return false;
        }
        for path in matches {
            if path.parent() != Some(under)
                || self.judge.facts.is_dir(path)
                || self.roots().is_in_project(&self.entry(path))
            {
                return false;
            }
        }
        self.judge.policy.takes_checkpoints()
    }

    /// A delete by glob or by search. Where it starts counts too, since not every match may have been listed.
    fn judge_pattern_delete(&mut self, under: &Path, everything: bool, matches: &[PathBuf]) {
        let under = self.judge.facts.real(under);
        let is_narrow_in_temp = !everything && self.roots().is_temp(&under);
        if !is_narrow_in_temp && let Some(finding) = self.outside(&under) {
            self.found.findings.push(finding);
            return;
        }
        for path in matches {
            self.judge_broad_delete(path, everything);
            if everything || is_in_cache(path) || !self.judge.facts.is_file(path) {
                continue;
            }
            let entry = self.entry(path);
            if self.roots().is_in_project(&entry) {
                self.picked.push(entry);
            }
        }
    }

    /// A file that is picked out by name or pattern is deleted on purpose. One that goes `wholesale` may not be.
    fn judge_broad_delete(&mut self, path: &Path, wholesale: bool) {
        let entry = self.entry(path);
        if !self.roots().is_in_project(&entry) {
            self.found.findings.extend(self.outside(&entry));
            return;
        }
        if !is_in_cache(&entry) && (wholesale || files::is_real_folder(self.judge, &entry)) {
            self.found.deleted.push(entry);
        }
    }

    /// A recursive delete of something in `folder`. It counts as one of the whole folder.
    fn judge_delete_within(&mut self, folder: &Path) {
        let is_scratch = files::is_scratch(self.judge, folder);
        if self.roots().is_expendable(folder, is_scratch) {
            self.judge_broad_delete(folder, true);
        } else {
            self.found.findings.push(removal::unknown_delete());
        }
    }

    fn outside(&self, path: &Path) -> Option<Finding> {
        let is_scratch = files::is_scratch(self.judge, path);
        self.roots().judge_broad_delete(path, is_scratch)
    }

    fn is_own_secret(&self, path: &Path) -> bool {
        files::is_secret(self.judge, path) && self.roots().is_in_project(path)
    }

    /// What removing `path` removes: a link itself, unless a final slash leads through it.
    fn entry(&self, path: &Path) -> PathBuf {
        if path.as_os_str().as_encoded_bytes().ends_with(b"/") {
            self.judge.facts.real(path)
        } else {
            self.judge.facts.real_entry(path)
        }
    }

    fn roots(&self) -> &DeletionRoots {
        self.judge.policy.deletion_roots()
    }
}

fn any_file_in(folder: &Path) -> PathBuf {
    folder.join(PLACEHOLDER.to_string())
}
