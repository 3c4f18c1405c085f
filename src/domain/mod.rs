//! The types that every other layer shares. Nothing here touches the outside world.

pub mod agent;
pub mod agent_cli;
pub mod change;
pub mod discard;
pub mod event;
pub mod exit;
pub mod grant;
pub mod host;
pub mod journal;
pub mod ledger;
pub mod limits;
pub mod loop_limits;
pub mod marker;
pub mod masking;
pub mod model;
pub mod patch;
pub mod path;
pub mod patterns;
pub mod role;
pub mod rule;
pub mod secrets;
pub mod text;
pub mod time;
pub mod tool_call;
pub mod usage;
pub mod verdict;
