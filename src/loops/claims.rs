//! Keeps the supervisors in a repository's worktrees from taking the same target or spec.
//!
//! A claim holds while its worktree's supervisor holds its lock, so a dead supervisor's claims are
//! free. It is a record, and not a lock of its own, because a worker's `gate loop next` claims on
//! its supervisor's behalf.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::engine::Engine;
use super::live::{self, LiveRun};
use super::state::{Loop, TargetState};
use crate::domain::time::Time;
use crate::store::document::{self, Document};
use crate::sys::clock;

/// How long a finished claim is kept.
const RETENTION: Duration = Duration::from_hours(7 * 24);

#[derive(Debug, Default, Serialize, Deserialize)]
struct Claims {
    /// By path, from the worktree's top.
    claims: BTreeMap<String, Claim>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Claim {
    /// From the git folder that all worktrees share.
    state_dir: PathBuf,
    /// When its run ended with commits. Runs that had started by then do not repeat that work.
    finished: Option<Time>,
}

impl Document for Claims {
    const VERSION: u32 = 1;
}

impl Engine {
    /// Claims the first of these paths that no other run has, and returns its position.
    pub fn claim_first(&self, paths: &[&str]) -> Result<Option<usize>> {
        let started = match LiveRun::recorded(&self.repo) {
            Some(run) => run.started,
            None => clock::now(),
        };
        document::update(&self.claims_file(), |Claims { claims }| {
            for (position, &path) in paths.iter().enumerate() {
                if let Some(claim) = claims.get(path)
                    && self.is_held_by_another_run(claim, started)
                {
                    continue;
                }
                let claim = Claim {
                    state_dir: self.claimant(),
                    finished: None,
                };
                claims.insert(path.to_owned(), claim);
                return Some(position);
            }
            None
        })
    }

    fn is_held_by_another_run(&self, claim: &Claim, own_start: Time) -> bool {
        if claim.state_dir == self.claimant() {
            return false;
        }
        match claim.finished {
            Some(finished) => finished > own_start,
            None => live::is_supervised(&self.repo.common_dir.join(&claim.state_dir)),
        }
    }

    pub fn release_claims(&self, has_commits: bool) -> Result<()> {
        let own = self.claimant();
        let now = clock::now();
        document::update(&self.claims_file(), |Claims { claims }| {
            for claim in claims.values_mut() {
                if has_commits && claim.state_dir == own && claim.finished.is_none() {
                    claim.finished = Some(now);
                }
            }
            claims.retain(|_, claim| match claim.finished {
                Some(finished) => finished.is_within(RETENTION, now),
                None => claim.state_dir != own,
            });
        })
    }

    /// Claims a target and puts it first in the queue. If other runs have them all, they are
    /// skipped.
    pub(super) fn claim_next_target(&self, state: &Loop) -> Result<()> {
        let mut indexes = Vec::new();
        let mut paths = Vec::new();
        for (index, target) in state.targets.iter().enumerate() {
            if target.state == TargetState::Queued {
                indexes.push(index);
                paths.push(target.name());
            }
        }
        if paths.is_empty() || state.target_path().is_some() {
            return Ok(());
        }
        if let Some(claimed) = self.claim_first(&paths)? {
            return self.apply(|state, _| state.targets.swap(indexes[0], indexes[claimed]));
        }
        self.update(|state, now| {
            for path in paths {
                state.skip_waiting(Some(path), "a run in another worktree has claimed it", now)?;
            }
            Ok(())
        })
    }

    fn claimant(&self) -> PathBuf {
        let folder = self.repo.state_dir();
        match folder.strip_prefix(&self.repo.common_dir) {
            Ok(relative) => relative.to_owned(),
            Err(_) => folder,
        }
    }

    fn claims_file(&self) -> PathBuf {
        self.repo.common_dir.join("gate/claims.json")
    }
}
