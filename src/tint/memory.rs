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
    match document::load::<Override>(&file("override.json")).ok()? {
        Some(stored) => stored.color,
        None => {
            let base = env::path("AI_HOME")
                .or_else(|| env::path("AI"))
                .or_else(|| Some(env::home()?.join(".ai")))?;
            files::read_text(&base.join("gate").join("tint-override"), 1 << 10).ok()?
        }
    }
}

pub fn store_override(color: Option<&str>) -> Result<()> {
    document::save(
        &file("override.json"),
        &Override {
            color: color.map(String::from),
        },
    )
}

/// Whether the terminal has taken on the base colour, before or `now`.
pub(super) fn has_base_color(terminal: u32, now: bool) -> bool {
    let file = file("terminals.json");
    let before = document::load_or_default::<Terminals>(&file)
        .with_base_color
        .contains(&terminal);
    if now && !before {
        // A prompt has nobody to tell, and the colour is right for this time in any case.
        let _ = document::update(&file, |terminals: &mut Terminals| {
            terminals.with_base_color.insert(0, terminal);
            terminals.with_base_color.truncate(MAX_TERMINALS);
        });
    }
    before || now
}

fn file(name: &str) -> PathBuf {
    places::state_dir().join("tint").join(name)
}
