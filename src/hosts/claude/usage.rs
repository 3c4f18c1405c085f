//! The usage that Claude Code records.

use crate::hosts::usage::UsageRecords;

pub const USAGE: UsageRecords = UsageRecords {};
