//! The usage that Factory Droid records.

use crate::hosts::usage::UsageRecords;

pub const USAGE: UsageRecords = UsageRecords {};
