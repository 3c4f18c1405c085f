//! The outside world: every other layer reaches it through here.

pub mod clock;
pub mod desktop;
pub mod env;
pub mod files;
pub mod git;
pub mod lock;
pub mod output;
pub mod paths;
pub mod places;
pub mod repo;
