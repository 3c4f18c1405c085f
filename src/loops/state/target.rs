//! A target in the queue, and what came of it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::domain::exit::Exit;
use crate::rules::risk::Tier;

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
        change: PendingChange,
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
    NeedsApproval(PendingChange),
    /// It needs a verifier, and the host cannot show one.
    BlockedDelegation(PendingChange),
}

/// A change that has passed its checks, and waits for a person.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PendingChange {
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
    pub(super) fn queued(path: Option<&str>, note: Option<&str>) -> Self {
        Self {
            path: path.map(str::to_owned),
            note: note.map(str::to_owned),
            state: TargetState::Queued,
        }
    }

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
        match self {
            Self::Parked(parking) => Some(parking),
            _ => None,
        }
    }

    /// The change that waits for a person's approval.
    pub fn pending_change(&self) -> Option<&PendingChange> {
        match self.parking()? {
            Parking::NeedsApproval(change) | Parking::BlockedDelegation(change) => Some(change),
            Parking::Failed { .. } | Parking::UserChanges => None,
        }
    }

    pub(super) fn is_in_queue(&self) -> bool {
        matches!(self, Self::Queued | Self::Approved { .. })
    }

    pub(super) fn is_closed(&self) -> bool {
        matches!(self, Self::Verified { .. } | Self::Skipped { .. })
    }
}

impl Parking {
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
            Self::Failed { snapshot: Some(id) } => {
                write!(f, "it failed too often; `gate restore {id}` has its change")
            }
            Self::Failed { snapshot: None } => f.write_str("it failed too often"),
            Self::UserChanges => f.write_str(
                "it has the user's uncommitted changes, which they can hand over with \
                 `gate loop resume --adopt PATH`",
            ),
            Self::NeedsApproval(change) => write!(
                f,
                "a person must approve it with `gate approve {}`; snapshot {} has the change",
                change.approval, change.snapshot
            ),
            Self::BlockedDelegation(change) => write!(
                f,
                "blocked_delegation: gate could not see a verifier, so a person must approve it \
                 with `gate approve {}`; snapshot {} has the change",
                change.approval, change.snapshot
            ),
        }
    }
}
