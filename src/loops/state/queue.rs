//! The targets: what is queued, and what came of each.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Happening, Loop, Refusal, Tier};
use crate::domain::exit::Exit;
use crate::domain::time::Time;

/// More than any bounded loop gets through, and few enough for a hook to read at once.
const MAX_TARGETS: usize = 1000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Target {
    /// A file or folder, from the repository's top. With none, the target is whatever changes.
    pub path: Option<String>,
    pub note: Option<String>,
    #[serde(flatten)]
    pub state: TargetState,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum TargetState {
    Queued,
    Active,
    Verified {
        evidence: Evidence,
    },
    Skipped {
        why: String,
    },
    Parked(Parking),
    /// A person has approved its parked change, which comes back at its turn.
    Approved {
        change: Wait,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub iteration: u32,
    pub subject: String,
    pub commit: Option<String>,
    pub files: Vec<String>,
    pub tier: Tier,
    /// The checks that passed on it.
    pub passed: Vec<String>,
    /// Those that failed, as they have since the start.
    pub still_failing: Vec<String>,
    /// The id of the verifier that approved it.
    pub verifier: Option<String>,
    pub approved_by_human: bool,
    /// Tests that it deleted or disabled.
    pub weakened_tests: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "reason", rename_all = "snake_case")]
pub enum Parking {
    /// It failed too often.
    Failed {
        snapshot: Option<String>,
    },
    /// The user has uncommitted changes in it.
    UserChanges,
    NeedsApproval(Wait),
    /// It needs a verifier, and the host cannot show one.
    BlockedDelegation(Wait),
}

/// A change that has passed its checks, and waits for a person.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Wait {
    /// The id for `gate approve`.
    pub approval: String,
    /// The digest of the diff.
    pub diff: String,
    pub snapshot: String,
    /// The commit that it was made on.
    pub base: Option<String>,
    pub files: Vec<String>,
    pub message: String,
    pub verifier: Option<String>,
}

impl Target {
    pub fn name(&self) -> &str {
        self.path.as_deref().unwrap_or("the change")
    }
}

impl TargetState {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Queued => "queued",
            Self::Active => "active",
            Self::Verified { .. } => "verified",
            Self::Skipped { .. } => "skipped",
            Self::Parked(_) => "parked",
            Self::Approved { .. } => "approved",
        }
    }

    pub fn parking(&self) -> Option<&Parking> {
        if let Self::Parked(parking) = self {
            Some(parking)
        } else {
            None
        }
    }

    fn is_pending(&self) -> bool {
        matches!(self, Self::Queued | Self::Approved { .. })
    }

    fn is_closed(&self) -> bool {
        matches!(self, Self::Verified { .. } | Self::Skipped { .. })
    }
}

impl Parking {
    pub fn wait(&self) -> Option<&Wait> {
        if let Self::NeedsApproval(wait) | Self::BlockedDelegation(wait) = self {
            Some(wait)
        } else {
            None
        }
    }

    pub fn exit(&self) -> Exit {
        match self {
            Self::Failed { .. } => Exit::Failed,
            Self::UserChanges | Self::NeedsApproval(_) => Exit::Refused,
            Self::BlockedDelegation(_) => Exit::HostLacksCapability,
        }
    }
}

impl fmt::Display for Parking {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Failed { snapshot: Some(id) } => write!(f, "it failed too often; `gate restore {id}` has its change"),
            Self::Failed { snapshot: None } => f.write_str("it failed too often"),
            Self::UserChanges => f.write_str(
                "it has the user's uncommitted changes, which they can hand over with `gate loop resume --adopt PATH`",
            ),
            Self::NeedsApproval(Wait { approval, snapshot, .. }) => {
                write!(f, "a person must approve it with `gate approve {approval}`; snapshot {snapshot} has the change")
            }
            Self::BlockedDelegation(Wait { approval, snapshot, .. }) => write!(
                f,
                "blocked_delegation: gate could not see a verifier, so a person must approve it with \
                 `gate approve {approval}`; snapshot {snapshot} has the change"
            ),
        }
    }
}

impl Loop {
    /// The target of the iteration in hand.
    pub fn target(&self) -> Option<&Target> {
        self.targets.get(self.current.as_ref()?.target)
    }

