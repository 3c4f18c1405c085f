//! How a run ended. This is the form of `gate run --json`.

use std::path::PathBuf;

use serde::Serialize;

use super::launch::Launcher;
use super::worktree::Worktree;
use crate::domain::exit::Exit;
use crate::loops::state::{Loop, Outcome, Status};
use crate::loops::{Reply, Spent};
use crate::sys::paths;

#[derive(Serialize)]
pub struct Summary {
    /// What `gate loop status` says of the loop.
    #[serde(flatten)]
    pub status: Reply,
    pub agent: String,
    pub workers: u32,
    #[serde(flatten)]
    pub spent: Spent,
    pub logs: PathBuf,
    pub worktree: Option<Worktree>,
    /// The shell commands that the workers' client did not let them run.
    pub refused_commands: Vec<String>,
    /// Whether `[run] allow` has an effect on this agent.
    #[serde(skip)]
    pub can_allow_commands: bool,
    /// The loop's commits, oldest first.
    #[serde(skip)]
    pub commits: Vec<String>,
}

impl Summary {
    pub(super) fn new(mut status: Reply, state: &Loop, launcher: Launcher) -> Self {
        status.exit = exit_code(state);
        let mut verified: Vec<_> = state.verified().collect();
        verified.sort_by_key(|evidence| evidence.iteration);
        let mut commits = Vec::new();
        for evidence in verified {
            commits.extend(evidence.commit.clone());
        }
        Self {
            status,
            can_allow_commands: launcher.agent.takes_allowed_commands(),
            agent: launcher.agent.name,
            workers: launcher.workers,
            spent: launcher.live.spent,
            logs: paths::lossy(launcher.logs.folder()),
            worktree: None,
            refused_commands: launcher.refused_commands,
            commits,
        }
    }
}

fn exit_code(state: &Loop) -> Exit {
    match state.status {
        Status::Ended(Outcome::GoalReached) => Exit::Fine,
        Status::Ended(Outcome::Blocked) if lacks_a_verifier(state) => Exit::HostLacksCapability,
        _ => Exit::Failed,
    }
}

fn lacks_a_verifier(state: &Loop) -> bool {
    for target in &state.targets {
        if let Some(parking) = target.state.parking()
            && parking.exit() == Exit::HostLacksCapability
        {
            return true;
        }
    }
    false
}
