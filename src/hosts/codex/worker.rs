//! Codex as a worker of `gate run`.

use crate::hosts::worker::Worker;

pub const WORKER: Worker = Worker {};
