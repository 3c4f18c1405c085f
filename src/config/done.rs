//! The `[done]` table.

use serde::Deserialize;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Section {
    pub at_stop: Option<bool>,
}
