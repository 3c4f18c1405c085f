//! Agents' command-line clients as workers of `gate run`: how to start one, and what its output reports.
//!
//! What is particular to a host is in the [`Worker`] of its table. `presets` lists the agents that are not hosts.

mod agent;
mod command;
mod presets;
mod report;
mod stream;
mod table;
#[cfg(test)]
mod tests;

pub use self::agent::{Agent, Role, all};
pub use self::command::is_plain_command;
pub use self::report::{
    ANTHROPIC_KEYS, Ending, Outage, Report, UsageByModel, ending_by_status, error_message,
    google_usage, token_counts,
};
pub use self::table::{Additions, OneRun, RecoverableError, Worker};
