//! The `[budget]` table.

use std::fmt;

use serde::{Deserialize, Deserializer, de};

use crate::domain::time::Span;
use crate::rules::budget::Cap;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Section {
    pub window: Option<Span>,
    pub heavy_agents: Option<Cap>,
    pub agents: Option<Cap>,
    pub workflow_agents: Option<Cap>,
    pub depth: Option<Cap>,
    pub tokens: Option<Cap>,
    pub cost: Option<Limit>,
    pub daily_cost: Option<Limit>,
    pub plan_percent: Option<Percent>,
}

/// An amount from 0 up. `"unlimited"` is infinity.
#[derive(Debug, Clone, Copy)]
pub struct Limit(pub f64);

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "Limit")]
pub struct Percent(pub Limit);

impl TryFrom<Limit> for Percent {
    type Error = String;

    fn try_from(limit: Limit) -> Result<Self, String> {
        if limit.0 > 100.0 && limit.0.is_finite() {
            return Err(format!("a share of a window cannot be {}%", limit.0));
        }
        Ok(Self(limit))
    }
}

impl<'de> Deserialize<'de> for Limit {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl de::Visitor<'_> for Visitor {
            type Value = Limit;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a number from 0 up, or \"unlimited\"")
            }

            fn visit_f64<E: de::Error>(self, amount: f64) -> Result<Limit, E> {
                if amount >= 0.0 {
                    return Ok(Limit(amount));
                }
                Err(E::invalid_value(de::Unexpected::Float(amount), &self))
            }

            fn visit_i64<E: de::Error>(self, amount: i64) -> Result<Limit, E> {
                self.visit_f64(amount as f64)
            }

            fn visit_u64<E: de::Error>(self, amount: u64) -> Result<Limit, E> {
                self.visit_f64(amount as f64)
            }

            /// Also takes `"$20"` and `"80%"`.
            fn visit_str<E: de::Error>(self, text: &str) -> Result<Limit, E> {
                if text.trim().eq_ignore_ascii_case("unlimited") {
                    return Ok(Limit(f64::INFINITY));
                }
                match text.trim_matches([' ', '$', '%']).parse() {
                    Ok(amount) => self.visit_f64(amount),
                    Err(_) => Err(E::invalid_value(de::Unexpected::Str(text), &self)),
                }
            }
        }

        deserializer.deserialize_any(Visitor)
    }
}

impl<'de> Deserialize<'de> for Cap {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl de::Visitor<'_> for Visitor {
            type Value = Cap;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a whole number from 0 up, or \"unlimited\"")
            }

            fn visit_u64<E: de::Error>(self, most: u64) -> Result<Cap, E> {
                Ok(Cap::AtMost(most))
            }

            fn visit_i64<E: de::Error>(self, most: i64) -> Result<Cap, E> {
                u64::try_from(most)
                    .map(Cap::AtMost)
                    .map_err(|_| E::invalid_value(de::Unexpected::Signed(most), &self))
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Cap, E> {
                if text.trim().eq_ignore_ascii_case("unlimited") {
                    return Ok(Cap::Unlimited);
                }
                Err(E::invalid_value(de::Unexpected::Str(text), &self))
            }
        }

        deserializer.deserialize_any(Visitor)
    }
}
