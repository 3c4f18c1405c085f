//! The outside world: every other layer reaches it through here.

pub mod ancestry;
pub mod child_env;
pub mod clock;
pub mod desktop;
pub mod entry;
pub mod env;
pub mod files;
pub mod group;
pub mod lasting;
pub mod links;
pub mod lock;
mod log;
pub mod output;
pub mod parallel;
pub mod paths;
pub mod places;
pub mod process;
pub mod program;
pub mod signals;
pub mod stamp;
pub mod stragglers;
pub mod tail;
pub mod terminal;
pub mod trace;
