//! What tint keeps between prompts: the user's override, and which terminals have taken on the base colour.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::store::document::{self, Document};
use crate::sys::{env, files, places};

/// Terminals close without notice, so the oldest are forgotten.
const MAX_TERMINALS: usize = 64;

#[derive(Default, Serialize, Deserialize)]
struct Override {
    color: Option<String>,
}

impl Document for Override {
    const VERSION: u32 = 1;
}

#[derive(Default, Serialize, Deserialize)]
struct Terminals {
    with_base_color: Vec<u32>,
}

impl Document for Terminals {
    const VERSION: u32 = 1;
}

/// my-gate's override counts until gate's own is first set or cleared.
pub fn stored_override() -> Option<String> {
    match document::load::<Override>(&file("override.json")) {
        Ok(Some(stored)) => stored.color,
        Ok(None) => files::read_small(&my_gates_home()?.join("gate/tint-override")),
        Err(_) => None,
    }
}

fn my_gates_home() -> Option<PathBuf> {
    for variable in ["AI_HOME", "AI"] {
        if let Some(folder) = env::path(variable) {
            return Some(folder);
        }
    }
    Some(env::home()?.join(".ai"))
}

pub fn store_override(color: Option<&str>) -> Result<()> {
    let color = color.map(String::from);
    document::save(&file("override.json"), &Override { color })
}

pub(super) fn has_base_color(terminal: u32) -> bool {
    let terminals: Terminals = document::load_or_default(&file("terminals.json"));
    terminals.with_base_color.contains(&terminal)
}

pub(super) fn keep_base_color(terminal: u32) -> Result<()> {
    document::update(&file("terminals.json"), |terminals: &mut Terminals| {
        terminals.with_base_color.insert(0, terminal);
        terminals.with_base_color.truncate(MAX_TERMINALS);
    })
}

fn file(name: &str) -> PathBuf {
    places::state_dir().join("tint").join(name)
}
