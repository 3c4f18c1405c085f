//! Shows what a call or a turn changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use similar::{ChangeTag, TextDiff};

use super::calls::{Entry, Project};
use super::store::{Blobs, Hash, Kind, Version};

/// After this the diff of one file is still right, but may be longer than it need be.
const DIFF_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Debug, Serialize)]
pub struct FileDiff {
    /// From the project's top, or absolute if it is outside.
    pub path: String,
    pub status: Status,
    /// In octal, or `link`.
    pub old_mode: Option<String>,
    pub new_mode: Option<String>,
    pub added: u64,
    pub removed: u64,
    /// The hunks of a unified diff.
    pub patch: Option<String>,
    /// Why there is no patch.
    pub hidden: Option<Hidden>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Added,
    Modified,
    Deleted,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Hidden {
    Secret,
    Binary,
    NotSaved,
}

/// `secrets` are the absolute paths that must not be shown, with the content that they have held.
/// That is not shown under any other name either.
pub fn of_entry(
    project: &Project,
    entry: &Entry,
    secrets: &BTreeMap<PathBuf, Vec<Hash>>,
) -> Vec<FileDiff> {
    let mut changes = Vec::new();
    let secret_content: Vec<Hash> = secrets.values().flatten().copied().collect();
    for (path, change) in entry.net_files() {
        let versions = [change.before, change.after].map(file_only);
        if versions[0] != versions[1] {
            changes.push((path, versions));
        }
    }
    let mut diffs = Vec::new();
    for (path, [before, after]) in changes {
        let mut diff = FileDiff::new(
            path.strip_prefix(&project.root).unwrap_or(&path),
            before,
            after,
        );
        let mut hashes = before.iter().chain(&after).flat_map(Version::hash);
        if secrets.contains_key(&path) || hashes.any(|hash| secret_content.contains(&hash)) {
            diff.hidden = Some(Hidden::Secret);
        } else if let Err(hidden) = diff.compare(&project.store.blobs, before, after) {
            diff.hidden = Some(hidden);
        }
        diffs.push(diff);
    }
    diffs
}

/// A changed file's text before and after the entry. It is empty where there was no file.
pub fn texts(project: &Project, entry: &Entry, file: &Path) -> Option<(String, String)> {
    let mut changes = entry.files.iter().filter(|change| change.path.0 == file);
    let first = changes.next()?;
    let last = changes.next_back().unwrap_or(first);
    let blobs = &project.store.blobs;
    Some((
        text(blobs, first.before).ok()?,
        text(blobs, last.after).ok()?,
    ))
}

fn file_only(version: Option<Version>) -> Option<Version> {
    version.filter(|version| !version.is_folder())
}

impl FileDiff {
    fn new(path: &Path, before: Option<Version>, after: Option<Version>) -> Self {
        let mode = |version: Version| match version.kind {
            Kind::Link => "link".to_owned(),
            _ => format!("{:o}", version.mode),
        };
        Self {
            path: path.to_string_lossy().into_owned(),
            status: match (before, after) {
                (None, _) => Status::Added,
                (_, None) => Status::Deleted,
                _ => Status::Modified,
            },
            old_mode: before.map(mode),
            new_mode: after.map(mode),
            added: 0,
            removed: 0,
            patch: None,
            hidden: None,
        }
    }

    fn compare(
        &mut self,
        blobs: &Blobs,
        before: Option<Version>,
        after: Option<Version>,
    ) -> Result<(), Hidden> {
        let old = text(blobs, before)?;
        let new = text(blobs, after)?;
        let diff = TextDiff::configure()
            .timeout(DIFF_TIMEOUT)
            .diff_lines(old.as_str(), new.as_str());
        for change in diff.iter_all_changes() {
            match change.tag() {
                ChangeTag::Insert => self.added += 1,
                ChangeTag::Delete => self.removed += 1,
                ChangeTag::Equal => {}
            }
        }
        self.patch = Some(diff.unified_diff().to_string());
        Ok(())
    }
}

fn text(blobs: &Blobs, version: Option<Version>) -> Result<String, Hidden> {
    let Some(version) = version else {
        return Ok(String::new());
    };
    let Some(Ok(content)) = version.hash().map(|hash| blobs.read(hash)) else {
        return Err(Hidden::NotSaved);
    };
    if content.contains(&0) {
        return Err(Hidden::Binary);
    }
    Ok(String::from_utf8_lossy(&content).into_owned())
}
