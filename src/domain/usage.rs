//! Tokens, as a model's provider reports them.

use serde::{Deserialize, Serialize};

use super::time::Time;

/// Stands for a model, a project or a rule that a record does not name.
pub const UNKNOWN: &str = "unknown";

/// The four counts do not overlap: `input_tokens` leaves out what was read from the cache or written to it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cache_read_tokens: u64,
    pub cache_write_tokens: u64,
}

/// One request to a model, as its host recorded it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Request {
    /// The same in every copy of the record.
    pub id: u64,
    pub time: Time,
    pub model: String,
    pub usage: Usage,
    /// The part of the cache writes that is kept for an hour, which costs more.
    pub hour_cache_tokens: u64,
    /// The size of the prompt, which decides on long-context rates. Zero for a sum of several requests.
    pub context_tokens: u64,
    /// The agent that made it, if that is not the one whose file holds the record.
    pub agent: Option<String>,
    /// A fork copied the record from the session that made the request.
    pub is_inherited: bool,
}

/// How much of one of a subscription's limits is used.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PlanWindow {
    /// Such as `5-hour`.
    pub name: String,
    pub percent: f64,
    pub resets: Option<Time>,
}

/// The `[budget]` caps that the meter serves. `None` is no cap.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct SpendingCaps {
    pub cost: Option<f64>,
    pub daily_cost: Option<f64>,
    pub plan_percent: Option<f64>,
}

/// What the meter knows at one event. Amounts are in dollars, with unpriced models at their makers' highest rates.
#[derive(Debug, Clone, Default)]
pub struct Spending {
    pub session: f64,
    /// The session's cost without the unpriced models.
    pub session_listed: f64,
    pub unpriced_models: Vec<String>,
    /// Of all sessions since `midnight`.
    pub day: f64,
    pub midnight: Time,
    /// The fullest of the plan's windows.
    pub plan: Option<PlanWindow>,
    /// What the session has cost since that window reached its cap.
    pub past_plan_cap: f64,
}

impl SpendingCaps {
    pub fn any(self) -> bool {
        self != Self::default()
    }
}

/// A 64-bit FNV-1a hash of the parts. It is stored, so it must never change.
pub fn fingerprint<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> u64 {
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    for part in parts {
        // No text has the byte that ends a part.
        for &byte in part.iter().chain(&[0xff]) {
            hash = (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        }
    }
    hash
}

impl Usage {
    /// Everything that was sent to the model, cached or not.
    pub fn prompt(self) -> u64 {
        self.input_tokens
            .saturating_add(self.cache_read_tokens)
            .saturating_add(self.cache_write_tokens)
    }

    pub fn total(self) -> u64 {
        self.prompt().saturating_add(self.output_tokens)
    }

    /// What this has beyond `earlier`.
    pub fn beyond(self, earlier: Self) -> Self {
        self.combine(earlier, u64::saturating_sub)
    }

    fn combine(self, other: Self, with: fn(u64, u64) -> u64) -> Self {
        Self {
            input_tokens: with(self.input_tokens, other.input_tokens),
            output_tokens: with(self.output_tokens, other.output_tokens),
            cache_read_tokens: with(self.cache_read_tokens, other.cache_read_tokens),
            cache_write_tokens: with(self.cache_write_tokens, other.cache_write_tokens),
        }
    }
}

impl std::ops::AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        *self = self.combine(other, u64::saturating_add);
    }
}
