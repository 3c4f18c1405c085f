//! What judged the work when the loop began, and what replaying it has shown.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Baseline {
    pub commit: Option<String>,
    /// That commit's tree, with `persons_files` as they were.
    pub tree: String,
    /// The tests, scripts and settings that a person had not committed.
    pub persons_files: Vec<String>,
}

/// What replay found for one diff that it did not refuse.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Replayed {
    pub diff: String,
    /// What the verifier has to weigh: old tests that now fail, tests that are gone or off, and exits
    /// that could cut a test run short.
    pub concerns: Vec<String>,
    /// The checks that failed at the start, and whose pass can now be believed.
    pub proven: BTreeSet<String>,
    /// Whether a person approved this diff's changes to the tests.
    pub approved: bool,
}
