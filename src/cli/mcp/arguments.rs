//! The tools' arguments. A field's comment is its description for the model.

use std::path::PathBuf;

use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Nothing {}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Start {
    /// What must hold when the loop is done
    pub goal: String,
    /// A shell command that passes once the goal holds
    pub until: Option<String>,
    /// The most iterations
    pub iterations: Option<u32>,
    /// The most running time, such as 45m
    pub time: Option<String>,
    /// Verify each change, but leave committing to a person
    #[serde(default)]
    pub no_commit: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Add {
    /// Files or folders
    pub paths: Vec<String>,
    /// What to do there
    pub note: Option<String>,
    /// Add them to the current iteration instead of the queue
    #[serde(default)]
    pub now: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Commit {
    /// A conventional commit message
    pub message: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Skip {
    /// The target, if not the current one
    pub path: Option<String>,
    /// Why it needs no change
    pub why: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Block {
    /// What stands in the way
    pub why: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Note {
    pub text: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Status {
    /// Show the diff of the current iteration instead
    #[serde(default)]
    pub diff: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Check {
    /// Run only the fast checks
    #[serde(default)]
    pub preflight_only: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Scan {
    /// Only these folders
    #[serde(default)]
    pub paths: Vec<PathBuf>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Explain {
    /// A shell command, a path, or a workflow's file or text
    pub what: String,
    /// The session's model, for a workflow
    pub model: Option<String>,
}
