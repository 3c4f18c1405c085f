//! The `[loop]` table.

use std::num::NonZeroU32;

use serde::Deserialize;

use crate::domain::time::Span;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Section {
    pub iterations: Option<NonZeroU32>,
    pub time: Option<Span>,
    pub retries: Option<u32>,
    pub risk: Risk,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Risk {
    pub lines: Option<u64>,
    pub files: Option<usize>,
    pub modules: Option<usize>,
    pub s2: Vec<String>,
    pub s3: Vec<String>,
    pub ordinary: Vec<String>,
}
