//! The `[budget]` table.

use std::fmt;

use serde::{Deserialize, Deserializer, de};

use super::Config;
use crate::domain::time::Span;
use crate::rules::budget::{Budget, Cap};

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Section {
    window: Option<Span>,
    heavy_agents: Option<Cap>,
    agents: Option<Cap>,
    workflow_agents: Option<Cap>,
    depth: Option<Cap>,
    tokens: Option<Cap>,
}

impl Config {
    /// A project may lower a cap or lengthen the window, and no more.
    pub fn budget(&self) -> Budget {
        let (user, default) = (&self.user.budget, Budget::default());
        let project = self
            .project
            .as_ref()
            .map(|project| &project.settings.budget);
        let lowest = |cap: fn(&Section) -> Option<Cap>, default: Cap| {
            cap(user)
                .unwrap_or(default)
                .min(project.and_then(cap).unwrap_or(Cap::Unlimited))
        };
        let window = user.window.unwrap_or(default.window);
        Budget {
            window: project
                .and_then(|project| project.window)
                .map_or(window, |longer| longer.max(window)),
            heavy_agents: lowest(|section| section.heavy_agents, default.heavy_agents),
            agents: lowest(|section| section.agents, default.agents),
            workflow_agents: lowest(|section| section.workflow_agents, default.workflow_agents),
            depth: lowest(|section| section.depth, default.depth),
            tokens: lowest(|section| section.tokens, default.tokens),
        }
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
                let unlimited = text
                    .eq_ignore_ascii_case("unlimited")
                    .then_some(Cap::Unlimited);
                unlimited.ok_or_else(|| E::invalid_value(de::Unexpected::Str(text), &self))
            }
        }

        deserializer.deserialize_any(Visitor)
    }
}
