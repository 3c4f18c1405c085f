//! A run with no goal of its own works from `docs/PROMPT.md`, `docs/plan.md` and `docs/specs/`.
//!
//! The specs take turns. One is done when a worker finds nothing more to change for it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::domain::limits::MAX_TEXT;
use crate::git::Repo;
use crate::loops::Engine;
use crate::sys::files;

/// The goal of such a loop, by which a later run knows it.
pub const GOAL: &str =
    "Carry out the project's plan (docs/PROMPT.md, docs/plan.md and docs/specs/)";

pub struct Agenda {
    root: PathBuf,
    /// The instructions and the plan, by path. They are read once, so that no worker rewrites its successor's orders.
    pub orders: Vec<(String, String)>,
    /// The one that has waited longest is first. With no specs, a single item stands for the whole plan.
    items: Vec<Item>,
    /// The spec in hand and its text.
    pub spec: Option<(String, String)>,
}

struct Item {
    spec: Option<String>,
    progress: Progress,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Waiting,
    Begun,
    Done,
    /// Another worktree's run had it when this one last looked.
    Taken,
}

impl Agenda {
    pub fn for_goal(repo: &Repo, goal: &str) -> Result<Option<Self>> {
        if goal == GOAL {
            Self::read(repo)
        } else {
            Ok(None)
        }
    }

    /// `None` if the repository has none of these files.
    pub fn read(repo: &Repo) -> Result<Option<Self>> {
        let mut orders = Vec::new();
        for path in ["PROMPT.md", "plan.md"]
            .into_iter()
            .filter_map(|name| in_docs(repo, name))
        {
            orders.extend(text(&repo.root, &path)?.map(|text| (path, text)));
        }
        let list = |folder: String| {
            repo.git([
                "ls-files",
                "-z",
                "--cached",
                "--others",
                "--exclude-standard",
                "--",
                &folder,
            ])
            .literal()
            .paths()
        };
        let mut specs = in_docs(repo, "specs")
            .map(list)
            .transpose()?
            .unwrap_or_default();
        specs.retain(|path| {
            let name = path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .to_lowercase();
            !name.starts_with('.') && !name.starts_with("readme") && repo.root.join(path).is_file()
        });
        specs.sort();
        if orders.is_empty() && specs.is_empty() {
            return Ok(None);
        }
        let whole = specs.is_empty().then_some(None);
        let specs = specs
            .iter()
            .map(|path| Some(path.to_string_lossy().into_owned()))
            .chain(whole);
        let items = specs
            .map(|spec| Item {
                spec,
                progress: Progress::Waiting,
            })
            .collect();
        Ok(Some(Self {
            root: repo.root.clone(),
            orders,
            items,
            spec: None,
        }))
    }

    pub fn spec_path(&self) -> Option<&str> {
        self.spec.as_ref().map(|(path, _)| path.as_str())
    }

    /// Takes the next spec that this run can claim, if there is one.
    pub fn advance(&mut self, engine: &Engine) -> Result<()> {
        self.advance_by(|spec| Ok(engine.claim_first(&[spec])?.is_some()))
    }

    pub fn advance_by(&mut self, claim: impl Fn(&str) -> Result<bool>) -> Result<()> {
        self.spec = None;
        for at in 0..self.items.len() {
            let item = &mut self.items[at];
            if item.progress == Progress::Done {
                continue;
            }
            if let Some(spec) = &item.spec {
                if !claim(spec)? {
                    item.progress = Progress::Taken;
                    continue;
                }
                self.spec = Some((
                    spec.clone(),
                    text(&self.root, spec).ok().flatten().unwrap_or_default(),
                ));
            }
            item.progress = Progress::Begun;
            self.items[at..].rotate_left(1);
            break;
        }
        Ok(())
    }

    /// Notes that a worker found nothing to change. That is progress while a spec has yet to have its turn.
    pub fn close(&mut self) -> bool {
        let in_hand = self.spec.as_ref().map(|(path, _)| path);
        let item = self
            .items
            .iter_mut()
            .find(|item| item.spec.as_ref() == in_hand);
        item.map(|item| item.progress = Progress::Done).is_some() && self.has(Progress::Waiting)
    }

    pub fn is_done(&self) -> bool {
        self.has_had_its_turn() && !self.has(Progress::Begun)
    }

    pub fn has_had_its_turn(&self) -> bool {
        !self.has(Progress::Waiting)
    }

    pub fn is_all_taken(&self) -> bool {
        self.taken().len() == self.items.len()
    }

    pub fn taken(&self) -> Vec<&str> {
        let taken = self
            .items
            .iter()
            .filter(|item| item.progress == Progress::Taken);
        taken.filter_map(|item| item.spec.as_deref()).collect()
    }

    fn has(&self, progress: Progress) -> bool {
        self.items.iter().any(|item| item.progress == progress)
    }
}

/// The path of an entry of `docs`, in whichever letter case it has.
fn in_docs(repo: &Repo, name: &str) -> Option<String> {
    let entries = fs::read_dir(repo.root.join("docs"))
        .ok()?
        .flatten()
        .map(|entry| entry.file_name());
    let found = entries
        .filter(|found| found.eq_ignore_ascii_case(name))
        .min_by_key(|found| found != name)?;
    Some(format!("docs/{}", found.display()))
}

fn text(root: &Path, path: &str) -> Result<Option<String>> {
    let text = files::read_text(&root.join(path), MAX_TEXT)?;
    Ok(text
        .map(|text| text.replace("\r\n", "\n").trim().to_owned())
        .filter(|text| !text.is_empty()))
}
