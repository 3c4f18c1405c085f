//! The part of a host's table that says where it records usage, and how to read it.

pub struct UsageRecords {}
