//! Lines for the person that came up at an event whose messages the host does not show.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::document::{self, Document};
use super::mark::file_name;
use super::session;

/// A fan-out that nobody is watching must not pile up a page of them.
const MAX_LINES: usize = 10;

#[derive(Default, Serialize, Deserialize)]
struct Held {
    lines: Vec<String>,
}

impl Document for Held {
    const VERSION: u32 = 1;
}

/// Keeps each line once.
pub fn hold(session: &str, lines: Vec<String>) {
    let _ = document::update(&file(session), |held: &mut Held| {
        for line in lines {
            if held.lines.len() < MAX_LINES && !held.lines.contains(&line) {
                held.lines.push(line);
            }
        }
    });
}

/// Of the hooks that race for the lines, one gets them.
pub fn take(session: &str) -> Vec<String> {
    let file = file(session);
    if document::load_or_default::<Held>(&file).lines.is_empty() {
        return Vec::new();
    }
    document::update(&file, |held: &mut Held| std::mem::take(&mut held.lines)).unwrap_or_default()
}

fn file(session: &str) -> PathBuf {
    session::folder()
        .join(file_name(session))
        .join("notices.json")
}
