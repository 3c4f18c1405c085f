//! What agents are doing anywhere on this machine.

use std::time::Duration;

use super::settings::Settings;
use crate::store::activity::{self, Busy};
use crate::store::grants;
use crate::sys::clock;

/// A loop may outlast any agent. One that has been left for this long was abandoned.
const LONGEST_LOOP: Duration = Duration::from_secs(24 * 60 * 60);

pub struct Event {
    pub name: &'static str,
    pub is_on: fn(&Settings) -> bool,
}

/// Strongest first.
pub const ALL: [Event; 5] = [
    Event {
        name: "denied_recently",
        is_on: |settings| activity::denial().is_within(settings.denial_window()),
    },
    Event {
        name: "heavy_active",
        is_on: |settings| is_running(Busy::HeavyAgent, settings.activity_window()),
    },
    Event {
        name: "workflow_active",
        is_on: |settings| is_running(Busy::Workflow, settings.activity_window()),
    },
    Event {
        name: "loop_active",
        is_on: |_| is_running(Busy::Loop, LONGEST_LOOP),
    },
    Event {
        name: "grant_active",
        is_on: |_| {
            grants::load()
                .iter()
                .flatten()
                .any(|grant| grant.is_active(clock::now()))
        },
    },
];

fn is_running(busy: Busy, window: Duration) -> bool {
    busy.newest()
        .is_some_and(|start| start.is_within(window, clock::now()))
}
