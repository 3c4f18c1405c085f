//! What one command does to files: every path goes to the path policy, and removals to their own rules as well.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::analysis::shell::{Act, PLACEHOLDER, Place};
use crate::domain::discard::{Discard, Target};
use crate::domain::verdict::Finding;
use crate::hook::Context;
use crate::hook::paths::{Access, Paths};
use crate::rules::commands::removal::{Ground, is_cache, is_system};
use crate::sys::{env, paths, places};
use crate::undo;

/// Listing what a folder holds costs a git process. Any more folders are judged by their own path.
const MAX_LISTED_FOLDERS: usize = 32;

const DELETE_TREE: Act = Act::Delete { recursive: true };

pub struct Files<'a> {
    cx: &'a Context<'a>,
    paths: Paths<'a>,
    ground: OnceCell<Ground>,
    judged: HashSet<(Act, &'a Place)>,
    listed_folders: usize,
    findings: Vec<Finding>,
    /// What goes from the project wholesale, and so may hold uncommitted work.
    deleted: Vec<PathBuf>,
    /// The project's files that a pattern picks for deletion.
    picked: Vec<PathBuf>,
    secrets: Vec<PathBuf>,
}

pub struct Outcome {
    pub findings: Vec<Finding>,
    pub deleted: Option<Discard>,
    /// The project's secret files that are deleted by name.
    pub secrets: Option<Discard>,
}

impl<'a> Files<'a> {
    pub fn new(cx: &'a Context<'a>) -> Self {
        let (ground, judged, listed_folders, findings, deleted, picked, secrets) =
            Default::default();
        Self {
            cx,
            paths: Paths::new(cx),
            ground,
            judged,
            listed_folders,
            findings,
            deleted,
            picked,
            secrets,
        }
    }

    pub fn finish(mut self) -> Outcome {
        // A pattern is how litter is cleared, so untracked matches alone raise no question.
        if !self.picked.is_empty()
            && self
                .cx
                .repo()
                .is_some_and(|repo| undo::any_edited(repo, &self.picked).unwrap_or(true))
        {
            self.deleted.append(&mut self.picked);
        }
        let discard = |files: Vec<PathBuf>| {
            (!files.is_empty()).then(|| Discard {
                dir: self.cx.event.cwd.clone(),
                target: Target::Files(files),
            })
        };
        Outcome {
            findings: self.findings,
            deleted: discard(self.deleted),
            secrets: discard(self.secrets),
        }
    }

    pub fn judge(&mut self, act: Act, place: &'a Place) {
        if !self.judged.insert((act, place)) {
            return;
        }
        let removes_tree = matches!(act, Act::Move | DELETE_TREE);
        match place {
            Place::Path(path) if removes_tree && self.is_wipe(path) => {}
            Place::Path(path) => self.judge_whole(act, path),
            Place::Matches {
                under,
                everything,
                paths,
            } => {
                let under = &under.join("");
                if removes_tree
                    && (*everything && self.is_wipe(under)
                        || paths.iter().any(|path| self.is_wipe(path)))
                {
                    // If a person lets `rm -rf *` through, the git folder is still there to hold a snapshot.
                    let own = paths
                        .iter()
                        .filter(|path| self.ground().is_in_project(path))
                        .cloned()
                        .collect::<Vec<_>>();
                    self.deleted.extend(own);
                } else if *everything && act == DELETE_TREE && paths.len() > MAX_LISTED_FOLDERS {
                    self.judge_whole(act, under);
                } else {
                    paths.iter().for_each(|path| self.judge_path(act, path));
                    if matches!(act, Act::Delete { .. }) {
                        self.judge_sweep(under, *everything, paths);
                    }
                }
            }
            Place::Within(folder) if act != Act::Read => {
                self.judge_path(Act::Write, &folder.join(PLACEHOLDER.to_string()));
                if act == DELETE_TREE {
                    self.judge_unknown_delete(Some(&paths::real(folder)));
                }
            }
            Place::Unknown if act == DELETE_TREE => self.judge_unknown_delete(None),
            Place::Within(_) | Place::Unknown => {}
        }
    }

    /// A secret that is copied to another of the project's secret files is no more exposed than it was.
    pub fn judge_copy(&mut self, source: &'a Place, landing: &Path) {
        let is_own_secret = |path: &Path| {
            let path = paths::real(path);
            self.paths.judge(&path, Access::Read).is_some() && self.ground().is_in_project(&path)
        };
        if !matches!(source, Place::Path(path) if is_own_secret(path) && is_own_secret(landing)) {
            self.judge(Act::Read, source);
        }
    }

    fn judge_whole(&mut self, act: Act, path: &Path) {
        self.judge_path(act, path);
        if act == DELETE_TREE {
            self.judge_broad_delete(path, false);
        }
    }

