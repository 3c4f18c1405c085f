//! Reads the files of a git tree.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::domain::change::{Change, Version};
use crate::git::{Repo, objects};
use crate::rules::test_changes::{self, FileVersions, TestChange};
use crate::sys::files;

pub struct Tree<'a> {
    pub repo: &'a Repo,
    pub id: String,
    pub files: BTreeMap<PathBuf, Version>,
}

impl<'a> Tree<'a> {
    pub fn read(repo: &'a Repo, id: &str) -> Result<Self> {
        Ok(Self {
            repo,
            id: id.to_owned(),
            files: objects::files_in(repo, id)?,
        })
    }

    pub fn has(&self, path: impl AsRef<Path>) -> bool {
        self.files.contains_key(path.as_ref())
    }

    pub fn has_folder(&self, folder: &Path) -> bool {
        let mut following = self.files.range(folder.to_owned()..);
        following
            .next()
            .is_some_and(|(path, _)| path.starts_with(folder))
    }

    /// Empty where there is no such file.
    pub fn text(&self, path: &Path) -> Result<String> {
        Ok(self.texts(&[path])?.remove(0))
    }

    pub fn texts(&self, paths: &[&Path]) -> Result<Vec<String>> {
        let versions: Vec<_> = paths.iter().map(|path| self.files.get(*path)).collect();
        texts_of(self.repo, &versions)
    }
}

/// The tests that a change between two trees removed, switched off or altered.
pub fn changed_tests(repo: &Repo, change: &Change) -> Result<Vec<TestChange>> {
    let mut paths = Vec::new();
    let mut versions = Vec::new();
    for file in &change.files {
        let sides = match &file.renamed_from {
            Some(old_path) => vec![
                (old_path, Some(&file.old), None),
                (&file.path, None, Some(&file.new)),
            ],
            None => vec![(&file.path, Some(&file.old), Some(&file.new))],
        };
        for (path, old, new) in sides {
            let path = path.to_string_lossy().into_owned();
            if test_changes::may_hold_tests(&path) {
                paths.push(path);
                versions.extend([old, new]);
            }
        }
    }
    let mut texts = texts_of(repo, &versions)?.into_iter();
    let mut files = Vec::new();
    for path in paths {
        let old = texts.next().unwrap_or_default();
        let new = texts.next().unwrap_or_default();
        files.push(FileVersions { path, old, new });
    }
    Ok(test_changes::changed_tests(&files))
}

fn texts_of(repo: &Repo, versions: &[Option<&Version>]) -> Result<Vec<String>> {
    let mut ids = Vec::new();
    for version in versions {
        ids.push(match version {
            Some(version) if !version.is_submodule() => version.id.as_str(),
            // No object has this name.
            _ => "refs/gate/none",
        });
    }
    let mut texts = Vec::new();
    for object in objects::read_all(repo, &ids)? {
        texts.push(match object {
            Some(object) => files::decode(&object.body).into_owned(),
            None => String::new(),
        });
    }
    Ok(texts)
}
