//! Moves gate 0.1's snapshots out of git's refs and objects.
//!
//! A ref goes only once its snapshot is in the private store, so this can be killed and repeated.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

use super::manifest::Snapshot;
use super::pack;
use crate::git::{Repo, branches, objects};
use crate::store::document::{self, Document};
use crate::sys::files;
use crate::undo::store::{Blobs, Content, Kind, Version};

const OLD_REFS: &str = "refs/gate/snapshots/";
const DONE_MARKER: &str = "migrated";
const MANIFEST: &str = "manifest.json";

/// A working copy in version 1 of the manifest.
#[derive(Deserialize)]
struct OldCopy {
    form: OldForm,
    digest: String,
    /// `None` for an ignored file, which lies beside the manifest under its digest.
    blob: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum OldForm {
    File(u32),
    Link,
}

/// It starts no process. A loose ref shows that the earlier gate has run again since.
pub fn is_needed(repo: &Repo, folder: &Path) -> bool {
    let mut loose_refs = files::entries(&repo.common_dir.join(OLD_REFS));
    folder.exists() && (!folder.join(DONE_MARKER).exists() || loose_refs.next().is_some())
}

pub fn run(repo: &Repo, folder: &Path, blobs: &Blobs) -> Result<()> {
    for snapshot_folder in files::entries(folder) {
        let text = fs::read(snapshot_folder.join(MANIFEST)).unwrap_or_default();
        if let Ok(manifest) = serde_json::from_slice::<Value>(&text)
            && manifest["version"] == 1
        {
            convert(repo, &snapshot_folder, manifest, blobs)?;
        }
    }
    for name in branches::refs_below(repo, &[OLD_REFS])?.keys() {
        let manifest = folder.join(&name[OLD_REFS.len()..]).join(MANIFEST);
        // Where the manifest is damaged, the ref is the only way left to the work.
        if document::load::<Snapshot>(&manifest).is_ok() {
            branches::set_ref(repo, name, None)?;
        }
    }
    files::write_state(&folder.join(DONE_MARKER), b"")
}

/// A snapshot that is damaged is left as it is.
fn convert(repo: &Repo, folder: &Path, mut manifest: Value, blobs: &Blobs) -> Result<()> {
    let Some(entries) = manifest["entries"].as_array_mut() else {
        return Ok(());
    };
    let mut copies = Vec::new();
    for entry in entries {
        if let Some(slot) = entry.get_mut("copy")
            && let Ok(copy) = OldCopy::deserialize(&*slot)
        {
            copies.push((copy, slot));
        }
    }
    let ids: Vec<String> = copies
        .iter()
        .flat_map(|(copy, _)| copy.blob.clone())
        .collect();
    let mut in_git = objects::read_all(repo, &ids)?.into_iter();
    for (copy, slot) in copies {
        let content = match copy.blob {
            Some(_) => in_git.next().flatten().map(|object| object.body),
            None => fs::read(folder.join(&copy.digest)).ok(),
        };
        let Some(content) = content else {
            return Ok(());
        };
        let (kind, mode) = match copy.form {
            OldForm::File(mode) => (Kind::File, mode),
            OldForm::Link => (Kind::Link, 0),
        };
        *slot = serde_json::to_value(Version {
            kind,
            mode,
            size: content.len() as u64,
            content: Content::Saved(blobs.save_bytes(&content)?),
        })?;
    }
    manifest["version"] = Snapshot::VERSION.into();
    let Ok(mut snapshot) = serde_json::from_value::<Snapshot>(manifest) else {
        return Ok(());
    };
    snapshot.pack = pack::save(repo, blobs, &snapshot.state, u64::MAX)?;
    document::save(&folder.join(MANIFEST), &snapshot)?;
    for file in files::entries(folder) {
        if !file.ends_with(MANIFEST) {
            fs::remove_file(file)?;
        }
    }
    Ok(())
}
