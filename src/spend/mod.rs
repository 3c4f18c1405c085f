//! What agents have used, and what it cost.

mod cursor;
pub mod meter;
pub mod prices;
pub mod report;
mod tally;
