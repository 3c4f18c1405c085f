//! Lines for the person or the agent that came up when there was no way to show them.

use std::path::{Path, PathBuf};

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
    hold_in(&file(session, "notices.json"), lines);
}

pub fn hold_for_agent(session: &str, line: String) {
    hold_in(&file(session, "agent-notices.json"), vec![line]);
}

fn hold_in(file: &Path, lines: Vec<String>) {
    let _ = document::update(file, |held: &mut Held| {
        for line in lines {
            if held.lines.len() < MAX_LINES && !held.lines.contains(&line) {
                held.lines.push(line);
            }
        }
    });
}

/// Of the hooks that race for the lines, one gets them.
pub fn take(session: &str) -> Vec<String> {
    take_from(&file(session, "notices.json"))
}

pub fn take_for_agent(session: &str) -> Vec<String> {
    take_from(&file(session, "agent-notices.json"))
}

fn take_from(file: &Path) -> Vec<String> {
    if document::load_or_default::<Held>(file).lines.is_empty() {
        return Vec::new();
    }
    document::update(file, |held: &mut Held| std::mem::take(&mut held.lines)).unwrap_or_default()
}

fn file(session: &str, name: &str) -> PathBuf {
    session::folder().join(file_name(session)).join(name)
}