    fn judge_path(&mut self, act: Act, path: &Path) {
        let access = match act {
            Act::Read => Access::Read,
            Act::Write | Act::Mode { recursive: false } => Access::Write,
            Act::Delete { .. } if is_cache(path) && self.ground().is_in_project(&entry(path)) => {
                return;
            }
            Act::WriteTree | Act::Mode { recursive: true } | Act::Move | Act::Delete { .. } => {
                Access::Remove
            }
        };
        if act == Act::Read {
            self.judge_settings_folder(path);
        } else if matches!(act, Act::Delete { .. })
            && path.is_file()
            && self.paths.judge(path, Access::Read).is_some()
            && self.ground().is_in_project(&entry(path))
        {
            self.secrets.push(entry(path));
        }
        let is_folder = access == Access::Remove
            && entry(path)
                .symlink_metadata()
                .is_ok_and(|metadata| metadata.is_dir());
        // Deleting a system folder is a person's call already, whatever happens to be installed in it.
        let is_asked = act == DELETE_TREE
            && is_system(path)
            && self
                .outside(&entry(path))
                .is_some_and(|finding| self.cx.config().is_on(finding.rule));
        // `rmdir` and a plain `rm` cannot take a folder's files with it.
        let is_listed = is_folder
            && !is_asked
            && act != (Act::Delete { recursive: false })
            && self.listed_folders < MAX_LISTED_FOLDERS;
        self.listed_folders += usize::from(is_listed);
        // A pattern such as `docs/**` covers a folder's content, whether or not there is any today.
        let any_content = || {
            self.paths
                .judge(&path.join(PLACEHOLDER.to_string()), Access::Write)
        };
        self.findings.extend(match access {
            _ if is_listed => self.paths.judge(&entry(path), access).or_else(any_content),
            _ if is_folder => self.paths.judge(path, Access::Write),
            _ => self.paths.judge(path, access),
        });
    }

    /// Searching or copying a folder such as `~/.ssh` reads the files in it.
    fn judge_settings_folder(&mut self, path: &Path) {
        let is_hidden = path
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        if is_hidden && path.parent() == env::home().as_deref() {
            let mut files = path.read_dir().into_iter().flatten().flatten();
            self.findings
                .extend(files.find_map(|file| self.paths.judge(&file.path(), Access::Read)));
        }
    }

    /// A wipe says it all, so nothing in it is judged path by path, unless the user has turned that rule off.
    fn is_wipe(&mut self, path: &Path) -> bool {
        let finding = self
            .ground()
            .judge_wipe(&entry(path))
            .filter(|finding| self.cx.config().is_on(finding.rule));
        finding.map(|finding| self.findings.push(finding)).is_some()
    }

    /// A delete by glob or by search. Where it starts counts too, since not every match may have been listed.
    fn judge_sweep(&mut self, under: &Path, everything: bool, matches: &[PathBuf]) {
        let under = paths::real(under);
        let is_start_in_doubt = everything || !self.ground().is_temp(&under);
        match self.outside(&under).filter(|_| is_start_in_doubt) {
            Some(finding) => self.findings.push(finding),
            None => {
                matches
                    .iter()
                    .for_each(|path| self.judge_broad_delete(path, everything));
                let files = matches
                    .iter()
                    .filter(|path| !everything && !is_cache(path) && path.is_file());
                let own: Vec<_> = files
                    .map(|path| entry(path))
                    .filter(|path| self.ground().is_in_project(path))
                    .collect();
                self.picked.extend(own);
            }
        }
    }

    /// A file that is picked out by name or pattern is deleted on purpose. One that goes `wholesale` may not be.
    fn judge_broad_delete(&mut self, path: &Path, wholesale: bool) {
        let path = entry(path);
        self.findings.extend(self.outside(&path));
        let is_folder = || {
            path.symlink_metadata()
                .is_ok_and(|metadata| metadata.is_dir())
        };
        if self.ground().is_in_project(&path) && !is_cache(&path) && (wholesale || is_folder()) {
            self.deleted.push(path);
        }
    }

    fn judge_unknown_delete(&mut self, folder: Option<&Path>) {
        let is_scratch = folder.is_some_and(|folder| self.paths.is_scratch(folder));
        match (
            self.ground().judge_unknown_delete(folder, is_scratch),
            folder,
        ) {
            (None, Some(folder)) => self.judge_broad_delete(folder, true),
            (finding, _) => self.findings.extend(finding),
        }
    }

    fn outside(&self, path: &Path) -> Option<Finding> {
        self.ground()
            .judge_broad_delete(path, self.paths.is_scratch(path))
    }

    fn ground(&self) -> &Ground {
        self.ground.get_or_init(|| {
            let repo = self.cx.repo();
            let tops = repo
                .into_iter()
                .flat_map(|repo| [Some(repo.root.as_path()), repo.main_root()])
                .flatten();
            Ground {
                root: self.cx.root().clone(),
                temp: places::temp_dirs()
                    .iter()
                    .map(|temp| paths::real(temp))
                    .collect(),
                home: env::home().map(|home| paths::real(&home)),
                repositories: tops.map(Path::to_owned).collect(),
                git_dir: repo.map(|repo| repo.common_dir.clone()),
            }
        })
    }
}

/// What removing `path` removes: a link itself, unless a final slash leads through it.
fn entry(path: &Path) -> PathBuf {
    if path.as_os_str().as_encoded_bytes().ends_with(b"/") {
        paths::real(path)
    } else {
        paths::real_entry(path)
    }
}
