//! The files that a turn changed: by its calls' checkpoints, or with those off, by its baseline.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::baseline::Baseline;
use super::record::Record;
use crate::checks::content::Content;
use crate::domain::role::{self, Role};
use crate::git::{Git, Repo, ignore};
use crate::undo::Version;
use crate::undo::calls::{History, Project};

pub struct Changes<'a> {
    repo: &'a Repo,
    /// From the top. Docs, caches and what git ignores are left out.
    pub files: Vec<PathBuf>,
    source: Source<'a>,
}

enum Source<'a> {
    Checkpoints {
        project: Box<Project>,
        before: BTreeMap<PathBuf, Option<Version>>,
    },
    Baseline(&'a Baseline),
}

impl<'a> Changes<'a> {
    pub fn of(repo: &'a Repo, session: &str, record: &'a Record) -> Result<Self> {
        let mut changes = match &record.baseline {
            Some(baseline) => Self {
                repo,
                files: baseline.changed(repo, &Content::without_filters(repo)?)?,
                source: Source::Baseline(baseline),
            },
            None => Self::from_checkpoints(repo, session, record)?,
        };
        changes.files.retain(|file| needs_checking(file));
        // Git refuses to say for a path behind a link or in a submodule. Such files then count.
        let ignored = ignore::ignored(Git::at(&repo.root), &changes.files).unwrap_or_default();
        changes.files.retain(|file| !ignored.contains(file));
        Ok(changes)
    }

    fn from_checkpoints(repo: &'a Repo, session: &str, record: &Record) -> Result<Self> {
        let project = Project::at(&repo.root);
        let history = History::read(&project)?;
        let mut calls = Vec::new();
        for call in history.calls(Some(session)) {
            if call.is_finished && call.time >= record.started {
                calls.push(call);
            }
        }
        let mut before = BTreeMap::new();
        if let Some(oldest) = calls.pop() {
            let mut whole = oldest.clone();
            for call in calls.into_iter().rev() {
                whole.merge(call.clone());
            }
            let net = whole.net_files();
            for path in whole.paths() {
                if let Ok(file) = path.strip_prefix(&repo.root)
                    && !file.starts_with(".git")
                {
                    before.insert(file.to_owned(), net[&path].before);
                }
            }
        }
        Ok(Self {
            repo,
            files: before.keys().cloned().collect(),
            source: Source::Checkpoints {
                project: Box::new(project),
                before,
            },
        })
    }

    /// What one of the files held when the turn began. `None` if it is new, or that was not kept.
    pub fn content_before(&self, file: &Path) -> Option<Vec<u8>> {
        match &self.source {
            Source::Checkpoints { project, before } => {
                let hash = before.get(file)?.as_ref()?.hash()?;
                project.store.blobs.read(hash).ok()
            }
            Source::Baseline(baseline) => {
                baseline.content(self.repo, &file.to_string_lossy()).ok()?
            }
        }
    }
}

fn needs_checking(file: &Path) -> bool {
    let name = file
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/");
    let is_prose = matches!(Role::of(&name), Role::Docs | Role::Instructions);
    !is_prose && !role::is_never_work(file)
}
