//! Keeps the supervisors in a repository's worktrees from taking the same target or spec.
//!
//! A claim holds while its worktree's supervisor holds its lock, so a dead one's frees itself. It is a record and not
//! a lock of its own because a worker's `gate loop next` claims on its supervisor's behalf.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Engine;
use super::live::{self, LiveRun};
use crate::domain::time::Time;
use crate::loops::state::{Loop, TargetState};
use crate::store::document::{self, Document};
use crate::sys::clock;

const KEPT: Duration = Duration::from_hours(7 * 24);

#[derive(Debug, Default, Serialize, Deserialize)]
struct Claims {
    /// By path, from the worktree's top.
    claims: BTreeMap<String, Claim>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Claim {
    /// From the git folder that all worktrees share.
    state_dir: PathBuf,
    /// When its run ended with commits. The runs that were going on beside it do not repeat that work.
    finished: Option<Time>,
}

impl Document for Claims {
    const VERSION: u32 = 1;
}

impl Engine {
    /// Claims the first of these paths that no other run has, and gives its position.
    pub fn claim_first(&self, paths: &[&str]) -> Result<Option<usize>> {
        let own = self.claimant();
        let started = LiveRun::recorded(&self.repo).map_or_else(clock::now, |run| run.started);
        let is_anothers = |claim: &Claim| {
            let is_alive = || live::is_supervised(&self.repo.common_dir.join(&claim.state_dir));
            claim.state_dir != own && claim.finished.map_or_else(is_alive, |at| at > started)
        };
        self.change_claims(|claims| {
            let free = paths
                .iter()
                .position(|path| !claims.get(*path).is_some_and(is_anothers))?;
            claims.insert(
                paths[free].to_owned(),
                Claim {
                    state_dir: own.clone(),
                    finished: None,
                },
            );
            Some(free)
        })
    }

    pub fn release_claims(&self, has_commits: bool) -> Result<()> {
        let (own, now) = (self.claimant(), clock::now());
        self.change_claims(|claims| {
            for claim in claims
                .values_mut()
                .filter(|claim| has_commits && claim.state_dir == own)
            {
                claim.finished.get_or_insert(now);
            }
            claims.retain(|_, claim| {
                claim
                    .finished
                    .map_or(claim.state_dir != own, |at| at.is_within(KEPT, now))
            });
        })
    }

    /// Puts a target that this run has claimed first in the queue. If other runs have them all, they are skipped.
    pub(super) fn claim_next_target(&self, state: &Loop) -> Result<()> {
        let targets = state
            .targets
            .iter()
            .enumerate()
            .filter(|(_, target)| target.state == TargetState::Queued);
        let (places, paths): (Vec<usize>, Vec<&str>) =
            targets.map(|(at, target)| (at, target.name())).unzip();
        if paths.is_empty() || state.target().is_some_and(|target| target.path.is_some()) {
            return Ok(());
        }
        let claimed = self.claim_first(&paths)?;
        self.update(|state, now| {
            let Some(claimed) = claimed else {
                let why = "a run in another worktree has claimed it";
                return paths
                    .iter()
                    .try_for_each(|path| state.skip_waiting(Some(path), why, now).map(drop));
            };
            state.targets.swap(places[0], places[claimed]);
            Ok(())
        })
    }

    fn claimant(&self) -> PathBuf {
        let folder = self.repo.state_dir();
        folder
            .strip_prefix(&self.repo.common_dir)
            .unwrap_or(&folder)
            .to_owned()
    }

    fn change_claims<T>(
        &self,
        change: impl FnOnce(&mut BTreeMap<String, Claim>) -> T,
    ) -> Result<T> {
        document::update(
            &self.repo.common_dir.join("gate/claims.json"),
            |file: &mut Claims| change(&mut file.claims),
        )
    }
}
