//! What was typed after `/loopgoal`. The hook that saw it leaves it here, and the agent's next command picks it up.
//!
//! So the goal never crosses a shell, and the checks, which may be slow, never run inside a hook.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::domain::text::digest;
use crate::domain::time::Time;
use crate::git::Repo;
use crate::loops::state::command::LoopOptions;
use crate::store::document::{self, Document};
use crate::sys::clock;

const LIFETIME: Duration = Duration::from_mins(30);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Request {
    pub order: LoopOptions,
    /// Whether the event proves that a person typed it.
    pub by_person: bool,
    pub host: String,
    /// What its paths start from.
    pub cwd: PathBuf,
    pub time: Time,
}

impl Document for Request {
    const VERSION: u32 = 1;
}

/// A host may report one prompt twice, in either order, and prove its source only once.
pub fn leave(repo: &Repo, session: &str, request: &Request) -> Result<()> {
    match find(repo, session) {
        Some(earlier) if earlier.by_person && earlier.order == request.order => Ok(()),
        _ => document::save(&file(repo, session), request),
    }
}

pub(super) fn find(repo: &Repo, session: &str) -> Option<Request> {
    let request: Request = document::load(&file(repo, session)).ok()??;
    if !request.time.is_within(LIFETIME, clock::now()) {
        return None;
    }
    Some(request)
}

pub fn withdraw(repo: &Repo, session: &str) {
    let _ = std::fs::remove_file(file(repo, session));
}

fn file(repo: &Repo, session: &str) -> PathBuf {
    repo.state_dir()
        .join(format!("loop-request-{:.16}.json", digest([session])))
}
