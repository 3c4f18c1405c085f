//! The built-in agents that are not hosts: gate can start them and read their output, but has no
//! hooks in them. One that gets a host's table leaves this list.

use super::table::Worker;
use crate::hosts::antigravity;

pub(super) const ALL: [(&str, &Worker); 1] = [("agy", &antigravity::worker::WORKER)];
