//! Gemini CLI tells its hooks the session's id, but not its shells. Both are children of one process, so gate keeps the
//! id under that process.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::store::document::{self, Document};
use crate::store::session::Session;
use crate::sys::ancestry;

#[derive(Serialize, Deserialize)]
struct Client {
    session: String,
}

impl Document for Client {
    const VERSION: u32 = 1;
}

fn file(process: u32) -> PathBuf {
    Session::new("gemini clients").file(&format!("{process}.json"))
}

/// In a hook.
pub fn remember(session: String) -> Result<()> {
    match ancestry::parents().next() {
        Some(client) => document::save(&file(client), &Client { session }),
        None => Ok(()),
    }
}

/// In a hook, so that a later process with the same id is not taken for this one.
pub fn forget() {
    if let Some(client) = ancestry::parents().next() {
        let _ = std::fs::remove_file(file(client));
    }
}

/// In a shell.
pub fn find() -> Option<String> {
    for process in ancestry::parents() {
        if let Ok(Some(Client { session })) = document::load(&file(process)) {
            return Some(session);
        }
    }
    None
}
