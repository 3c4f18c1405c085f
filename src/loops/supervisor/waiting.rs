//! Waits out a usage limit or an overloaded model, within the run's time.

use std::time::Duration;

use anyhow::Result;

use super::driver::Driver;
use super::launch::Launcher;
use crate::domain::text::clipped;
use crate::domain::time::Time;
use crate::hosts::worker::Outage;
use crate::loops::Waiting;
use crate::loops::state::{Outcome, Status};
use crate::sys::clock;

const FIRST_DELAY: Duration = Duration::from_secs(5);
const MAX_DELAY: Duration = Duration::from_mins(15);
const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// Counts the outages in a row.
#[derive(Default)]
pub struct Backoff(u32);

impl Backoff {
    /// Returns true once another worker may start, and false if the run has ended instead.
    pub fn wait(
        &mut self,
        outage: &Outage,
        driver: &mut Driver,
        launcher: &mut Launcher,
    ) -> Result<bool> {
        let now = clock::now();
        let until = self.next_try(outage.resets_at, now);
        let why = clipped(&outage.message, 200);
        let agent = launcher.agent.name.clone();

        let state = driver.state()?;
        let time_left = state
            .terms
            .limits
            .time
            .0
            .saturating_sub(state.time_used(now));
        if until.since(now) >= time_left {
            let until = clock::local_text(until);
            let why = format!(
                "{agent} is unavailable, and the run's time ends before the next try at {until}: {why}"
            );
            driver.give_up(Outcome::WorkerError, &why)?;
            return Ok(false);
        }

        let waiting = Waiting { until, why };
        driver.display.detail(format_args!("{agent}: {waiting}"));
        launcher.start_waiting(waiting)?;
        // By the wall clock, which goes on while a laptop sleeps.
        loop {
            let state = driver.state()?;
            if state.status != Status::Running {
                return Ok(false);
            }
            if let Some((outcome, why)) = launcher.reason_to_stop(&state) {
                driver.give_up(outcome, &why)?;
                return Ok(false);
            }
            if clock::now() >= until {
                return Ok(true);
            }
            std::thread::sleep(POLL_INTERVAL);
        }
    }

    /// A reset that has passed, as with a clock that is off, must not cause a burst of tries.
    fn next_try(&mut self, resets_at: Option<Time>, now: Time) -> Time {
        let delay = FIRST_DELAY.saturating_mul(3u32.saturating_pow(self.0));
        self.0 = self.0.saturating_add(1);
        match resets_at {
            Some(reset) if reset > now => reset + Duration::from_secs(1),
            _ => now + delay.min(MAX_DELAY),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_delay_grows_to_a_limit_unless_a_reset_is_ahead() {
        let now = Time::from_seconds(1000.0);
        let past = Some(Time::from_seconds(10.0));
        let mut backoff = Backoff::default();
        let mut delays = Vec::new();
        for _ in 0..100 {
            delays.push(backoff.next_try(past, now).since(now).as_secs());
        }
        assert_eq!(delays[..7], [5, 15, 45, 135, 405, 900, 900]);
        assert_eq!(delays[99], 900);

        let reset = Some(Time::from_seconds(9000.0));
        assert_eq!(backoff.next_try(reset, now), Time::from_seconds(9001.0));
    }
}
