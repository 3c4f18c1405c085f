//! A loop's own log.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::names::listed;
use super::review::Opinion;
use super::status::Outcome;
use crate::domain::time::Time;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub time: Time,
    pub iteration: u32,
    #[serde(flatten)]
    pub event: LogEvent,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum LogEvent {
    Started,
    Opened {
        target: String,
    },
    /// A path was added to the current iteration.
    Widened {
        path: String,
    },
    Failed {
        target: String,
        error: String,
    },
    Reviewed {
        target: String,
        verdict: Opinion,
    },
    Approved {
        target: String,
    },
    /// `commit` is absent where committing is left to a person.
    Verified {
        target: String,
        subject: String,
        commit: Option<String>,
    },
    /// The branch was moved here, and not by the loop.
    Moved {
        commit: Option<String>,
    },
    /// Its verified change is no longer on the branch.
    Requeued {
        target: String,
    },
    /// These changed, and were no iteration's.
    LeftOut {
        paths: Vec<String>,
    },
    RolledBack {
        target: String,
        snapshot: Option<String>,
    },
    Skipped {
        target: String,
        why: String,
    },
    Parked {
        target: String,
        why: String,
    },
    Paused,
    Resumed,
    Ended {
        outcome: Outcome,
        why: String,
    },
}

impl fmt::Display for LogEvent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Started => f.write_str("started"),
            Self::Opened { target } => write!(f, "locked {target}"),
            Self::Widened { path } => write!(f, "added {path} to the iteration"),
            Self::Failed { target, error } => write!(f, "{target} failed: {error}"),
            Self::Reviewed { target, verdict } => {
                write!(f, "the verifier {} {target}", verdict.past_tense())
            }
            Self::Approved { target } => write!(f, "a person approved {target}"),
            Self::Verified {
                subject,
                commit: Some(id),
                ..
            } => write!(f, "committed {id:.7} {subject}"),
            Self::Verified {
                subject,
                commit: None,
                ..
            } => write!(f, "verified, and left uncommitted: {subject}"),
            Self::RolledBack {
                target,
                snapshot: Some(id),
            } => write!(f, "rolled back {target}; snapshot {id} has it"),
            Self::RolledBack {
                target,
                snapshot: None,
            } => write!(f, "released {target}, which was unchanged"),
            Self::Skipped { target, why } => write!(f, "skipped {target}: {why}"),
            Self::Parked { target, why } => write!(f, "parked {target}: {why}"),
            Self::LeftOut { paths } => {
                write!(f, "changed outside the iterations: {}", listed(paths))
            }
            Self::Moved { commit: Some(id) } => {
                write!(f, "the branch was moved to {id:.7}, and not by the loop")
            }
            Self::Moved { commit: None } => f.write_str("the branch no longer has a commit"),
            Self::Requeued { target } => {
                write!(f, "queued {target} again, since its commit has been undone")
            }
            Self::Paused => f.write_str("paused"),
            Self::Resumed => f.write_str("resumed"),
            Self::Ended { outcome, why } => write!(f, "ended as {}: {why}", outcome.name()),
        }
    }
}
