//! What `register` found empty or missing and filled in, so that `unregister` can put it back as it was.
//!
//! A project's record comes with the repository, so nothing in it is trusted to be more than an empty value.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::change::Change;
use super::site::Site;
use crate::store::document::{self, Document};

/// By the name of the hook file.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Originals {
    files: BTreeMap<String, Original>,
}

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Original {
    pub was_missing: bool,
    /// The empty object, with its line ends, that was added to a file that held no value.
    pub added_root: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub added_version: bool,
    /// Each empty value as it was written, such as `[ ]` or `null`, by its keys joined with `/`.
    pub empty_values: BTreeMap<String, String>,
}

impl Document for Originals {
    const VERSION: u32 = 1;
}

impl Originals {
    pub fn load(site: &Site) -> Result<Self> {
        Ok(document::load_to_replace(&path(site))?.unwrap_or_default())
    }

    pub fn of(&self, file: &str) -> Original {
        self.files.get(file).cloned().unwrap_or_default()
    }

    pub fn set(&mut self, file: &str, original: Original) {
        if original != Original::default() {
            self.files.insert(file.to_owned(), original);
        }
    }

    /// The change that stores this in place of `before`, if that takes one.
    pub fn plan_save(&self, site: &Site, before: &Self) -> Option<Change> {
        let path = path(site);
        if self.files.is_empty() && path.exists() {
            let top = site.folder.clone();
            return Some(Change::Remove { path, top });
        }
        if self == before {
            return None;
        }
        let stored = json!({"version": Self::VERSION, "files": self.files});
        Some(Change::Install {
            path,
            text: format!("{stored:#}\n"),
            edited: false,
        })
    }
}

fn path(site: &Site) -> PathBuf {
    site.own_folder().join("originals.json")
}
