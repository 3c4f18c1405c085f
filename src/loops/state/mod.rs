//! The loop's state machine. The skill, the hooks, the supervisor and the MCP server all drive it.
//!
//! It is pure. A transition takes the time as an argument, and either changes the state or refuses
//! with the step to take instead.
//!
//! `model` has the [`Loop`], whose parts are in `status`, `target`, `review` and `log`. The
//! transitions are in `ownership`, `lifecycle`, `queue`, `iteration`, `verdicts`, `external` and
//! `progress`.

mod baseline;
pub mod command;
mod external;
mod iteration;
mod lifecycle;
mod log;
pub mod message;
mod model;
mod names;
mod ownership;
mod progress;
mod queue;
mod review;
mod scope;
mod status;
mod step;
mod target;
#[cfg(test)]
mod tests;
mod verdicts;

pub use self::baseline::{Baseline, Replayed};
pub use self::log::{LogEvent, Record};
pub use self::model::{FileOwner, HeldFile, Intent, Loop, Terms};
pub use self::names::listed;
pub use self::progress::AtStop;
pub use self::review::VERIFIER;
pub use self::scope::ScopeViolation;
pub use self::status::{Caller, Outcome, Owner, Status};
pub use self::step::{Refusal, Step};
pub use self::target::{Evidence, Parking, PendingChange, Target, TargetState};
pub use self::verdicts::{GoalVerdict, Needs};
pub use crate::domain::loop_limits::Limits;
