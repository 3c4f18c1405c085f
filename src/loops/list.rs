//! `gate loop list`: the open or last loop of each worktree.

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::live::LiveRun;
use super::spent::LoopSpending;
use super::state::Status;
use super::store;
use crate::domain::time::Time;
use crate::git::{Repo, branches, worktrees};
use crate::sys::paths;

#[derive(Debug, Default, Serialize)]
pub struct Listing {
    pub loops: Vec<ListedLoop>,
    /// One for each worktree whose loop could not be read.
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct ListedLoop {
    pub id: String,
    pub status: Status,
    /// Why it ended.
    pub reason: Option<String>,
    pub goal: String,
    pub started: Time,
    pub worktree: PathBuf,
    /// The one that is checked out there.
    pub branch: Option<String>,
    pub verified: usize,
    /// These three are known only once a worker of `gate run` has ended.
    pub agent: Option<String>,
    pub tokens: Option<u64>,
    pub cost: Option<f64>,
    /// What its supervisor is doing, if one is alive.
    pub run: Option<LiveRun>,
    /// Its supervisor has died. `gate run` in its worktree resumes it.
    pub interrupted: bool,
}

pub fn list(repo: &Repo) -> Result<Listing> {
    let mut listing = Listing::default();
    for worktree in worktrees::list(repo)? {
        match describe(&worktree) {
            Ok(listed) => listing.loops.extend(listed),
            Err(error) => listing
                .warnings
                .push(format!("{}: {error:#}", worktree.root.display())),
        }
    }
    Ok(listing)
}

fn describe(repo: &Repo) -> Result<Option<ListedLoop>> {
    let Some(saved) = store::load(repo)? else {
        return Ok(None);
    };
    let state = saved.state;
    let run = LiveRun::current(repo);

    let mut listed = ListedLoop {
        id: state.id.clone(),
        status: state.status,
        reason: state.ending().map(str::to_owned),
        goal: state.terms.goal.clone(),
        started: state.started,
        worktree: paths::lossy(&repo.root),
        branch: branches::current(repo)?,
        verified: state.verified().count(),
        agent: None,
        tokens: None,
        cost: None,
        interrupted: state.is_open() && run.is_none() && LiveRun::recorded(repo).is_some(),
        run,
    };
    if let Some(spending) = LoopSpending::of(repo, &state.id) {
        listed.agent = Some(spending.agent);
        listed.tokens = Some(spending.spent.tokens);
        listed.cost = spending.spent.cost;
    }
    Ok(Some(listed))
}
