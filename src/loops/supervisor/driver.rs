//! The supervisor's handle on the loop engine. It shows each event of the loop once.

use anyhow::Result;

use super::display::Display;
use crate::checks::Check;
use crate::loops::state::{Loop, Outcome, Status};
use crate::loops::{Engine, Reply, ReplyKind};
use crate::sys::signals;

/// The first Ctrl-C lets the current step finish.
pub const TOLERATED_SIGNALS: u32 = 1;

pub struct Driver {
    pub engine: Engine,
    pub display: Display,
    /// How many records of the loop's log have been shown.
    shown: usize,
}

impl Driver {
    pub fn new(engine: Engine, display: Display) -> Self {
        Self {
            engine,
            display,
            shown: 0,
        }
    }

    /// Leaves out what earlier runs of this loop have shown.
    pub fn skip_records(&mut self, count: usize) {
        self.shown = count;
    }

    /// Loads the loop, and shows what has happened in it since the last call.
    pub fn state(&mut self) -> Result<Loop> {
        let state = self.engine.state()?;
        for record in state.log.iter().skip(self.shown) {
            self.display.record(record);
        }
        self.shown = state.log.len();
        Ok(state)
    }

    pub fn is_running(&mut self) -> Result<bool> {
        Ok(self.state()?.status == Status::Running)
    }

    pub fn checks(&self) -> Result<Vec<Check>> {
        match self.engine.last_loop()? {
            Some((_, checks)) => Ok(checks),
            None => Ok(Vec::new()),
        }
    }

    /// Runs one of the engine's verbs. Its failure is an error only while the loop runs, since a
    /// person may stop the loop or interrupt a check at any moment.
    pub fn call(&mut self, verb: impl FnOnce(&Engine) -> Reply) -> Result<ReplyKind> {
        let reply = verb(&self.engine);
        let is_running = self.is_running()?;
        match reply.kind {
            ReplyKind::Error { .. } if is_running && signals::count() == 0 => {
                return Err(reply.to_error());
            }
            // Its warnings are for whoever works on the target.
            ReplyKind::Locked(_) => {}
            _ => {
                for warning in &reply.warnings {
                    self.display.detail(warning);
                }
            }
        }
        Ok(reply.kind)
    }

    pub fn give_up(&mut self, outcome: Outcome, why: &str) -> Result<()> {
        self.call(|engine| engine.give_up(outcome, why))?;
        Ok(())
    }
}

/// Whether a second Ctrl-C has come, after which nothing slow may start.
pub fn is_killed() -> bool {
    signals::count() > TOLERATED_SIGNALS
}
