//! The `[prices]` table: the user's own rates, which win over the built-in ones.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Rates by a part of a model's name.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Prices(BTreeMap<String, Rates>);

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(expecting = "dollars per million tokens, such as { input = 3, output = 15 }")]
pub struct Rates {
    pub input: Option<Rate>,
    pub output: Option<Rate>,
    pub cache_read: Option<Rate>,
    pub cache_write: Option<Rate>,
    pub cache_write_1h: Option<Rate>,
}

/// Dollars per million tokens.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Rate(pub f64);

impl Prices {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The rates under the longest key that is part of the model's name, ignoring case.
    pub fn rates(&self, model: &str) -> Option<Rates> {
        let model = model.to_lowercase();
        let mut longest: Option<(&str, Rates)> = None;
        for (key, rates) in &self.0 {
            let is_longer = longest.is_none_or(|(other, _)| key.len() >= other.len());
            if is_longer && model.contains(&key.to_lowercase()) {
                longest = Some((key, *rates));
            }
        }
        longest.map(|(_, rates)| rates)
    }
}

impl TryFrom<f64> for Rate {
    type Error = String;

    fn try_from(rate: f64) -> Result<Self, String> {
        if rate.is_finite() && rate >= 0.0 {
            Ok(Self(rate))
        } else {
            Err(format!("a price cannot be {rate}"))
        }
    }
}
