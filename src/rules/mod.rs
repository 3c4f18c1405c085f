//! The rules: facts go in and findings come out. Nothing here reads a file, a clock or a variable.

pub mod budget;
pub mod commands;
pub mod commit;
pub mod launch;
pub mod paths;
pub mod risk;
pub mod test_changes;
pub mod workflow;
