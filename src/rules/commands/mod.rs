//! The rules for what a shell command would do. The paths that it writes or reads go to the path policy, and the agents
//! that it starts to the launch policy.

pub(super) mod call;
mod discards;
mod effects;
pub(super) mod machine;
mod paths;
mod pushes;
pub mod removal;
