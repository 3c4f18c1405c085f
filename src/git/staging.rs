//! Index entries in a form that can be stored, and writing them back.

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::hookless::git;
use super::repo::Repo;

const SUBMODULE_MODE: &str = "160000";

/// What the index has for one path: nothing, one stage, a conflict's stages, or `git add -N`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct IndexEntry {
    pub stages: Vec<Stage>,
    pub intent_to_add: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stage {
    pub number: u8,
    pub mode: String,
    pub object: String,
}

impl IndexEntry {
    /// A submodule's commit is in another repository, and is left out.
    pub fn blobs(&self) -> impl Iterator<Item = &String> {
        let files = self
            .stages
            .iter()
            .filter(|stage| stage.mode != SUBMODULE_MODE);
        files.map(|stage| &stage.object)
    }
}

/// Replaces these paths' entries. Call [`finish_writing`] once the files are in place.
pub fn write(repo: &Repo, entries: &[(&Path, &IndexEntry)]) -> Result<()> {
    if entries.is_empty() {
        return Ok(());
    }
    // Mode 0 removes all of a path's stages. It needs an id of this repository's length.
    let any_id = git(repo, ["hash-object", "--stdin"]).text()?;
    let mut input = Vec::new();
    for (path, _) in entries {
        push_record(&mut input, &format!("0 {any_id}"), path);
    }
    for (path, entry) in entries {
        for stage in &entry.stages {
            let fields = format!("{} {} {}", stage.mode, stage.object, stage.number);
            push_record(&mut input, &fields, path);
        }
    }
    git(repo, ["update-index", "-z", "--index-info"])
        .input(input)
        .run()
}

/// Repeats each `git add -N`, which needs its file on disk.
pub fn finish_writing(repo: &Repo, entries: &[(&Path, &IndexEntry)]) -> Result<()> {
    let mut intended = Vec::new();
    for (path, entry) in entries {
        if entry.intent_to_add && repo.root.join(path).symlink_metadata().is_ok() {
            intended.push(path);
        }
    }
    if intended.is_empty() {
        return Ok(());
    }
    git(repo, ["add", "--intent-to-add", "--force"])
        .args(["--pathspec-from-file=-", "--pathspec-file-nul"])
        .literal()
        .input_paths(intended)
        .run()
}

/// Updates the files' times in the index. It runs filters, as `git status` does.
pub fn refresh(repo: &Repo) -> Result<()> {
    // The exit code only says whether files differ from the index.
    git(repo, ["update-index", "-q", "--unmerged", "--refresh"]).succeeds()?;
    Ok(())
}

fn push_record(input: &mut Vec<u8>, fields: &str, path: &Path) {
    let parts: Vec<&[u8]> = path.iter().map(|part| part.as_encoded_bytes()).collect();
    input.extend(fields.as_bytes());
    input.push(b'\t');
    input.extend(parts.join(&b'/'));
    input.push(0);
}
