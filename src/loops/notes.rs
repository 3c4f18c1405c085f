//! What agents have learnt about this worktree. It outlives the loop that it was written in.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::git::Repo;
use crate::store::document::{self, Document};

const MAX_NOTES: usize = 200;

#[derive(Debug, Default, Serialize, Deserialize)]
struct Notes {
    /// Oldest first.
    notes: Vec<String>,
}

impl Document for Notes {
    const VERSION: u32 = 1;
}

pub fn add(repo: &Repo, note: &str) -> Result<()> {
    document::update(&file(repo), |Notes { notes }| {
        notes.retain(|old| old != note);
        notes.push(note.to_owned());
        notes.drain(..notes.len().saturating_sub(MAX_NOTES));
    })
}

/// The newest notes that fit in `budget` bytes, oldest first.
pub fn recent(repo: &Repo, budget: usize) -> Vec<String> {
    let Notes { mut notes } = document::load_or_default(&file(repo));
    let mut recent = Vec::new();
    let mut size = 0;
    while let Some(note) = notes.pop() {
        size += note.len();
        if size > budget {
            break;
        }
        recent.push(note);
    }
    recent.reverse();
    recent
}

fn file(repo: &Repo) -> PathBuf {
    repo.state_dir().join("notes.json")
}
