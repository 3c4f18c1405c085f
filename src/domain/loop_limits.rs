//! How long a loop may go on.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::time::Span;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    pub iterations: u32,
    /// Paused time does not count.
    pub time: Span,
    /// How many times a failed commit may be tried again.
    pub retries: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            iterations: 20,
            time: Span(Duration::from_hours(2)),
            retries: 3,
        }
    }
}
