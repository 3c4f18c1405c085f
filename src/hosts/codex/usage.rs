//! The usage that Codex records.

use crate::hosts::usage::UsageRecords;

pub const USAGE: UsageRecords = UsageRecords {};
