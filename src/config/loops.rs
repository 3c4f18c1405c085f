//! The `[loop]` table.

use std::num::NonZeroU32;

use serde::Deserialize;

use super::Config;
use crate::domain::loop_limits::Limits;
use crate::domain::patterns::PathPatterns;
use crate::domain::time::Span;
use crate::rules::risk::RiskPolicy;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Section {
    iterations: Option<NonZeroU32>,
    time: Option<Span>,
    retries: Option<u32>,
    risk: Risk,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
struct Risk {
    lines: Option<u64>,
    files: Option<usize>,
    modules: Option<usize>,
    s2: Vec<String>,
    s3: Vec<String>,
    ordinary: Vec<String>,
}

impl Config {
    pub fn loop_limits(&self) -> Limits {
        let default = Limits::default();
        Limits {
            iterations: self.loop_bound(
                |section| section.iterations.map(NonZeroU32::get),
                default.iterations,
            ),
            time: self.loop_bound(|section| section.time, default.time),
            retries: self.loop_bound(|section| section.retries, default.retries),
        }
    }

    pub fn risk_policy(&self) -> RiskPolicy {
        let default = RiskPolicy::default();
        RiskPolicy {
            lines: self.loop_bound(|section| section.risk.lines, default.lines),
            files: self.loop_bound(|section| section.risk.files, default.files),
            modules: self.loop_bound(|section| section.risk.modules, default.modules),
            s2: self
                .layers()
                .map(|layer| PathPatterns::new(&layer.loops.risk.s2))
                .collect(),
            s3: self
                .layers()
                .map(|layer| PathPatterns::new(&layer.loops.risk.s3))
                .collect(),
            ordinary: PathPatterns::new(&self.user.loops.risk.ordinary),
        }
    }

    /// The user's value or the default, which a project may lower.
    fn loop_bound<T: Ord + Copy>(&self, key: fn(&Section) -> Option<T>, default: T) -> T {
        let user = key(&self.user.loops).unwrap_or(default);
        self.project
            .as_ref()
            .and_then(|project| key(&project.settings.loops))
            .map_or(user, |lower| lower.min(user))
    }
}
