//! What agents have used, and what it cost.

pub mod report;
