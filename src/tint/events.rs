//! What agents are doing anywhere on this machine.

use std::time::Duration;

use super::settings::Settings;
use crate::store::activity::{self, Busy};
use crate::store::grants;
use crate::sys::clock;

/// A loop may outlast any agent. One that has been left for this long was abandoned.
const LONGEST_LOOP: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Clone, Copy)]
pub enum Event {
    Denial,
    HeavyAgent,
    Workflow,
    Loop,
    Grant,
}

impl Event {
    /// Strongest first.
    pub const ALL: [Self; 5] = [
        Self::Denial,
        Self::HeavyAgent,
        Self::Workflow,
        Self::Loop,
        Self::Grant,
    ];

    /// Its key in `[events]`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Denial => "denied_recently",
            Self::HeavyAgent => "heavy_active",
            Self::Workflow => "workflow_active",
            Self::Loop => "loop_active",
            Self::Grant => "grant_active",
        }
    }

    pub fn is_active(self, settings: &Settings) -> bool {
        match self {
            Self::Denial => activity::denial().is_within(settings.denial_window()),
            Self::HeavyAgent => is_running(Busy::HeavyAgent, settings.activity_window()),
            Self::Workflow => is_running(Busy::Workflow, settings.activity_window()),
            Self::Loop => is_running(Busy::Loop, LONGEST_LOOP),
            Self::Grant => {
                let grants = grants::load().unwrap_or_default();
                grants.iter().any(|grant| grant.is_active(clock::now()))
            }
        }
    }
}

fn is_running(busy: Busy, window: Duration) -> bool {
    busy.newest()
        .is_some_and(|start| start.is_within(window, clock::now()))
}
