//! A run with no goal of its own works from `docs/PROMPT.md`, `docs/plan.md` and `docs/specs/`.
//!
//! The specs take turns. One is done when a worker finds nothing more to change for it.

use std::path::PathBuf;

use anyhow::Result;

use crate::domain::limits::MAX_TEXT;
use crate::git::{Repo, index};
use crate::sys::files;

/// The goal of such a loop, by which a later run recognizes it.
pub const GOAL: &str =
    "Carry out the project's plan (docs/PROMPT.md, docs/plan.md and docs/specs/)";

/// Every file is read once, so that no worker rewrites the next one's instructions.
pub struct Plan {
    /// `PROMPT.md` and `plan.md`.
    pub instructions: Vec<Document>,
    /// The one that has waited longest is first. With no specs, one item stands for the whole plan.
    items: Vec<Item>,
    /// Whether the last item is being worked on.
    has_current: bool,
}

pub struct Document {
    /// From the repository's top.
    pub path: String,
    /// Where it was read, which need not be the run's worktree.
    pub file: PathBuf,
    pub text: String,
}

struct Item {
    spec: Option<Document>,
    state: State,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Waiting,
    /// It has had a turn, and nothing has come of it.
    Tried,
    /// A change for it has been committed, and more may be needed.
    Committed,
    Done,
    /// A run in another worktree had it when this one last looked.
    Claimed,
}

impl Plan {
    pub fn for_goal(repo: &Repo, goal: &str) -> Result<Option<Self>> {
        if goal == GOAL {
            Self::read(repo)
        } else {
            Ok(None)
        }
    }

    /// `None` if the repository has none of these files.
    pub fn read(repo: &Repo) -> Result<Option<Self>> {
        let mut instructions = Vec::new();
        for name in ["PROMPT.md", "plan.md"] {
            if let Some(path) = find_in_docs(repo, name) {
                let document = Document::read(repo, path)?;
                if !document.text.is_empty() {
                    instructions.push(document);
                }
            }
        }
        let mut items = Vec::new();
        for path in spec_paths(repo)? {
            items.push(Item {
                spec: Some(Document::read_spec(repo, path)),
                state: State::Waiting,
            });
        }
        if items.is_empty() {
            if instructions.is_empty() {
                return Ok(None);
            }
            items.push(Item {
                spec: None,
                state: State::Waiting,
            });
        }
        Ok(Some(Self {
            instructions,
            items,
            has_current: false,
        }))
    }

    pub fn current_spec(&self) -> Option<&Document> {
        if !self.has_current {
            return None;
        }
        self.items.last()?.spec.as_ref()
    }

    /// Moves on to the next unfinished spec that `claim` grants, if there is one.
    pub fn advance(&mut self, claim: impl Fn(&str) -> Result<bool>) -> Result<()> {
        self.has_current = false;
        for index in 0..self.items.len() {
            let item = &mut self.items[index];
            if item.state == State::Done {
                continue;
            }
            let is_ours = match &item.spec {
                Some(spec) => claim(&spec.path)?,
                None => true,
            };
            if !is_ours {
                item.state = State::Claimed;
                continue;
            }
            if item.state != State::Committed {
                item.state = State::Tried;
            }
            self.items[index..].rotate_left(1);
            self.has_current = true;
            break;
        }
        Ok(())
    }

    pub fn mark_committed(&mut self) {
        self.mark_current(State::Committed);
    }

    /// A worker found nothing to change for the current spec.
    pub fn mark_done(&mut self) {
        self.mark_current(State::Done);
    }

    pub fn has_waiting(&self) -> bool {
        self.has(State::Waiting)
    }

    /// Whether each of this run's specs is done or has a commit.
    pub fn is_covered(&self) -> bool {
        !self.has(State::Waiting) && !self.has(State::Tried)
    }

    pub fn is_done(&self) -> bool {
        self.is_covered() && !self.has(State::Committed)
    }

    pub fn is_all_claimed(&self) -> bool {
        self.items.iter().all(|item| item.state == State::Claimed)
    }

    /// The specs that runs in other worktrees have.
    pub fn claimed(&self) -> Vec<&str> {
        let mut paths = Vec::new();
        for item in &self.items {
            if item.state == State::Claimed
                && let Some(spec) = &item.spec
            {
                paths.push(spec.path.as_str());
            }
        }
        paths
    }

    fn mark_current(&mut self, state: State) {
        if self.has_current
            && let Some(item) = self.items.last_mut()
        {
            item.state = state;
        }
    }

    fn has(&self, state: State) -> bool {
        self.items.iter().any(|item| item.state == state)
    }
}

impl Document {
    fn read(repo: &Repo, path: String) -> Result<Self> {
        let file = repo.root.join(&path);
        let text = files::read_text(&file, MAX_TEXT)?.unwrap_or_default();
        let text = text.replace("\r\n", "\n").trim().to_owned();
        Ok(Self { path, file, text })
    }

    /// A spec may be a picture or very long, and then the worker opens it itself.
    fn read_spec(repo: &Repo, path: String) -> Self {
        if let Ok(document) = Self::read(repo, path.clone()) {
            return document;
        }
        let file = repo.root.join(&path);
        let text = format!("[read it in {}]", file.display());
        Self { path, file, text }
    }
}

/// Sorted by name.
fn spec_paths(repo: &Repo) -> Result<Vec<String>> {
    let mut specs = Vec::new();
    let Some(folder) = find_in_docs(repo, "specs") else {
        return Ok(specs);
    };
    let absolute = repo.root.join(&folder);
    if !absolute.is_dir() {
        return Ok(specs);
    }
    for file in index::unignored_files(&absolute)? {
        let name = file
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        let is_spec = !name.starts_with('.') && !name.starts_with("readme");
        if is_spec && absolute.join(&file).is_file() {
            specs.push(format!("{folder}/{}", file.display()));
        }
    }
    Ok(specs)
}

/// The path of an entry of `docs` in any letter case. An exact match wins.
fn find_in_docs(repo: &Repo, name: &str) -> Option<String> {
    let mut found = None;
    for entry in files::entries(&repo.root.join("docs")) {
        let entry_name = entry.file_name().unwrap_or_default();
        if entry_name == name || (found.is_none() && entry_name.eq_ignore_ascii_case(name)) {
            found = Some(format!("docs/{}", entry_name.display()));
        }
    }
    found
}
