//! The files at the start of a turn, for a user who has turned checkpoints off. It holds ids, and no content.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::checks::content::Content;
use crate::git::{Repo, objects};

/// Each file's id, by its path from the top.
type Ids = BTreeMap<String, String>;

#[derive(Serialize, Deserialize)]
pub struct Baseline {
    head: Option<String>,
    /// The files that differed from `head`. A deleted one has no id.
    uncommitted: BTreeMap<String, Option<String>>,
}

impl Baseline {
    pub fn take(repo: &Repo) -> Result<Self> {
        let head = objects::commit_id(repo, "HEAD")?;
        let committed = committed(repo, head.as_deref())?;
        let on_disk = on_disk(&Content::without_filters(repo)?);
        Ok(Self {
            head,
            uncommitted: differences(&committed, &on_disk),
        })
    }

    /// The files that differ now, from the top.
    pub fn changed(&self, repo: &Repo, now: &Content) -> Result<Vec<PathBuf>> {
        let mut before = committed(repo, self.head.as_deref())?;
        for (path, id) in &self.uncommitted {
            match id {
                Some(id) => before.insert(path.clone(), id.clone()),
                None => before.remove(path),
            };
        }
        let changed = differences(&before, &on_disk(now));
        Ok(changed.into_keys().map(PathBuf::from).collect())
    }

    /// The content that a file had. Git has none of unstaged edits, so the committed content stands in for those.
    pub fn content(&self, repo: &Repo, path: &str) -> Result<Option<Vec<u8>>> {
        let mut names = Vec::new();
        match self.uncommitted.get(path) {
            Some(None) => return Ok(None),
            Some(Some(id)) => names.push(id.clone()),
            None => {}
        }
        if let Some(head) = &self.head
            && !path.contains('\n')
        {
            names.push(format!("{head}:{path}"));
        }
        let found = objects::read_all(repo, &names)?
            .into_iter()
            .flatten()
            .next();
        Ok(found.map(|object| object.body))
    }
}

fn committed(repo: &Repo, head: Option<&str>) -> Result<Ids> {
    let mut ids = Ids::new();
    if let Some(head) = head {
        for (path, version) in objects::files_in(repo, head)? {
            ids.insert(path.to_string_lossy().into_owned(), version.id);
        }
    }
    Ok(ids)
}

fn on_disk(content: &Content) -> Ids {
    let mut ids = Ids::new();
    for (path, id) in content.ids() {
        ids.insert(String::from_utf8_lossy(path).into_owned(), id.to_owned());
    }
    ids
}

/// The new id of each file that differs.
fn differences(old: &Ids, new: &Ids) -> BTreeMap<String, Option<String>> {
    let mut differences = BTreeMap::new();
    for path in old.keys().chain(new.keys()) {
        if old.get(path) != new.get(path) {
            differences.insert(path.clone(), new.get(path).cloned());
        }
    }
    differences
}
