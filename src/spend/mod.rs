//! What agents have used, and what it cost.

mod cursor;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
pub mod meter;
pub mod prices;
pub mod report;
mod tally;
