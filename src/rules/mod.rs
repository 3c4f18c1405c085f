//! The rules. [`decide`] takes an event, the facts and the policy, and gives a decision.
//!
//! Nothing here reads a file, a clock or a variable, and nothing here changes anything.

// The decision
mod decide;
pub mod decision;
pub mod facts;
mod judge;
pub mod policy;
pub mod refusal;

// The families of rules
pub mod budget;
pub mod catalog;
mod checkpoints;
pub mod commands;
pub mod commit;
mod credentials;
mod env_file;
mod files;
pub mod launch;
mod loop_scope;
pub mod packs;
pub mod paths;
pub mod risk;
pub mod spend;
pub mod test_changes;
pub mod turn;
pub mod workflow;

#[cfg(test)]
pub mod tests;

pub use self::decide::decide;