    pub fn queued(&self) -> impl Iterator<Item = &Target> {
        self.targets
            .iter()
            .filter(|target| target.state.is_pending())
    }

    pub fn verified(&self) -> impl Iterator<Item = &Evidence> {
        self.targets
            .iter()
            .filter_map(|target| match &target.state {
                TargetState::Verified { evidence } => Some(evidence),
                _ => None,
            })
    }

    pub fn has_approved_change(&self) -> bool {
        self.targets
            .iter()
            .any(|target| matches!(target.state, TargetState::Approved { .. }))
    }

    /// A path that is open already keeps its place. One that was parked for failing gets another turn.
    pub fn add(&mut self, path: &str, note: Option<&str>) -> Result<(), Refusal> {
        self.require_running()?;
        let note = note.map(str::to_owned);
        if let Some(target) = self.open_target(path).map(|index| &mut self.targets[index]) {
            target.note = note.or(target.note.take());
            if matches!(target.state, TargetState::Parked(Parking::Failed { .. })) {
                target.state = TargetState::Queued;
            }
        } else if self.targets.len() < MAX_TARGETS {
            self.targets.push(Target {
                path: Some(path.to_owned()),
                note,
                state: TargetState::Queued,
            });
        } else {
            return Err(self.refuse(format!(
                "a loop holds at most {MAX_TARGETS} targets; queue folders instead"
            )));
        }
        Ok(())
    }

    fn open_target(&self, path: &str) -> Option<usize> {
        self.targets
            .iter()
            .position(|target| target.path.as_deref() == Some(path) && !target.state.is_closed())
    }

    /// Closes a target that is not the one in hand: the one at `path`, or the first in the queue.
    pub fn skip_waiting(
        &mut self,
        path: Option<&str>,
        why: &str,
        now: Time,
    ) -> Result<String, Refusal> {
        self.require_running()?;
        let first = || {
            self.targets
                .iter()
                .position(|target| target.state == TargetState::Queued)
        };
        let found = path.map_or_else(first, |path| self.open_target(path));
        let Some(index) = found.filter(|&index| self.targets[index].state != TargetState::Active)
        else {
            return Err(self.refuse(format!(
                "{} is waiting in the queue",
                path.map_or("nothing", |_| "no such target")
            )));
        };
        self.settle(
            index,
            TargetState::Skipped {
                why: why.to_owned(),
            },
            now,
        );
        Ok(self.targets[index].name().to_owned())
    }

    /// Gives a target its new state, and logs that.
    pub(super) fn settle(&mut self, index: usize, state: TargetState, now: Time) {
        let Some(target) = self.targets.get_mut(index) else {
            return;
        };
        target.state = state.clone();
        let target = target.name().to_owned();
        let happening = match state {
            TargetState::Queued | TargetState::Active => return,
            TargetState::Verified { evidence } => Happening::Verified {
                target,
                subject: evidence.subject,
                commit: evidence.commit,
            },
            TargetState::Skipped { why } => Happening::Skipped { target, why },
            TargetState::Parked(parking) => Happening::Parked {
                target,
                why: parking.to_string(),
            },
            TargetState::Approved { .. } => Happening::Approved { target },
        };
        self.record(happening, now);
    }

    /// Puts back in the queue the parked change that has this diff.
    pub fn approve(&mut self, diff: &str, now: Time) {
        for index in 0..self.targets.len() {
            let wait = self.targets[index].state.parking().and_then(Parking::wait);
            if let Some(change) = wait.filter(|wait| wait.diff == diff).cloned() {
                self.settle(index, TargetState::Approved { change }, now);
            }
        }
    }

    /// Parks the queued targets that are the user's, and frees those that no longer are.
    pub fn sort_out_users_targets(&mut self, now: Time) {
        for index in 0..self.targets.len() {
            let target = &self.targets[index];
            match (
                &target.state,
                target
                    .path
                    .as_deref()
                    .is_some_and(|path| self.is_users(path)),
            ) {
                (TargetState::Queued, true) => {
                    self.settle(index, TargetState::Parked(Parking::UserChanges), now)
                }
                (TargetState::Parked(Parking::UserChanges), false) => {
                    self.settle(index, TargetState::Queued, now)
                }
                _ => {}
            }
        }
    }
}
