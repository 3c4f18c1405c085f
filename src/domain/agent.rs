//! What gate remembers about one subagent.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::usage::Usage;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct AgentRecord {
    pub id: String,
    pub agent_type: String,
    #[serde(flatten)]
    pub placement: Placement,
    pub running: bool,
    pub transcript: Option<PathBuf>,
    /// The transcript's size when it was last read.
    pub read: u64,
    /// The tokens recorded from the transcript, by model.
    pub usage: BTreeMap<String, Usage>,
}

/// Which workflow run an agent belongs to, and what was decided about it there.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Placement {
    /// Whether it is known to be in a workflow or not, and has been counted if it is.
    pub placed: bool,
    /// The name of its workflow.
    pub workflow: Option<String>,
    /// The call of its run, while it is counted there but its model is still to be judged.
    pub unjudged_in: Option<String>,
    /// Why it is ended at its first tool call.
    pub halt: Option<String>,
}
