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
