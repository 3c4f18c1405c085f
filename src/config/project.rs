//! Finds and reads a project's file. Git is asked only if the file has a mistake, or in a sparse checkout.

use std::path::{Path, PathBuf};

use super::parse::parse;
use super::parsed::{Parsed, ValidCopy};
use super::problem::Problem;
use super::settings::{Owner, Settings};
use crate::domain::limits::MAX_TEXT;
use crate::domain::text::digest;
use crate::git::{Repo, history, objects, versions};
use crate::sys::files;

/// The project's file, relative to its root.
pub const PROJECT_FILE: &str = ".gate/config.toml";

#[derive(Debug, Clone)]
pub struct Project {
    /// The folder that its patterns start from.
    pub root: PathBuf,
    /// It is not on disk if a sparse checkout leaves it out.
    pub file: PathBuf,
    pub settings: Settings,
}

impl Project {
    /// The nearest project at or above `path`: its root and its file.
    ///
    /// A linked worktree with no file of its own is under the main worktree's.
    pub fn locate(path: &Path) -> Option<(PathBuf, PathBuf)> {
        let project_at = |root: &Path| Some((root.to_owned(), root.join(PROJECT_FILE)));
        // The folders of the current repository that have no file on disk, nearest first.
        let mut passed = Vec::new();
        for folder in path.ancestors() {
            if has_file(folder) {
                if !passed.is_empty()
                    && let Some(repo) = Repo::around(folder)
                    && let Some(nearer) = first_left_out(&repo, &passed)
                {
                    return project_at(nearer);
                }
                return project_at(folder);
            }
            passed.push(folder);
            let Some(repo) = Repo::at(folder) else {
                continue;
            };
            if let Some(root) = first_left_out(&repo, &passed) {
                return project_at(root);
            }
            if let Some(main) = repo.main_root()
                && has_file(main)
            {
                return Some((folder.to_owned(), main.join(PROJECT_FILE)));
            }
            passed.clear();
        }
        None
    }

    /// Reads what [`Self::locate`] found.
    pub fn read(root: PathBuf, file: PathBuf, problems: &mut Vec<Problem>) -> Self {
        let parsed = match files::read_text(&file, MAX_TEXT) {
            Ok(Some(text)) => parse(&text, Owner::Project),
            Ok(None) if file.is_symlink() => Parsed::unreadable("it is a link to a missing file"),
            Ok(None) => parse_left_out(&file),
            Err(error) => Parsed::unreadable(error.root_cause()),
        };
        let mut earlier = None;
        if !parsed.is_valid()
            && let Some((repo, path)) = place_in_repo(&file)
        {
            earlier = newest_valid_copy(&repo, "HEAD", &path);
        }
        Self {
            settings: parsed.finish(&file, earlier, problems),
            root,
            file,
        }
    }

    /// The projects around this one in its repository, nearest first. At a repository's top this costs one `stat`.
    pub(super) fn read_outer(&self, problems: &mut Vec<Problem>) -> Vec<Self> {
        let mut projects = Vec::new();
        let mut inner_root = self.root.clone();
        while !inner_root.join(".git").exists()
            && let Some(repo) = Repo::around(&inner_root)
            && let Some((root, file)) = inner_root.parent().and_then(Self::locate)
            && root.starts_with(&repo.root)
        {
            let mut project = Self::read(root.clone(), file, problems);
            project.settings.anchor_fences(&root);
            projects.push(project);
            inner_root = root;
        }
        projects
    }
}

impl Settings {
    /// What the project file at `path` says in `commit`, where its content is `text`.
    pub fn at_commit(
        repo: &Repo,
        commit: &str,
        path: &str,
        text: &str,
        problems: &mut Vec<Problem>,
    ) -> Self {
        let parsed = parse(text, Owner::Project);
        let mut earlier = None;
        if !parsed.is_valid() {
            earlier = newest_valid_copy(repo, commit, path);
        }
        parsed.finish(&repo.root.join(path), earlier, problems)
    }
}

fn has_file(root: &Path) -> bool {
    root.join(PROJECT_FILE).symlink_metadata().is_ok()
}

/// The first of these folders that has a committed project file, if the checkout is sparse.
fn first_left_out<'a>(repo: &Repo, folders: &[&'a Path]) -> Option<&'a Path> {
    if !versions::is_sparse(repo) {
        return None;
    }
    let files: Vec<PathBuf> = folders
        .iter()
        .map(|folder| folder.join(PROJECT_FILE))
        .collect();
    let committed = versions::committed(repo, &files).ok()?;
    let first = files.iter().position(|file| committed.contains(file))?;
    Some(folders[first])
}

fn parse_left_out(file: &Path) -> Parsed {
    if let Some((repo, path)) = place_in_repo(file)
        && let Some(text) = versions::local_text(&repo, "HEAD", &path)
    {
        return parse(&text, Owner::Project);
    }
    Parsed::unreadable(
        "it is not checked out, and git has not downloaded it; add its folder with `git sparse-checkout add`",
    )
}

/// The repository that holds `file`, and git's name for the file.
fn place_in_repo(file: &Path) -> Option<(Repo, String)> {
    let repo = Repo::around(file.parent()?)?;
    let path = file.strip_prefix(&repo.root).ok()?.to_string_lossy();
    let path = path.replace(std::path::MAIN_SEPARATOR, "/");
    Some((repo, path))
}

fn newest_valid_copy(repo: &Repo, revision: &str, path: &str) -> Option<ValidCopy> {
    let tip = objects::commit_id(repo, revision).ok()??;
    // Searching a long history takes seconds, so the answer is kept: the tip's id, then the commit's if there is one.
    let cache = repo
        .state_dir()
        .join(format!("valid-config-{:.16}", digest([path])));
    let cached = files::read_small(&cache).unwrap_or_default();
    match cached.strip_prefix(&tip) {
        Some("") => return None,
        Some(commit) => return valid_copy_in(repo, commit.trim(), path),
        None => {}
    }
    if let Some(copy) = valid_copy_in(repo, &tip, path) {
        return Some(copy);
    }
    for commit in history::commits_changing(repo, &tip, path).ok()? {
        if let Some(copy) = valid_copy_in(repo, &commit, path) {
            let _ = files::write_state(&cache, format!("{tip} {commit}").as_bytes());
            return Some(copy);
        }
    }
    let _ = files::write_state(&cache, tip.as_bytes());
    None
}

fn valid_copy_in(repo: &Repo, commit: &str, path: &str) -> Option<ValidCopy> {
    let parsed = parse(&versions::local_text(repo, commit, path)?, Owner::Project);
    if !parsed.is_valid() {
        return None;
    }
    Some(ValidCopy {
        name: format!("the copy in commit {commit:.10}"),
        settings: parsed.settings,
    })
}
