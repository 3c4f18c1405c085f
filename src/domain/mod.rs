//! The words that every other layer shares. Nothing here touches the outside world.

pub mod change;
pub mod discard;
pub mod event;
pub mod exit;
pub mod grant;
pub mod ledger;
pub mod limits;
pub mod loops;
pub mod marker;
pub mod model;
pub mod patch;
pub mod patterns;
pub mod rule;
pub mod text;
pub mod time;
pub mod usage;
pub mod verdict;
