//! The `[prices]` table. gate knows no price of its own: they change, and differ between plans.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::domain::usage::Usage;

/// Rates by a part of a model's name.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct Prices(BTreeMap<String, Rates>);

#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(expecting = "dollars per million tokens, such as { input = 3, output = 15 }")]
struct Rates {
    input: Option<Rate>,
    output: Option<Rate>,
    cache_read: Option<Rate>,
    cache_write: Option<Rate>,
}

/// Dollars per million tokens.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
struct Rate(f64);

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Cost {
    /// `None` if no rate applied.
    pub dollars: Option<f64>,
    pub unpriced_tokens: u64,
}

impl Prices {
    /// By the longest key that is part of the model's name, ignoring case.
    pub fn cost(&self, model: &str, usage: Usage) -> Cost {
        let matching = self
            .0
            .iter()
            .filter(|(key, _)| model.to_lowercase().contains(&key.to_lowercase()));
        let rates = matching
            .max_by_key(|(key, _)| key.len())
            .map(|(_, rates)| *rates)
            .unwrap_or_default();
        let mut cost = Cost::default();
        for (rate, tokens) in [
            (rates.input, usage.input_tokens),
            (rates.output, usage.output_tokens),
            (rates.cache_read, usage.cache_read_tokens),
            (rates.cache_write, usage.cache_write_tokens),
        ] {
            cost += match rate {
                Some(Rate(rate)) => Cost {
                    dollars: Some(rate * tokens as f64 / 1e6),
                    unpriced_tokens: 0,
                },
                None => Cost {
                    dollars: None,
                    unpriced_tokens: tokens,
                },
            };
        }
        cost
    }
}

impl std::ops::AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.dollars = self
            .dollars
            .into_iter()
            .chain(other.dollars)
            .reduce(|a, b| a + b);
        self.unpriced_tokens = self.unpriced_tokens.saturating_add(other.unpriced_tokens);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_key_prices_a_model_and_a_missing_rate_is_never_guessed() {
        let prices: Prices =
            toml::from_str("Opus = { input = 2, output = 0.5 }\nopus-4 = { input = 8 }").unwrap();
        let usage = Usage {
            input_tokens: 500_000,
            output_tokens: 2_000_000,
            cache_read_tokens: 7,
            ..Usage::default()
        };
        for (model, dollars, unpriced_tokens) in [
            ("claude-opus-5", Some(2.0), 7),
            ("claude-OPUS-4", Some(4.0), 2_000_007),
            ("haiku", None, 2_500_007),
        ] {
            assert_eq!(
                prices.cost(model, usage),
                Cost {
                    dollars,
                    unpriced_tokens
                },
                "{model}"
            );
        }
    }
}
